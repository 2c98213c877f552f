//! First-Segment-Then-Aggregate (Ouyang et al., 2025, section 2.1): a plan's stable paths become
//! pairs of hypernodes, and any plan for the smaller instance leads back to one for the whole.

use std::sync::Arc;

use crate::instance::{Cost, Instance, Load, Node, Problem, Tie};
use crate::plan::Plan;

/// Stops that stay together, in the order of their route.
pub type Segment = Vec<Node>;

/// Each route's segments. `is_cut` says for each stop whether the edge after it may change. Edges at
/// a depot always may, the instance's fixed edges never, and a tour is cut at least once.
pub fn partition(instance: &Instance, plan: &Plan, is_cut: &[bool]) -> Vec<Vec<Segment>> {
    let holds = |&from: &Node, &to: &Node| !is_cut[from] || instance.fixed_edges().joins(from, to);
    let split = |stops: &[Node]| stops.chunk_by(holds).map(<[_]>::to_vec).collect();
    let segments_of = |stops: &Vec<Node>| match instance.problem() {
        Problem::Cvrp => split(stops),
        Problem::Tsp => {
            let edges = || (0..stops.len()).map(|at| (at, &stops[(at + stops.len() - 1) % stops.len()]));
            let start = edges()
                .find(|&(at, before)| !holds(before, &stops[at]))
                .or_else(|| edges().find(|&(at, &before)| !instance.fixed_edges().joins(before, stops[at])));
            let (early, late) = stops.split_at(start.map_or(0, |(at, _)| at));
            split(&[late, early].concat())
        }
    };
    plan.routes.iter().map(segments_of).collect()
}

pub struct Reduction {
    /// Its nodes are the segments' ends, in the whole instance's order.
    pub instance: Arc<Instance>,
    /// The image of the plan that was cut.
    pub plan: Plan,
    /// What any recovered plan costs more than its reduced one.
    pub offset: Cost,
    pub segments: Vec<Segment>,
    /// For each reduced node, the node that it was and its segment. A depot has no segment.
    ends: Vec<(Node, Option<usize>)>,
}

impl Reduction {
    /// `plan` must hold each stop once, and use the instance's fixed edges.
    pub fn new(whole: &Instance, plan: &Plan, is_cut: &[bool]) -> Self {
        let routes = partition(whole, plan, is_cut);
        let mut segment_of = vec![None; whole.node_count()];
        for (index, segment) in routes.iter().flatten().enumerate() {
            ends_of(segment).for_each(|end| segment_of[end] = Some(index));
        }
        let ends: Vec<_> = (segment_of.into_iter().enumerate())
            .filter(|&(node, segment)| segment.is_some() || !whole.stops().contains(&node))
            .collect();
        let mut numbers = vec![0; whole.node_count()];
        ends.iter().zip(0..).for_each(|(&(node, _), number)| numbers[node] = number);

        let (mut demands, mut ties, mut offset) = (vec![0; ends.len()], Vec::new(), 0);
        for segment in routes.iter().flatten() {
            let load: Load = segment.iter().map(|&stop| whole.demand(stop)).sum();
            let (first, last) = (numbers[segment[0]], numbers[segment[segment.len() - 1]]);
            demands[first] += load / 2;
            demands[last] += load - load / 2;
            if first != last {
                let arcs = || segment.windows(2).map(|arc| (arc[0], arc[1]));
                let length = arcs().map(|(from, to)| whole.distances().length(from, to)).sum();
                ties.push(Tie { ends: (first, last), length, hidden_stops: segment.len() - 2 });
                offset += arcs().map(|(from, to)| whole.cost(from, to)).sum::<Cost>();
            }
        }
        let nodes: Vec<_> = ends.iter().map(|&(node, _)| node).collect();
        let instance = whole.contraction(&nodes, demands, &ties);
        offset -= ties.iter().map(|tie| instance.cost(tie.ends.0, tie.ends.1)).sum::<Cost>();

        let image = |route: &Vec<Segment>| {
            route.iter().flat_map(|segment| ends_of(segment)).map(|end| numbers[end]).collect()
        };
        let plan = Plan::of(whole.problem(), routes.iter().map(image).collect());
        Self { instance: Arc::new(instance), plan, offset, segments: routes.concat(), ends }
    }

    /// `reduced` must hold each reduced stop once, and use the fixed edges.
    pub fn recover(&self, reduced: &Plan) -> Plan {
        let recover_route = |route: &Vec<Node>| {
            let ends = route.iter().map(|&node| self.ends[node]);
            // A tour may start between the two hypernodes of a pair.
            let splits_a_pair =
                route.len() > 2 && self.ends[route[0]].1 == self.ends[route[route.len() - 1]].1;
            let (mut stops, mut entered) = (Vec::new(), None);
            for (end, index) in ends.skip(usize::from(splits_a_pair)) {
                let Some(index) = index.filter(|&index| entered.replace(index) != Some(index)) else {
                    continue;
                };
                let segment = &self.segments[index];
                // A tour of one directed pair is the same from either end, and must not be turned.
                if segment[0] == end || !self.instance.is_symmetric() {
                    stops.extend(segment);
                } else {
                    stops.extend(segment.iter().rev());
                }
            }
            stops
        };
        Plan::of(self.instance.problem(), reduced.routes.iter().map(recover_route).collect())
    }
}

fn ends_of(segment: &[Node]) -> impl Iterator<Item = Node> {
    segment.first().into_iter().chain(segment[1..].last()).copied()
}
