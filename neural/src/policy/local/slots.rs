//! The few candidates that the network scores at one step.

use shared::instance::{DEPOT, Node, Problem};

use super::rollout::{Leg, Rollout};
use super::terrain::Vector;

pub const SLOTS: usize = 14;
/// Slots for stops halfway home, and as many for stops at home: where a route tops up its load.
const HOMEWARD_SLOTS: usize = 2;
/// How many unvisited stops describe the surroundings.
const SURROUNDINGS: usize = 28;
/// A query gives up after this many stops that do not fit, so a full vehicle does not scan them all.
const MOST_MISFITS: usize = 150;

/// The legal choices on offer. There is always at least one.
#[derive(Clone, Debug, Default)]
pub struct Slots {
    nodes: Vec<Node>,
    /// The squared distances and nodes of the nearest unvisited stops, whether or not they fit.
    pub(super) surroundings: Vec<(f64, Node)>,
    found: Vec<(f64, Node)>,
}

impl Slots {
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn fill(&mut self, rollout: &Rollout) {
        let terrain = &rollout.terrain;
        let here = terrain.point(rollout.here());
        let may_go_home = rollout.problem() == Problem::Cvrp && rollout.leg != Leg::Opening;
        self.nodes.clear();
        if may_go_home {
            self.nodes.push(DEPOT);
            if rollout.route.totals.load + terrain.least_demand > terrain.instance.limits().capacity {
                return;
            }
        }
        let near = if may_go_home { SLOTS - 2 * HOMEWARD_SLOTS } else { SLOTS };
        terrain.tree.nearest(
            here.widened(),
            SURROUNDINGS,
            Some(&rollout.remaining),
            |_| true,
            &mut self.surroundings,
        );
        let fitting = self.surroundings.iter().map(|&(_, stop)| stop).filter(|&stop| rollout.fits(stop));
        self.nodes.extend(fitting.take(near - usize::from(may_go_home)));
        if rollout.remaining.count() > SURROUNDINGS {
            self.add_nearest(rollout, here, near - self.nodes.len());
        }
        if may_go_home && self.nodes.len() == near {
            let depot = terrain.point(DEPOT);
            self.add_nearest(rollout, (here + depot) * 0.5, HOMEWARD_SLOTS);
            self.add_nearest(rollout, depot, HOMEWARD_SLOTS);
        }
        if self.nodes.iter().any(|&node| rollout.has_road_to(node)) {
            self.nodes.retain(|&node| rollout.has_road_to(node));
        }
    }

    fn add_nearest(&mut self, rollout: &Rollout, target: Vector, wanted: usize) {
        let is_new_and_fits = |stop: Node| !self.nodes.contains(&stop) && rollout.fits(stop);
        let mut offered = 0;
        let accept = |stop: Node| {
            offered += 1;
            offered > MOST_MISFITS || is_new_and_fits(stop)
        };
        rollout.terrain.tree.nearest(
            target.widened(),
            wanted,
            Some(&rollout.remaining),
            accept,
            &mut self.found,
        );
        if offered > MOST_MISFITS {
            self.found.retain(|&(_, stop)| is_new_and_fits(stop));
        }
        self.nodes.extend(self.found.iter().map(|&(_, stop)| stop));
    }
}
