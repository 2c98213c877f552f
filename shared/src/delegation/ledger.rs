//! The plan that the steps improve, and what has happened to each of its stops.

use super::{Group, Revision, Task};
use crate::instance::{Instance, Node, Problem};
use crate::plan::Plan;

/// Each count is of the steps that the stop took part in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StopHistory {
    pub steps: u32,
    /// Since one of its edges changed.
    pub unchanged: u32,
    /// Since one of them gained anything.
    pub fruitless: u32,
    /// What the last one gained for each of its stops.
    pub last_gain: f32,
}

#[derive(Clone)]
pub struct Ledger {
    /// Between two calls of `tidy`, a route keeps its index and may be empty.
    routes: Vec<Vec<Node>>,
    history: Vec<StopHistory>,
    iterations: u64,
}

impl Ledger {
    /// `plan` must be feasible.
    pub fn new(instance: &Instance, plan: Plan) -> Self {
        let history = vec![StopHistory::default(); instance.node_count()];
        let mut ledger = Self { routes: plan.routes, history, iterations: 0 };
        ledger.tidy();
        ledger
    }

    pub fn routes(&self) -> &[Vec<Node>] {
        &self.routes
    }

    pub fn history(&self, stop: Node) -> StopHistory {
        self.history[stop]
    }

    /// The iterations so far for each node.
    pub fn experience(&self) -> f64 {
        self.iterations as f64 / self.history.len() as f64
    }

    pub fn tidy(&mut self) {
        self.routes.retain(|stops| !stops.is_empty());
    }

    pub fn plan(&self, problem: Problem) -> Plan {
        Plan::of(problem, self.routes.iter().filter(|stops| !stops.is_empty()).cloned().collect())
    }

    /// A step on the group, without cuts. Of several tasks at once, only one may use the spare vehicles.
    pub fn task(&self, instance: &Instance, group: &Group, may_add_routes: bool, seed: u64) -> Task {
        let spare = |vehicles: usize| vehicles - self.routes.iter().filter(|stops| !stops.is_empty()).count();
        Task {
            routes: group.iter().map(|&route| self.routes[route].clone()).collect(),
            vehicles: (instance.limits().vehicles)
                .map(|vehicles| group.len() + if may_add_routes { spare(vehicles) } else { 0 }),
            cuts: None,
            experience: self.experience(),
            lengthening: 1,
            most_iterations: u64::MAX,
            seed,
        }
    }

    pub fn enter(&mut self, instance: &Instance, group: &Group, revision: Revision) {
        let stops: Vec<_> = group.iter().flat_map(|&route| &self.routes[route]).copied().collect();
        let last_gain = revision.gain as f32 / stops.len() as f32;
        for &stop in &stops {
            let StopHistory { steps, unchanged, fruitless, .. } = self.history[stop];
            let fruitless = if revision.gain > 0 { 0 } else { fruitless + 1 };
            self.history[stop] =
                StopHistory { steps: steps + 1, unchanged: unchanged + 1, fruitless, last_gain };
        }
        let ends = revision.changed.iter().flat_map(|&(from, to)| [from, to]);
        for place in ends.filter_map(|node| node.checked_sub(instance.stops().start)) {
            self.history[stops[place]].unchanged = 0;
        }
        self.iterations += revision.iterations;
        if revision.gain > 0 {
            let mut revised = revision.routes.into_iter();
            group.iter().for_each(|&route| self.routes[route] = revised.next().unwrap_or_default());
            self.routes.extend(revised);
        }
    }
}
