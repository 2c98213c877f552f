//! The unit that construction and search move: one stop, or a chain of fixed edges.

use super::{DEPOT, Instance, Node, RouteTotals};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub first: Node,
    pub last: Node,
    /// The length counts only the arcs inside the piece.
    pub totals: RouteTotals,
}

impl Piece {
    /// Right only where distances are symmetric.
    pub fn reversed(self) -> Self {
        Self { first: self.last, last: self.first, ..self }
    }
}

impl Instance {
    /// How many stops a piece has on average.
    pub fn stops_per_piece(&self) -> f64 {
        let stops = self.stops().len();
        stops as f64 / stops.saturating_sub(self.fixed_edges.edges().len()).max(1) as f64
    }

    /// The piece that holds `node`. It starts at the end nearer to `node` if it may be turned.
    #[inline]
    pub fn piece(&self, node: Node) -> Piece {
        match self.fixed_edges.chain_of(node) {
            None => Piece {
                first: node,
                last: node,
                totals: RouteTotals { load: self.demand(node), length: 0, stops: 1 },
            },
            Some((chain, position)) => self.chain_piece(chain, position),
        }
    }

    fn chain_piece(&self, chain: &[Node], position: usize) -> Piece {
        let totals = RouteTotals {
            load: chain.iter().map(|&node| self.demand(node)).sum(),
            length: chain.windows(2).map(|arc| self.cost(arc[0], arc[1])).sum(),
            stops: chain.len() as i64,
        };
        let piece = Piece { first: chain[0], last: chain[chain.len() - 1], totals };
        if self.is_symmetric() && 2 * position >= chain.len() { piece.reversed() } else { piece }
    }

    /// The piece's stops, from its first to its last.
    #[inline]
    pub fn stops_of(&self, piece: Piece) -> impl DoubleEndedIterator<Item = Node> + '_ {
        let chain = self.fixed_edges.chain_of(piece.first);
        (0..piece.totals.stops as usize).map(move |step| match chain {
            Some((chain, start)) => chain[start.abs_diff(step)],
            None => piece.first,
        })
    }

    /// `head`, then the arc to `tail`, then `tail`.
    #[inline]
    pub fn join(&self, head: Piece, tail: Piece) -> Piece {
        let totals = (head.totals + tail.totals).longer_by(self.cost(head.last, tail.first));
        Piece { first: head.first, last: tail.last, totals }
    }

    /// The totals of the route that serves `piece` and nothing else.
    #[inline]
    pub fn round_trip(&self, piece: Piece) -> RouteTotals {
        piece.totals.longer_by(self.cost(DEPOT, piece.first) + self.cost(piece.last, DEPOT))
    }
}
