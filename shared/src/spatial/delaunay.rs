//! Neighbours in the Delaunay triangulation, which also lead from one cluster to the next.

use crate::instance::{Node, Point};

/// Of several points at one place, only one has neighbours. Points in one line have none.
pub fn delaunay_neighbours(points: &[Point]) -> Vec<Vec<Node>> {
    let points: Vec<_> = points.iter().map(|&[x, y]| delaunator::Point { x, y }).collect();
    let triangulation = delaunator::triangulate(&points);
    let mut neighbours = vec![Vec::new(); points.len()];
    for (edge, &opposite) in triangulation.halfedges.iter().enumerate() {
        let [from, to] = [edge, delaunator::next_halfedge(edge)].map(|edge| triangulation.triangles[edge]);
        neighbours[from].push(to);
        if opposite == delaunator::EMPTY {
            neighbours[to].push(from);
        }
    }
    neighbours
}
