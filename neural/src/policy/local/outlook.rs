//! How a choice changes a rollout's outlook: its length so far, plus what its unvisited stops will add.
//!
//! A stop is expected to add half of the way to its two nearest open neighbours. So a rollout that
//! leaves a stop stranded looks worse at once, and not only when it must go back.

use shared::instance::{DEPOT, Node, Problem};

use super::rollout::{Leg, Rollout};

/// A neighbour that is out of sight is imagined this much farther than the last in sight.
const BEYOND_SIGHT: f32 = 1.5;

pub struct Outlook<'a> {
    rollout: &'a Rollout,
    /// What the stops near the growing end lose when it moves on.
    loss: f32,
}

impl<'a> Outlook<'a> {
    pub fn of(rollout: &'a Rollout) -> Self {
        let near = rollout.terrain.neighbours.of(rollout.here()).iter().map(|&stop| stop as Node);
        let loss =
            |stop| expectation(rollout, stop, rollout.home()) - expectation(rollout, stop, rollout.here());
        Self { rollout, loss: near.filter(|&stop| rollout.remaining.contains(stop)).map(loss).sum() }
    }

    pub fn change(&self, choice: Node) -> f32 {
        let rollout = self.rollout;
        let Some(here) = rollout.growing_end() else { return 0.0 };
        let length = (rollout.terrain.point(choice) - rollout.terrain.point(here)).norm() + self.loss;
        match rollout.problem() {
            Problem::Tsp => length - expectation(rollout, choice, rollout.home()),
            Problem::Cvrp if choice == DEPOT => length + self.haulage(here, choice),
            Problem::Cvrp => length + self.haulage(here, choice) - expectation(rollout, choice, DEPOT),
        }
    }

    /// The change in what the loads owe for their way to the depot, each by its share of a vehicle.
    fn haulage(&self, here: Node, choice: Node) -> f32 {
        let (rollout, terrain) = (self.rollout, &self.rollout.terrain);
        let radius = |node| terrain.point(node).norm();
        let share = |load| load as f32 / terrain.instance.limits().capacity.max(1) as f32;
        let other_end = if rollout.leg == Leg::Backward { radius(rollout.route.last) } else { 0.0 };
        share(rollout.route.totals.load) * (radius(choice) - radius(here))
            + share(terrain.instance.demand(choice)) * (other_end - radius(choice))
    }
}

/// The open nodes are the unvisited ones, home, and `end`.
fn expectation(rollout: &Rollout, stop: Node, end: Node) -> f32 {
    let neighbours = rollout.terrain.neighbours.of(stop).iter().map(|&near| near as Node);
    let distance = |near: Node| (rollout.terrain.point(near) - rollout.terrain.point(stop)).norm();
    let beyond = BEYOND_SIGHT * neighbours.clone().next_back().map_or(0.0, distance);
    let open =
        neighbours.filter(|&near| rollout.remaining.contains(near) || near == rollout.home() || near == end);
    open.map(distance).chain([beyond; 2]).take(2).sum::<f32>() / 2.0
}
