//! Each node's nearest nodes, under any metric.

use super::KdTree;
use crate::instance::{Geometry, Instance, Node};

/// 32 bits, because lists for large instances should fit the cache.
pub type Neighbour = u32;

/// A list takes no more stops from one address while other addresses are left, or it would never
/// lead away from a large one.
const STOPS_PER_ADDRESS: usize = 3;

/// The nodes, grouped by position.
pub fn addresses<const D: usize>(
    nodes: impl Iterator<Item = Node>,
    position: impl Fn(Node) -> [f64; D],
) -> Vec<Vec<Node>> {
    let mut keyed: Vec<_> =
        nodes.map(|node| (position(node).map(|value| (value + 0.0).to_bits()), node)).collect();
    keyed.sort_unstable();
    keyed.chunk_by(|a, b| a.0 == b.0).map(|group| group.iter().map(|&(_, node)| node).collect()).collect()
}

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
            Geometry::Coordinates(metric, coordinates)
                if metric.is_spherical() || coordinates.iter().any(|point| point[2] != 0.0) =>
            {
                neighbours.fill_from_tree(sources, targets, |node| metric.in_space(coordinates[node]));
            }
            Geometry::Coordinates(_, coordinates) => {
                neighbours
                    .fill_from_tree(sources, targets, |node| [coordinates[node][0], coordinates[node][1]]);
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
        let addresses = addresses(targets.iter().copied(), &position);
        let tree = KdTree::new(addresses.iter().map(|stops| position(stops[0])));
        let (mut found, mut list) = (Vec::new(), Vec::new());
        // Near queries in a row read the same cells.
        for index in KdTree::new(sources.iter().map(|&node| position(node))).spatial_order() {
            let source = sources[index];
            tree.nearest(position(source), self.per_node + 1, None, |_| true, &mut found);
            let mut quota = STOPS_PER_ADDRESS;
            list.clear();
            while list.len() < self.per_node {
                list.clear();
                for stops in found.iter().map(|&(_, address)| &addresses[address]) {
                    // Each source starts elsewhere, so that every stop of an address is someone's neighbour.
                    let (early, late) =
                        stops.split_at(if stops.len() > 1 { source % stops.len() } else { 0 });
                    list.extend(late.iter().chain(early).filter(|&&stop| stop != source).take(quota));
                }
                quota *= 2;
            }
            self.set(index, list.iter().copied());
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
