//! EPR's path patterns: the stretches of a rollout to reinforce or to suppress, given an elite plan.
//!
//! The paper's sets are unions over all rollouts, but need not be built: a superior rollout's window
//! is positive exactly if the elite contains it, and an inferior one's is negative exactly if not.
//! Windows stay within a route, because the order of the routes is arbitrary.

use crate::instance::{Cost, DEPOT, Instance, Node, Problem};
use crate::plan::{Plan, arcs, closed_walk};

/// How a rollout's cost compares with the mean over its instance's rollouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Superior,
    Inferior,
}

/// A cost equal to the mean is superior. Floats would split rollouts that all cost the same.
pub fn standings(costs: &[Cost]) -> Vec<Standing> {
    let total: i128 = costs.iter().copied().map(i128::from).sum();
    let is_superior = |cost: Cost| i128::from(cost) * costs.len() as i128 <= total;
    costs
        .iter()
        .map(|&cost| if is_superior(cost) { Standing::Superior } else { Standing::Inferior })
        .collect()
}

/// Consecutive nodes of one of a rollout's routes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub route: usize,
    /// A position in the route's [`closed_walk`], where a CVRP's 0 is the depot. In a tour the window
    /// may run past the end, and on from the start.
    pub start: usize,
}

/// The windows of one elite plan, held as its arcs.
#[derive(Clone, Debug)]
pub struct ElitePatterns {
    problem: Problem,
    length: usize,
    is_symmetric: bool,
    successors: Vec<Option<Node>>,
    predecessors: Vec<Option<Node>>,
}

/// A superior rollout's positive windows, or an inferior one's negative windows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marks {
    problem: Problem,
    windows: Vec<Window>,
    is_covered: Vec<bool>,
    /// For the customers that open or close a route: whether the depot visit beside them is covered.
    is_depot_covered: Vec<bool>,
}

impl ElitePatterns {
    /// `length` is the paper's K, in nodes. With `is_symmetric`, the elite also contains its windows
    /// reversed.
    pub fn new(instance: &Instance, elite: &Plan, length: usize, is_symmetric: bool) -> Self {
        assert!(length > 0, "a window holds at least one node");
        let mut successors = vec![None; instance.node_count()];
        let mut predecessors = successors.clone();
        for (from, to) in elite.routes.iter().flat_map(|route| arcs(instance, route)) {
            (successors[from], predecessors[to]) = (Some(to), Some(from));
        }
        Self { problem: instance.problem(), length, is_symmetric, successors, predecessors }
    }

    /// Takes time linear in the nodes, whatever the windows' length.
    pub fn mark(&self, rollout: &Plan, standing: Standing) -> Marks {
        let uncovered = vec![false; self.successors.len()];
        let mut marks = Marks {
            problem: self.problem,
            windows: Vec::new(),
            is_covered: uncovered.clone(),
            is_depot_covered: uncovered,
        };
        let mut walk = Vec::new();
        for (route, stops) in rollout.routes.iter().enumerate() {
            self.unroll(stops, &mut walk);
            // Overlapping windows cover each position once.
            let mut covered_until = 0;
            for (start, is_elite) in self.judge_windows(&walk) {
                if is_elite == (standing == Standing::Superior) {
                    marks.windows.push(Window { route, start });
                    (covered_until.max(start)..start + self.length).for_each(|at| marks.cover(&walk, at));
                    covered_until = start + self.length;
                }
            }
            // A lone customer is beside both visits, and the step after it chooses the closing one.
            if let [DEPOT, lone, DEPOT] = walk[..]
                && self.problem == Problem::Cvrp
            {
                marks.is_depot_covered[lone] = covered_until == walk.len();
            }
        }
        marks
    }

    /// Fills `walk` so that each of the route's windows is a slice of it, once.
    fn unroll(&self, stops: &[Node], walk: &mut Vec<Node>) {
        walk.clear();
        match self.problem {
            Problem::Cvrp if !stops.is_empty() => walk.extend(closed_walk(Problem::Cvrp, stops)),
            Problem::Tsp if stops.len() >= self.length => {
                walk.extend(stops.iter().chain(&stops[..self.length - 1]));
            }
            _ => {}
        }
    }

    /// Each window's start, and whether the elite contains it: whether its arcs are all the elite's,
    /// in one direction. Ignoring direction would find depot, stop, depot in any route's end.
    fn judge_windows(&self, walk: &[Node]) -> impl Iterator<Item = (usize, bool)> {
        let (mut forward, mut backward) = (0, 0);
        (0..walk.len()).filter_map(move |end| {
            if end > 0 {
                let (from, to) = (walk[end - 1], walk[end]);
                forward = if self.has_arc(from, to) { forward + 1 } else { 0 };
                backward = if self.is_symmetric && self.has_arc(to, from) { backward + 1 } else { 0 };
            }
            let start = (end + 1).checked_sub(self.length)?;
            Some((start, usize::max(forward, backward) >= self.length - 1))
        })
    }

    fn has_arc(&self, from: Node, to: Node) -> bool {
        // A depot has many successors, so the other end is asked.
        if from == DEPOT { self.predecessors[to] == Some(from) } else { self.successors[from] == Some(to) }
    }
}

impl Marks {
    /// Whether the step that chose `to` after `from` chose a node inside a marked window. Only a CVRP's
    /// depot depends on `from`: it means the visit beside that customer, at either end of its route.
    pub fn covers(&self, from: Option<Node>, to: Node) -> bool {
        if self.is_depot(to) {
            from.is_some_and(|customer| self.is_depot_covered[customer])
        } else {
            self.is_covered[to]
        }
    }

    /// In the order of the rollout.
    pub fn windows(&self) -> &[Window] {
        &self.windows
    }

    fn is_depot(&self, node: Node) -> bool {
        self.problem == Problem::Cvrp && node == DEPOT
    }

    fn cover(&mut self, walk: &[Node], position: usize) {
        if self.is_depot(walk[position]) {
            let beside = if position == 0 { 1 } else { position - 1 };
            self.is_depot_covered[walk[beside]] = true;
        } else {
            self.is_covered[walk[position]] = true;
        }
    }
}
