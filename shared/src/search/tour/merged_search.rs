//! The search on a tidied copy of the instance. It visits each address once, because moves among
//! stops at no distance from each other would crowd out the ones that matter. And it gives near
//! addresses near numbers, so that a move on a large instance finds its cities in the cache.

use std::sync::Arc;

use super::ChainedSearch;
use crate::checker::{CheckedPlan, certify, check};
use crate::instance::{Geometry, Instance, Node};
use crate::plan::Plan;
use crate::random::Random;
use crate::search::team::{Report, Seat};
use crate::search::{Progress, Search};
use crate::spatial::{KdTree, addresses};

/// With fewer repeats than this the plain search copes.
const LEAST_REPEATS: usize = 10;
/// A smaller instance fits the cache in any order.
const LEAST_RENUMBERED: usize = 500;

pub struct MergedSearch {
    instance: Arc<Instance>,
    addresses: Vec<Vec<Node>>,
    inner: ChainedSearch,
    /// Rounding can make a second call at an address a short cut, which merging would lose.
    start: Option<CheckedPlan>,
}

impl MergedSearch {
    /// `None` if there is little to merge or renumber.
    pub fn new(instance: &Arc<Instance>, start: &Plan, random: &Random) -> Option<Self> {
        let Geometry::Coordinates(_, coordinates) = instance.distances().geometry() else { return None };
        let addresses = addresses(instance.stops(), |node| coordinates[node]);
        let has_repeats = addresses.len() + LEAST_REPEATS <= instance.node_count();
        if !(has_repeats || addresses.len() >= LEAST_RENUMBERED)
            || addresses.len() < 2
            || !instance.fixed_edges().is_empty()
        {
            return None;
        }
        let tree = KdTree::new(addresses.iter().map(|stops| instance.points()[stops[0]]));
        let addresses: Vec<_> = tree.spatial_order().map(|address| addresses[address].clone()).collect();
        let firsts: Vec<_> = addresses.iter().map(|stops| stops[0]).collect();
        let merged = instance.tour_through(&firsts);
        let mut address_of = vec![0; instance.node_count()];
        for (address, stops) in addresses.iter().enumerate() {
            stops.iter().for_each(|&stop| address_of[stop] = address);
        }
        let inner = ChainedSearch::new(Arc::new(merged), &visits(&address_of, start), random.clone());
        Some(Self {
            instance: instance.clone(),
            addresses,
            inner,
            start: certify(instance, start.clone()).ok(),
        })
    }
}

fn visits(address_of: &[usize], plan: &Plan) -> Plan {
    Plan::tour(plan.routes.iter().flatten().filter_map(|&stop| address_of.get(stop).copied()).collect())
}

impl Search for MergedSearch {
    fn run(&mut self, iterations: u64, progress: Progress) -> bool {
        self.inner.run(iterations, progress)
    }

    fn best(&self) -> Option<Plan> {
        let visits = self.inner.best()?.routes.concat();
        let found =
            Plan::tour(visits.iter().flat_map(|&address| &self.addresses[address]).copied().collect());
        let better_start =
            self.start.as_ref().filter(|start| start.cost() < check(&self.instance, &found).cost);
        Some(better_start.map_or(found, |start| start.plan().clone()))
    }

    fn round_length(&self) -> u64 {
        self.inner.round_length()
    }

    /// In the copy's numbers, which are the same on every seat.
    fn report(&self) -> Report {
        self.inner.report()
    }

    fn confer(&mut self, seat: Seat, reports: &[Report], progress: Progress) -> bool {
        self.inner.confer(seat, reports, progress)
    }
}

#[cfg(test)]
mod tests {
    use super::{Arc, MergedSearch, Plan, Progress, Search, Seat, certify};
    use crate::instance::{Draft, Rounding};
    use crate::random::seeded;

    #[test]
    fn a_better_tour_over_shared_addresses_is_absorbed() {
        let points: Vec<_> =
            (0..120).map(|stop| [stop % 40 * 37 % 101, stop % 40 * 53 % 89].map(f64::from)).collect();
        let instance = Arc::new(Draft::in_plane("shared", &points, Rounding::Nearest).validate().unwrap());
        let start = Plan::tour((0..120).collect());
        let [mut idle, mut busy] =
            [1, 2].map(|seed| MergedSearch::new(&instance, &start, &seeded(seed, 0)).unwrap());
        let progress = Progress { spent: 0.0, planned_iterations: 100.0 };
        busy.run(100, progress);
        let cost = |search: &MergedSearch| certify(&instance, search.best().unwrap()).unwrap().cost();
        assert!(idle.confer(Seat { index: 0, count: 2 }, &[idle.report(), busy.report()], progress));
        assert!(cost(&idle) <= cost(&busy));
    }
}
