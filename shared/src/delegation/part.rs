//! Some routes of a plan, as an instance of their own.

use std::sync::Arc;

use crate::instance::{Instance, Node};
use crate::plan::Plan;

pub struct Part {
    /// Its stops are numbered along the routes.
    pub instance: Arc<Instance>,
    pub plan: Plan,
    /// The whole instance's node for each of ours.
    pub originals: Vec<Node>,
}

impl Part {
    pub fn new(whole: &Instance, routes: &[Vec<Node>], vehicles: Option<usize>) -> Self {
        let mut originals: Vec<_> = (0..whole.stops().start).collect();
        let renumber = |stops: &Vec<Node>| {
            originals.extend(stops);
            (originals.len() - stops.len()..originals.len()).collect()
        };
        let plan = Plan { routes: routes.iter().map(renumber).collect() };
        let demands = originals.iter().map(|&node| whole.demand(node)).collect();
        Self {
            instance: Arc::new(whole.selection(&originals, demands).with_vehicles(vehicles)),
            plan,
            originals,
        }
    }

    /// Routes of this part, in the whole instance's nodes.
    pub fn outward(&self, routes: &[Vec<Node>]) -> Vec<Vec<Node>> {
        routes.iter().map(|stops| stops.iter().map(|&stop| self.originals[stop]).collect()).collect()
    }
}
