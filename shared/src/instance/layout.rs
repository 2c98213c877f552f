//! Points in the plane for any geometry. They serve drawing and features, never costs.

use super::shortest_paths::shortest_paths;
use super::{Geometry, Metric, Node, Point};

pub(super) fn plane_points(geometry: &Geometry) -> Vec<Point> {
    match geometry {
        Geometry::Coordinates(metric, coordinates) if metric.is_spherical() => project(*metric, coordinates),
        Geometry::Coordinates(_, coordinates) => coordinates.iter().map(|&[x, y, _]| [x, y]).collect(),
        Geometry::Matrix { .. } => embed(geometry),
    }
}

/// An equirectangular map about the stops' mean position, so that proportions are true there
/// and stops on both sides of the date line stay together.
pub(super) fn project(metric: Metric, coordinates: &[[f64; 3]]) -> Vec<Point> {
    use std::f64::consts::{PI, TAU};
    let angles: Vec<_> = coordinates.iter().map(|&point| metric.angles(point)).collect();
    let sum = |term: fn(&[f64; 2]) -> f64| angles.iter().map(term).sum::<f64>();
    let middle = sum(|point| point[0].sin()).atan2(sum(|point| point[0].cos()));
    let squeeze = (sum(|point| point[1]) / angles.len() as f64).cos();
    let offset = |longitude: f64| (longitude - middle + PI).rem_euclid(TAU) - PI;
    angles.iter().map(|&[longitude, latitude]| [offset(longitude) * squeeze, latitude]).collect()
}

/// FastMap (Faloutsos and Lin, 1995): each axis runs between two far nodes, and explains what the
/// earlier one left. It is exact for a matrix of plane distances.
fn embed(geometry: &Geometry) -> Vec<Point> {
    let mut points: Vec<Point> = vec![[0.0; 2]; geometry.node_count()];
    for axis in 0..2 {
        // By the shortest path in either direction, because a huge entry usually means "no road".
        let unexplained = |from: Node| {
            let lengths = shortest_paths(points.len(), from, |a, b| {
                geometry.unrounded(a, b).min(geometry.unrounded(b, a))
            });
            let left = |(length, point): (f64, &Point)| {
                (length.powi(2) - (point[0] - points[from][0]).powi(2)).max(0.0)
            };
            lengths.into_iter().zip(&points).map(left).collect::<Vec<_>>()
        };
        let farthest = |row: &[f64]| (0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap_or(0);
        let from_start = unexplained(farthest(&unexplained(0)));
        let end = farthest(&from_start);
        let (span, from_end) = (from_start[end], unexplained(end));
        for (node, point) in points.iter_mut().enumerate().filter(|_| span > 0.0) {
            point[axis] = (from_start[node] + span - from_end[node]) / (2.0 * span.sqrt());
        }
    }
    points
}

#[cfg(test)]
mod tests {
    use super::{Geometry, Metric, plane_points};

    #[test]
    fn a_matrix_of_plane_distances_is_embedded_exactly() {
        let corners =
            vec![[0.0, 0.0, 0.0], [9.0, 1.0, 0.0], [4.0, 7.0, 0.0], [-3.0, 5.0, 0.0], [2.0, 2.0, 0.0]];
        let plane = Geometry::Coordinates(Metric::Euclidean, corners);
        let entries: Vec<_> = (0..25).map(|at| plane.unrounded(at / 5, at % 5)).collect();
        let points = plane_points(&Geometry::Matrix { size: 5, entries: entries.clone() });
        for (at, expected) in entries.into_iter().enumerate() {
            let (a, b) = (points[at / 5], points[at % 5]);
            assert!(((a[0] - b[0]).hypot(a[1] - b[1]) - expected).abs() < 1e-6);
        }
    }

    #[test]
    fn a_missing_road_does_not_stretch_the_picture() {
        let entries = vec![0.0, 3.0, 1e9, 3.0, 0.0, 4.0, 1e9, 4.0, 0.0];
        let points = plane_points(&Geometry::Matrix { size: 3, entries });
        assert_eq!(points, [[7.0, 0.0], [4.0, 0.0], [0.0, 0.0]]);
    }

    #[test]
    fn a_map_keeps_proportions_across_the_date_line() {
        let stops = vec![[179.0, 59.5, 0.0], [-179.0, 60.5, 0.0]];
        let points = plane_points(&Geometry::Coordinates(Metric::GreatCircle, stops));
        let slope = (points[1][1] - points[0][1]) / (points[1][0] - points[0][0]);
        assert!((slope - 1.0).abs() < 1e-9, "two degrees east at latitude 60 equal one north");
    }
}
