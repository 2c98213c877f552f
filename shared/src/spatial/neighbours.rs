//! Each node's nearest nodes, under any metric.

use rand::RngExt;

use super::KdTree;
use crate::instance::{Geometry, Instance, Node};
use crate::random::seeded;

/// 32 bits, because lists for large instances should fit the cache.
pub type Neighbour = u32;

#[derive(Clone, Debug)]
pub struct Neighbours {
    per_node: usize,
    lists: Vec<Neighbour>,
}

impl Neighbours {
    /// The nearest stops of every node.
    pub fn new(instance: &Instance, wanted: usize) -> Self {
        let nodes: Vec<_> = (0..instance.node_count()).collect();
        let stops = &nodes[instance.stops()];
        Self::between(instance.distances().geometry(), &nodes, stops, wanted)
    }

    /// For each of `sources`, its nearest `targets` other than itself. List `i` belongs to `sources[i]`.
    pub fn between(geometry: &Geometry, sources: &[Node], targets: &[Node], wanted: usize) -> Self {
        let per_node = wanted.min(targets.len().saturating_sub(1));
        let mut neighbours = Self { per_node, lists: vec![0; per_node * sources.len()] };
        match geometry {
            Geometry::Coordinates(metric, coordinates) if metric.is_spherical() => {
                // Chords through the globe rank as great circles do.
                neighbours.fill_from_tree(sources, targets, |node| {
                    let [longitude, latitude] = metric.angles(coordinates[node]);
                    [latitude.cos() * longitude.cos(), latitude.cos() * longitude.sin(), latitude.sin()]
                });
            }
            Geometry::Coordinates(_, coordinates) if coordinates.iter().all(|point| point[2] == 0.0) => {
                neighbours
                    .fill_from_tree(sources, targets, |node| [coordinates[node][0], coordinates[node][1]]);
            }
            Geometry::Coordinates(_, coordinates) => {
                neighbours.fill_from_tree(sources, targets, |node| coordinates[node])
            }
            Geometry::Matrix { .. } => neighbours.fill_from_matrix(geometry, sources, targets),
        }
        neighbours
    }

    fn fill_from_tree<const D: usize>(
        &mut self,
        sources: &[Node],
        targets: &[Node],
        position: impl Fn(Node) -> [f64; D],
    ) {
        // Without a nudge, every stop at one address would list the same few neighbours.
        let magnitude =
            targets.iter().flat_map(|&node| position(node)).fold(1e-9, |most, value| value.abs().max(most));
        let position = |node: Node| {
            let mut random = seeded(0, node as u64);
            position(node).map(|value| value + random.random::<f64>() * magnitude * 1e-11)
        };
        let tree = KdTree::new(targets.iter().map(|&node| position(node)));
        let mut found = Vec::new();
        // Near queries in a row read the same cells.
        for index in KdTree::new(sources.iter().map(|&node| position(node))).spatial_order() {
            let source = sources[index];
            tree.nearest(
                position(source),
                self.per_node,
                None,
                |target| targets[target] != source,
                &mut found,
            );
            self.set(index, found.iter().map(|&(_, target)| targets[target]));
        }
    }

    fn fill_from_matrix(&mut self, geometry: &Geometry, sources: &[Node], targets: &[Node]) {
        for (index, &source) in sources.iter().enumerate() {
            let rank = |node: Node| (node.abs_diff(source), node);
            let by_length =
                |a: &(f64, Node), b: &(f64, Node)| a.0.total_cmp(&b.0).then(rank(a.1).cmp(&rank(b.1)));
            let mut others: Vec<_> = targets
                .iter()
                .filter(|&&target| target != source)
                .map(|&target| {
                    (geometry.unrounded(source, target).min(geometry.unrounded(target, source)), target)
                })
                .collect();
            if self.per_node < others.len() {
                others.select_nth_unstable_by(self.per_node, by_length);
                others.truncate(self.per_node);
            }
            others.sort_unstable_by(by_length);
            self.set(index, others.into_iter().map(|(_, target)| target));
        }
    }

    fn set(&mut self, index: usize, nearest: impl Iterator<Item = Node>) {
        let list = &mut self.lists[index * self.per_node..][..self.per_node];
        list.iter_mut().zip(nearest).for_each(|(slot, node)| *slot = node as Neighbour);
    }

    /// Nearest first.
    #[inline]
    pub fn of(&self, index: usize) -> &[Neighbour] {
        &self.lists[index * self.per_node..][..self.per_node]
    }
}
