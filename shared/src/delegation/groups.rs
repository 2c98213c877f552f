//! The sub-problems of Learning to Delegate (Li, Yan and Wu, 2021): each route with its nearest.

use crate::instance::{Instance, Node, Point};
use crate::spatial::KdTree;

/// Short routes come in larger groups, to have about this many stops.
const STOPS_PER_GROUP: usize = 150;
/// With the paper's three, long routes soon stop improving.
const ROUTES: (usize, usize) = (7, 16);

/// Indices of routes, in rising order.
pub type Group = Vec<usize>;

pub fn centroid(instance: &Instance, stops: &[Node]) -> Point {
    [0, 1]
        .map(|axis| stops.iter().map(|&stop| instance.points()[stop][axis]).sum::<f64>() / stops.len() as f64)
}

/// The groups of routes whose centroids are nearest to each route's. All have the same size, and none is listed twice.
pub fn neighbouring_routes(instance: &Instance, routes: &[Vec<Node>]) -> Vec<Group> {
    let size = (STOPS_PER_GROUP * routes.len() / instance.stops().len()).clamp(ROUTES.0, ROUTES.1);
    let centroids: Vec<_> = routes.iter().map(|stops| centroid(instance, stops)).collect();
    let (tree, mut found) = (KdTree::new(centroids.iter().copied()), Vec::new());
    let around = |route: usize| {
        tree.nearest(centroids[route], size - 1, None, |other| other != route, &mut found);
        let mut group: Group = found.iter().map(|&(_, other)| other).chain([route]).collect();
        group.sort_unstable();
        group
    };
    let mut groups: Vec<_> = (0..routes.len()).map(around).collect();
    groups.sort_unstable();
    groups.dedup();
    groups
}

/// The first `count` groups that share no route with an earlier one that was taken.
pub fn disjoint(groups: Vec<Group>, routes: usize, count: usize) -> Vec<Group> {
    let mut is_taken = vec![false; routes];
    let take = |group: &Group| {
        let is_free = group.iter().all(|&route| !is_taken[route]);
        group.iter().for_each(|&route| is_taken[route] |= is_free);
        is_free
    };
    groups.into_iter().filter(take).take(count).collect()
}

#[cfg(test)]
mod tests {
    use super::{disjoint, neighbouring_routes};
    use crate::instance::{Draft, Rounding};

    #[test]
    fn long_routes_along_a_line_come_in_sevens() {
        let points: Vec<_> = (0..=900).map(|node| [f64::from(node), 0.0]).collect();
        let demands: Vec<_> = (0..=900).map(|node| i64::from(node > 0)).collect();
        let instance =
            Draft::in_plane("", &points, Rounding::Nearest).with_demands(&demands, 100).validate().unwrap();
        let routes: Vec<Vec<_>> =
            (0..9).map(|route| (100 * route + 1..=100 * route + 100).collect()).collect();
        assert_eq!(
            neighbouring_routes(&instance, &routes),
            [0, 1, 2].map(|first| Vec::from_iter(first..first + 7))
        );
        assert_eq!(neighbouring_routes(&instance, &[routes.concat()]), [[0]]);
    }

    #[test]
    fn a_group_that_is_passed_over_blocks_no_other() {
        let groups = vec![vec![0, 1], vec![1, 2], vec![2, 3], vec![4, 5]];
        assert_eq!(disjoint(groups, 6, 2), [[0, 1], [2, 3]]);
    }
}
