//! The search for a tour with many stops at one address. It visits each address once, because
//! moves among stops at no distance from each other would crowd out the ones that matter.

use std::sync::Arc;

use super::ChainedSearch;
use crate::checker::{CheckedPlan, certify, check};
use crate::instance::{Draft, Geometry, Instance, Node};
use crate::plan::Plan;
use crate::random::Random;
use crate::search::{Progress, Search};
use crate::spatial::addresses;

/// With fewer repeats than this the plain search copes.
const LEAST_REPEATS: usize = 10;

pub struct MergedSearch {
    instance: Arc<Instance>,
    addresses: Vec<Vec<Node>>,
    inner: ChainedSearch,
    /// Rounding can make a second call at an address a short cut, which merging would lose.
    start: Option<CheckedPlan>,
}

impl MergedSearch {
    /// `None` if there is little to merge.
    pub fn new(instance: &Arc<Instance>, start: &Plan, random: &Random) -> Option<Self> {
        let Geometry::Coordinates(metric, coordinates) = instance.distances().geometry() else { return None };
        let addresses = addresses(instance.stops(), |node| coordinates[node]);
        if addresses.len() + LEAST_REPEATS > instance.node_count() || !instance.fixed_edges().is_empty() {
            return None;
        }
        let geometry =
            Geometry::Coordinates(*metric, addresses.iter().map(|stops| coordinates[stops[0]]).collect());
        let merged = Draft::new("", geometry, instance.distances().rounding()).validate().ok()?;
        let mut address_of = vec![0; instance.node_count()];
        for (address, stops) in addresses.iter().enumerate() {
            stops.iter().for_each(|&stop| address_of[stop] = address);
        }
        let visits =
            start.routes.iter().flatten().filter_map(|&stop| address_of.get(stop).copied()).collect();
        let inner = ChainedSearch::new(Arc::new(merged), &Plan::tour(visits), random.clone());
        Some(Self {
            instance: instance.clone(),
            addresses,
            inner,
            start: certify(instance, start.clone()).ok(),
        })
    }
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
}
