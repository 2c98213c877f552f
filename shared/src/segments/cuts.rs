//! Choosing the edges that may change. An edge is named by the stop that it leaves.

use crate::instance::{DEPOT, Instance, Node};
use crate::plan::{Plan, arcs};
use crate::random::{Random, below, exponential};

/// How scores become cuts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cutting {
    /// Of the open stops' edges.
    pub share: f64,
    /// At 0 the highest scores are cut. At 1 edges are drawn in proportion to their scores.
    pub noise: f64,
    /// If given, only so many stops around a random one are open.
    pub window: Option<usize>,
}

impl Cutting {
    /// The stops whose edges may be cut.
    pub fn open_stops(self, instance: &Instance, random: &mut Random) -> Vec<Node> {
        let mut stops: Vec<_> = instance.stops().collect();
        if let Some(size) = self.window.filter(|&size| size < stops.len()) {
            let centre = stops[below(random, stops.len())];
            stops.select_nth_unstable_by_key(size, |&stop| (instance.cost(centre, stop), stop));
            stops.truncate(size);
        }
        stops
    }

    /// Ties are broken at random, so equal scores give random cuts.
    pub fn apply(self, scores: &[f32], open: &[Node], random: &mut Random) -> Vec<bool> {
        let key = |&stop: &Node| {
            f64::from(scores[stop]).max(1e-30).ln() - (self.noise + 1e-9) * exponential(random).ln()
        };
        let keys: Vec<_> = open.iter().map(key).collect();
        let frozen = ((1.0 - self.share) * keys.len() as f64) as usize;
        let least = *keys.clone().select_nth_unstable_by(frozen.min(keys.len() - 1), f64::total_cmp).1;
        marks(scores.len(), open.iter().zip(keys).filter(|&(_, key)| key >= least).map(|(&stop, _)| stop))
    }
}

/// For each of `count` nodes, whether it is among the `marked`.
pub fn marks(count: usize, marked: impl Iterator<Item = Node>) -> Vec<bool> {
    let mut marks = vec![false; count];
    marked.for_each(|node| marks[node] = true);
    marks
}

/// The node after each stop.
pub fn successors(instance: &Instance, plan: &Plan) -> Vec<Node> {
    let mut next = vec![DEPOT; instance.node_count()];
    let stop_arcs = plan.routes.iter().flat_map(|route| arcs(instance, route));
    stop_arcs.filter(|(from, _)| instance.stops().contains(from)).for_each(|(from, to)| next[from] = to);
    next
}

pub fn edge_lengths(instance: &Instance, plan: &Plan) -> Vec<f32> {
    successors(instance, plan)
        .into_iter()
        .enumerate()
        .map(|(from, to)| instance.cost(from, to) as f32)
        .collect()
}

/// The edges of `before` that `after` lacks. Where costs are symmetric, a reversed edge is the same.
pub fn changed_edges(instance: &Instance, before: &Plan, after: &Plan) -> Vec<(Node, Node)> {
    let next = successors(instance, after);
    let opens_a_route =
        marks(instance.node_count(), after.routes.iter().filter_map(|route| route.first()).copied());
    let has = |from: Node, to: Node| {
        if instance.stops().contains(&from) { next[from] == to } else { opens_a_route[to] }
    };
    let edges =
        before.routes.iter().filter(|route| !route.is_empty()).flat_map(|route| arcs(instance, route));
    edges.filter(|&(from, to)| !(has(from, to) || instance.is_symmetric() && has(to, from))).collect()
}

#[cfg(test)]
mod tests {
    use super::{Cutting, changed_edges};
    use crate::instance::{Draft, Rounding};
    use crate::plan::Plan;
    use crate::random::seeded;
    use crate::testing::random_cvrp;

    #[test]
    fn without_noise_the_highest_share_is_cut() {
        let cuts = Cutting { share: 0.4, noise: 0.0, window: None }.apply(
            &[0.1, 0.9, 0.0, 0.5, 0.2],
            &[0, 1, 2, 3, 4],
            &mut seeded(0, 0),
        );
        assert_eq!(cuts, [false, true, false, true, false]);
    }

    #[test]
    fn equal_scores_are_cut_at_the_same_rate_and_anywhere() {
        let cuts = Cutting { share: 0.25, noise: 0.0, window: None }.apply(
            &[1.0; 1000],
            &Vec::from_iter(0..1000),
            &mut seeded(0, 0),
        );
        let count = |part: &[bool]| part.iter().filter(|&&is_cut| is_cut).count();
        assert_eq!(count(&cuts), 250);
        assert!((100..150).contains(&count(&cuts[..500])));
    }

    #[test]
    fn a_window_opens_the_stops_nearest_to_one_of_them() {
        let points: Vec<_> = (0..50).map(|node| [f64::from(node), 0.0]).collect();
        let line = Draft::in_plane("", &points, Rounding::Nearest).validate().unwrap();
        let mut open =
            Cutting { share: 1.0, noise: 0.0, window: Some(7) }.open_stops(&line, &mut seeded(0, 0));
        open.sort_unstable();
        assert_eq!(open, Vec::from_iter(open[0]..open[0] + 7));
    }

    #[test]
    fn a_reversed_edge_has_changed_only_under_asymmetric_costs() {
        let before = Plan { routes: vec![vec![1, 2, 3], vec![4, 5]] };
        let after = Plan { routes: vec![vec![2, 1], vec![4, 5, 3]] };
        assert_eq!(changed_edges(&random_cvrp(4, 5), &before, &after), [(2, 3), (5, 0)]);
        assert_eq!(changed_edges(&random_cvrp(13, 5), &before, &after), [(0, 1), (1, 2), (2, 3), (5, 0)]);
    }
}
