//! Shortest paths through a matrix. They tell the true extent of an instance whose matrix marks
//! missing roads with huge numbers.

use super::Node;

/// Dijkstra's algorithm on a complete graph: the length from `source` to every node.
pub(super) fn shortest_paths(size: usize, source: Node, length: impl Fn(Node, Node) -> f64) -> Vec<f64> {
    let mut reached = vec![f64::INFINITY; size];
    reached[source] = 0.0;
    let (mut open, mut nearest): (Vec<_>, _) = ((0..size).collect(), source);
    while !open.is_empty() {
        let settled = open.remove(nearest);
        let mut least = f64::INFINITY;
        for (index, &node) in open.iter().enumerate() {
            reached[node] = reached[node].min(reached[settled] + length(settled, node));
            if index == 0 || reached[node] < least {
                (least, nearest) = (reached[node], index);
            }
        }
    }
    reached
}
