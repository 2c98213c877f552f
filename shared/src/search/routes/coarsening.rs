//! A smaller instance, in which each run of close stops on a route is one stop.
//!
//! A rebuild moves about ten stops, too few to reshape routes of a hundred. On the smaller
//! instance the same search moves whole neighbourhoods.

use std::sync::Arc;

use super::{Stops, load};
use crate::instance::{DEPOT, Instance, Load, Node};

/// How many times fewer stops the coarser instance has, if the loads allow.
pub const SHRINKAGE: f64 = 2.5;
/// A route has room for at least this many groups. Heavier ones would be hard to pack.
const LEAST_GROUPS_PER_ROUTE: Load = 4;
/// Keeps the distance between two runs in play where the segmenter is sure of them.
const LEAST_LOOSENESS: f64 = 0.02;

pub struct Coarsening {
    finer: Arc<Instance>,
    pub coarser: Arc<Instance>,
    /// The finer stops of each coarser node.
    groups: Vec<Stops>,
}

fn middle(group: &[u32]) -> Node {
    group[group.len() / 2] as Node
}

impl Coarsening {
    /// Also returns the routes as a plan of the coarser instance. `looseness` is empty, or has for
    /// each stop how likely the edge after it is to change.
    pub fn new(finer: Arc<Instance>, routes: &[Stops], looseness: &[f32]) -> (Self, Vec<Stops>) {
        let is_fixed = |&from: &u32, &to: &u32| finer.fixed_edges().joins(from as Node, to as Node);
        let mut runs: Vec<(Stops, usize)> = (routes.iter().enumerate())
            .flat_map(|(route, stops)| stops.chunk_by(is_fixed).map(move |chain| (chain.to_vec(), route)))
            .collect();
        let wanted = (runs.len() as f64 / SHRINKAGE) as usize;
        while runs.len() > wanted && pair_up(&finer, &mut runs, wanted, looseness) {}

        // Near stops keep near numbers.
        let mut order: Vec<_> = (0..runs.len()).collect();
        order.sort_unstable_by_key(|&run| middle(&runs[run].0));
        let mut numbers = vec![0; runs.len()];
        order.iter().zip(1..).for_each(|(&run, number)| numbers[run] = number);
        let mut coarse_routes = vec![Stops::new(); routes.len()];
        runs.iter().zip(numbers).for_each(|(run, number)| coarse_routes[run.1].push(number));
        let stops = order.into_iter().map(|run| std::mem::take(&mut runs[run].0));
        let groups: Vec<_> = std::iter::once(vec![DEPOT as u32]).chain(stops).collect();

        let nodes: Vec<_> = groups.iter().map(|group| middle(group)).collect();
        let coarser = finer.selection(&nodes, groups.iter().map(|group| load(&finer, group)).collect());
        (Self { finer, coarser: Arc::new(coarser.tabulated()), groups }, coarse_routes)
    }

    /// For each coarser node, the value of its last stop.
    pub fn inherit(&self, values: &[f32]) -> Vec<f32> {
        self.groups.iter().filter_map(|group| values.get(group[group.len() - 1] as usize).copied()).collect()
    }

    /// A coarser route as a finer one, with each group turned the shorter way.
    pub fn expand(&self, route: &[u32]) -> Stops {
        let mut stops = Stops::new();
        for (at, &node) in route.iter().enumerate() {
            let group = &self.groups[node as Node];
            let before = stops.last().map_or(DEPOT, |&stop| stop as Node);
            let after = route.get(at + 1).map_or(DEPOT, |&next| middle(&self.groups[next as Node]));
            let way = |first: u32, last: u32| {
                self.finer.cost(before, first as Node) + self.finer.cost(last as Node, after)
            };
            let (first, last) = (group[0], group[group.len() - 1]);
            if self.finer.is_symmetric() && way(last, first) < way(first, last) {
                stops.extend(group.iter().rev());
            } else {
                stops.extend(group);
            }
        }
        stops
    }
}

/// Joins the closer pairs of runs that follow each other on a route. Returns whether there were any.
fn pair_up(instance: &Instance, runs: &mut Vec<(Stops, usize)>, wanted: usize, looseness: &[f32]) -> bool {
    let heaviest = instance.limits().capacity / LEAST_GROUPS_PER_ROUTE;
    let mut pairs: Vec<_> = (runs.windows(2).enumerate())
        .filter(|(_, pair)| {
            pair[0].1 == pair[1].1 && load(instance, &pair[0].0) + load(instance, &pair[1].0) <= heaviest
        })
        .map(|(at, pair)| {
            let (a, b) = (&pair[0].0, &pair[1].0);
            let loose = looseness
                .get(a[a.len() - 1] as usize)
                .map_or(1.0, |&chance| f64::from(chance) + LEAST_LOOSENESS);
            ((instance.cost(middle(a), middle(b)) + 1) as f64 * (a.len() + b.len()) as f64 * loose, at)
        })
        .collect();
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let (mut is_paired, mut count) = (vec![false; runs.len()], runs.len());
    for &(_, at) in &pairs[..pairs.len() / 2] {
        if count > wanted && !is_paired[at] && !is_paired[at + 1] {
            (is_paired[at], is_paired[at + 1], count) = (true, true, count - 1);
            let second = std::mem::take(&mut runs[at + 1].0);
            runs[at].0.extend(second);
        }
    }
    let has_shrunk = count < runs.len();
    runs.retain(|run| !run.0.is_empty());
    has_shrunk
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::{Coarsening, Stops, load};
    use crate::generate::{Distribution, Sample};
    use crate::instance::Problem;
    use crate::savings::savings;

    #[test]
    fn a_coarse_route_carries_its_fine_routes_load_and_expands_to_its_stops() {
        let sample = Sample {
            problem: Problem::Cvrp,
            distribution: Distribution::Clustered,
            stops: 300,
            capacity: Some(300),
            seed: 1,
        };
        let instance = Arc::new(sample.generate().unwrap());
        let routes: Vec<Stops> = savings(&instance)
            .routes
            .iter()
            .map(|stops| stops.iter().map(|&stop| stop as u32).collect())
            .collect();
        let (coarsening, coarse_routes) = Coarsening::new(instance.clone(), &routes, &[]);
        assert_eq!((coarsening.coarser.stops().len(), coarse_routes.len()), (120, routes.len()));
        for (mut fine, coarse) in routes.into_iter().zip(coarse_routes) {
            assert_eq!(load(&coarsening.coarser, &coarse), load(&instance, &fine));
            let mut expanded = coarsening.expand(&coarse);
            expanded.sort_unstable();
            fine.sort_unstable();
            assert_eq!(expanded, fine);
        }
    }
}
