//! Near numbers for near stops, so that one neighbourhood's data shares its cache lines.

use std::sync::Arc;

use super::Stops;
use crate::instance::{DEPOT, Instance, Node};
use crate::plan::Plan;
use crate::spatial::KdTree;

/// Fewer stops fit the cache in any order.
const LEAST_RENUMBERED: usize = 2000;

pub struct Renumbering {
    /// The caller's node for each of ours.
    originals: Vec<Node>,
}

impl Renumbering {
    /// Also returns the instance in the new numbers.
    pub fn new(instance: Arc<Instance>) -> (Self, Arc<Instance>) {
        if instance.node_count() < LEAST_RENUMBERED || !instance.distances().has_coordinates() {
            return (Self { originals: (0..instance.node_count()).collect() }, instance);
        }
        let tree = KdTree::new(instance.points().iter().copied());
        let originals: Vec<_> =
            std::iter::once(DEPOT).chain(tree.spatial_order().filter(|&node| node != DEPOT)).collect();
        let renumbered =
            instance.selection(&originals, originals.iter().map(|&node| instance.demand(node)).collect());
        (Self { originals }, Arc::new(renumbered))
    }

    /// Drops what is no node of the instance.
    pub fn inward(&self, plan: &Plan) -> Plan {
        let mut numbers = vec![0; self.originals.len()];
        self.originals.iter().zip(0..).for_each(|(&node, number)| numbers[node] = number);
        let renumbered =
            |stops: &Vec<Node>| stops.iter().filter_map(|&stop| numbers.get(stop).copied()).collect();
        Plan { routes: plan.routes.iter().map(renumbered).collect() }
    }

    /// From a value for each of the caller's nodes to one for each of ours.
    pub fn values_inward(&self, values: &[f32]) -> Vec<f32> {
        self.originals.iter().map(|&node| values[node]).collect()
    }

    pub fn outward(&self, routes: &[Stops]) -> Plan {
        let original = |stops: &Stops| stops.iter().map(|&stop| self.originals[stop as Node]).collect();
        Plan { routes: routes.iter().map(original).collect() }
    }
}
