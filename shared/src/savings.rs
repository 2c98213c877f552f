//! Clarke and Wright's savings (1964), over near pairs only.

use crate::instance::{Cost, DEPOT, Instance, Node, Piece};
use crate::plan::Plan;
use crate::spatial::Neighbours;

const NEIGHBOURS: usize = 24;

/// A plan that keeps every limit but the fleet's.
pub fn savings(instance: &Instance) -> Plan {
    let mut paths = Paths::new(instance);
    // Each round looks only at the ends that are left, and so reaches farther than the last.
    while paths.join_near_ends() {}
    Plan::of(instance.problem(), instance.stops().filter_map(|end| paths.starting_at(end)).collect())
}

struct Paths<'a> {
    instance: &'a Instance,
    /// The path that ends at each node, or `None` for an inner node.
    path_at: Vec<Option<Piece>>,
    /// The XOR of each node's neighbours, which is enough to walk a path from either end.
    adjacent: Vec<Node>,
}

impl<'a> Paths<'a> {
    fn new(instance: &'a Instance) -> Self {
        let size = instance.node_count();
        let mut paths = Self { instance, path_at: vec![None; size], adjacent: vec![0; size] };
        for stop in instance.stops() {
            match instance.fixed_edges().chain_of(stop) {
                Some((chain, position)) if position > 0 => paths.link(chain[position - 1], stop),
                _ => paths.record(instance.piece(stop)),
            }
        }
        paths
    }

    fn link(&mut self, a: Node, b: Node) {
        self.adjacent[a] ^= b;
        self.adjacent[b] ^= a;
    }

    fn record(&mut self, path: Piece) {
        self.path_at[path.first] = Some(path);
        self.path_at[path.last] = Some(path);
    }

    /// Whether any paths were joined.
    fn join_near_ends(&mut self) -> bool {
        let instance = self.instance;
        let ends: Vec<_> = instance.stops().filter(|&stop| self.path_at[stop].is_some()).collect();
        let neighbours = Neighbours::between(instance.distances().geometry(), &ends, &ends, NEIGHBOURS);
        let mut pairs: Vec<(Cost, u32, u32)> = Vec::new();
        for (index, &end) in ends.iter().enumerate() {
            for other in neighbours.of(index).iter().map(|&other| other as Node) {
                for (from, to) in
                    [(end, other), (other, end)].into_iter().take(if instance.is_symmetric() { 1 } else { 2 })
                {
                    let saving =
                        instance.cost(from, DEPOT) + instance.cost(DEPOT, to) - instance.cost(from, to);
                    if (saving >= 0 || instance.limits().vehicles.is_some())
                        && self.joined(from, to).is_some()
                    {
                        pairs.push((-saving, from as u32, to as u32));
                    }
                }
            }
        }
        pairs.sort_unstable();
        for &(_, from, to) in &pairs {
            let (from, to) = (from as Node, to as Node);
            if let Some(path) = self.joined(from, to) {
                (self.path_at[from], self.path_at[to]) = (None, None);
                self.link(from, to);
                self.record(path);
            }
        }
        !pairs.is_empty()
    }

    /// The path that the arc would make, if that is allowed.
    fn joined(&self, from: Node, to: Node) -> Option<Piece> {
        let (mut head, mut tail) = (self.path_at[from]?, self.path_at[to]?);
        if head.first == tail.first {
            return None;
        }
        if self.instance.is_symmetric() {
            head = if head.last == from { head } else { head.reversed() };
            tail = if tail.first == to { tail } else { tail.reversed() };
        }
        let path = self.instance.join(head, tail);
        (head.last == from
            && tail.first == to
            && self.instance.limits().allows(self.instance.round_trip(path)))
        .then_some(path)
    }

    fn starting_at(&self, end: Node) -> Option<Vec<Node>> {
        let path = self.path_at[end].filter(|path| path.first == end)?;
        let walk = std::iter::successors(Some((0, end)), |&(previous, node)| {
            Some((node, self.adjacent[node] ^ previous))
        });
        Some(walk.take(path.totals.stops as usize).map(|(_, node)| node).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::savings;
    use crate::checker::certify;
    use crate::instance::{Draft, Rounding};

    #[test]
    fn two_far_pairs_become_two_routes() {
        let points = [[0.0, 0.0], [30.0, 0.0], [-30.0, 0.0], [40.0, 0.0], [-40.0, 0.0]];
        let instance = Draft::in_plane("pairs", &points, Rounding::Nearest)
            .with_demands(&[0, 1, 1, 1, 1], 2)
            .validate()
            .unwrap();
        let plan = certify(&instance, savings(&instance)).unwrap();
        assert_eq!((plan.cost(), plan.routes().len()), (160.0, 2));
    }
}
