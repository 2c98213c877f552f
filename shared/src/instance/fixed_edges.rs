//! Edges that every plan must use, gathered into chains that move as one.

use super::{Node, numbering};

#[derive(Clone, Debug, Default)]
pub struct FixedEdges {
    edges: Vec<(Node, Node)>,
    chains: Vec<Vec<Node>>,
    /// Each node's chain and its position in it. Empty when nothing is fixed.
    membership: Vec<Option<(usize, usize)>>,
}

/// Why no plan can hold the edges.
#[derive(Debug, PartialEq, Eq)]
pub enum Conflict {
    Branch(Node),
    ShortCycle(Node),
}

impl FixedEdges {
    /// With `directed`, each edge must be travelled from its first node to its second.
    pub fn new(mut edges: Vec<(Node, Node)>, node_count: usize, directed: bool) -> Result<Self, Conflict> {
        if edges.is_empty() {
            return Ok(Self::default());
        }
        if !directed {
            edges.iter_mut().for_each(|edge| *edge = (edge.0.min(edge.1), edge.0.max(edge.1)));
        }
        edges.sort_unstable();
        edges.dedup();

        let mut onward = vec![Vec::new(); node_count];
        let mut entries = vec![0; node_count];
        for &(from, to) in &edges {
            for (from, to) in [(from, to), (to, from)].into_iter().take(if directed { 1 } else { 2 }) {
                onward[from].push(to);
                entries[to] += 1;
            }
        }
        let most = if directed { 1 } else { 2 };
        if let Some(node) = (0..node_count).find(|&node| onward[node].len().max(entries[node]) > most) {
            return Err(Conflict::Branch(node));
        }

        let mut fixed = Self { edges, chains: Vec::new(), membership: vec![None; node_count] };
        let (ends, inner): (Vec<_>, Vec<_>) =
            (0..node_count).filter(|&node| !onward[node].is_empty()).partition(|&node| entries[node] < most);
        for node in ends {
            fixed.follow(node, &onward);
        }
        // What no end leads to is a cycle, which only a whole tour may be.
        for node in inner {
            if fixed.follow(node, &onward).is_some_and(|length| length < node_count) {
                return Err(Conflict::ShortCycle(node));
            }
        }
        Ok(fixed)
    }

    /// Records the chain that starts at `start`, unless it has one, and returns its length.
    fn follow(&mut self, start: Node, onward: &[Vec<Node>]) -> Option<usize> {
        if self.membership[start].is_some() {
            return None;
        }
        let mut chain = Vec::new();
        let mut next = Some(start);
        while let Some(node) = next {
            self.membership[node] = Some((self.chains.len(), chain.len()));
            chain.push(node);
            next = onward[node].iter().copied().find(|&other| self.membership[other].is_none());
        }
        self.chains.push(chain);
        self.chains.last().map(Vec::len)
    }

    /// The edges between `nodes`, with each node numbered by its place there.
    pub(super) fn selection(&self, nodes: &[Node], directed: bool) -> Self {
        let numbers = numbering(nodes, self.membership.len());
        let edges = self.edges.iter().filter_map(|&(from, to)| numbers[from].zip(numbers[to])).collect();
        Self::new(edges, nodes.len(), directed).unwrap_or_default()
    }

    pub fn edges(&self) -> &[(Node, Node)] {
        &self.edges
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    /// Whether the edge is fixed. `directed` is as given to `new`.
    pub fn requires(&self, from: Node, to: Node, directed: bool) -> bool {
        let edge = if directed { (from, to) } else { (from.min(to), from.max(to)) };
        self.edges.binary_search(&edge).is_ok()
    }

    /// The chain that holds `node`, and the node's position in it.
    #[inline]
    pub fn chain_of(&self, node: Node) -> Option<(&[Node], usize)> {
        let (chain, position) = (*self.membership.get(node)?)?;
        Some((&self.chains[chain], position))
    }

    /// Whether the two nodes are neighbours in a chain, in either order.
    #[inline]
    pub fn joins(&self, a: Node, b: Node) -> bool {
        match (self.membership.get(a), self.membership.get(b)) {
            (Some(Some(a)), Some(Some(b))) => a.0 == b.0 && a.1.abs_diff(b.1) == 1,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Conflict, FixedEdges};

    #[test]
    fn edges_in_any_order_form_chains() {
        let fixed = FixedEdges::new(vec![(4, 2), (1, 2), (2, 1)], 6, false).unwrap();
        assert_eq!(fixed.chain_of(2), Some((&[1, 2, 4][..], 1)));
        assert!(fixed.joins(4, 2) && !fixed.joins(1, 4) && !fixed.joins(0, 1));
    }

    #[test]
    fn directed_chains_keep_their_direction() {
        let fixed = FixedEdges::new(vec![(2, 1), (4, 2)], 6, true).unwrap();
        assert_eq!(fixed.chain_of(1), Some((&[4, 2, 1][..], 2)));
        assert_eq!(FixedEdges::new(vec![(2, 1), (4, 1)], 6, true).unwrap_err(), Conflict::Branch(1));
    }

    #[test]
    fn only_a_whole_tour_may_be_a_cycle() {
        let triangle = vec![(0, 1), (1, 2), (2, 0)];
        assert!(FixedEdges::new(triangle.clone(), 3, false).is_ok());
        assert_eq!(FixedEdges::new(triangle, 4, false).unwrap_err(), Conflict::ShortCycle(0));
    }
}
