//! The length of an arc, under the instance's metric and rounding rule.

use serde::{Deserialize, Serialize};

use super::{Cost, Geometry, Metric, Node, numbering};

/// Trigonometry is slow, so up to this many nodes its results are kept in a table.
const MOST_TABULATED_NODES: usize = 1500;
/// Unrounded arcs are scaled to at most this many cost units: fine enough to hide the rounding,
/// and coarse enough that no plan's sum overflows.
const LONGEST_SCALED_ARC: f64 = 1e12;
/// Only a missing road costs this much, and a matrix's plan cannot overflow with it.
const DEAREST_ARC: f64 = 1e14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rounding {
    Nearest,
    Up,
    Down,
    None,
}

#[derive(Clone, Debug)]
pub struct Distances {
    geometry: Geometry,
    rounding: Rounding,
    scale: f64,
    longest_road: f64,
    symmetric: bool,
    /// For each node, the one arc from it that is not as long as the geometry says. Mostly empty.
    detours: Vec<Option<(Node, f64)>>,
    shortcut: Shortcut,
}

/// A quicker way to the same costs, for the inner loops.
#[derive(Clone, Debug)]
enum Shortcut {
    Plane(Vec<[f64; 2]>),
    PlaneRoundedUp(Vec<[f64; 2]>),
    Table(usize, Vec<Cost>),
    None,
}

impl Distances {
    pub fn new(geometry: Geometry, rounding: Rounding) -> Self {
        let longest = geometry.longest_road();
        let scale = if rounding == Rounding::None && longest > 0.0 {
            10_f64.powi(((LONGEST_SCALED_ARC / longest).log10().floor() as i32).min(100))
        } else {
            1.0
        };
        let symmetric = geometry.is_symmetric();
        let (detours, shortcut) = (Vec::new(), Shortcut::None);
        let mut distances =
            Self { geometry, rounding, scale, longest_road: longest, symmetric, detours, shortcut };
        distances.tabulate();
        distances
    }

    pub(super) fn selection(&self, nodes: &[Node]) -> Self {
        let numbers = numbering(nodes, self.detours.len());
        let detour = |&node: &Node| {
            let (to, length) = self.detours[node]?;
            Some((numbers[to]?, length))
        };
        self.selection_with(nodes, nodes.iter().filter(|_| !self.detours.is_empty()).map(detour).collect())
    }

    /// `detours` is in the selection's numbers.
    pub(super) fn selection_with(&self, nodes: &[Node], detours: Vec<Option<(Node, f64)>>) -> Self {
        let mut selected =
            Self { geometry: self.geometry.reordered(nodes), detours, shortcut: Shortcut::None, ..*self };
        selected.shortcut = selected.find_shortcut(0);
        selected
    }

    /// A table takes quadratic time to fill, so a selection has none until it is asked for.
    pub(super) fn tabulate(&mut self) {
        self.shortcut = self.find_shortcut(MOST_TABULATED_NODES);
    }

    fn detour(&self, from: Node, to: Node) -> Option<f64> {
        self.detours.get(from)?.filter(|&(end, _)| end == to).map(|(_, length)| length)
    }

    fn find_shortcut(&self, most_tabulated: usize) -> Shortcut {
        let size = self.geometry.node_count();
        match &self.geometry {
            Geometry::Coordinates(Metric::Euclidean, coordinates)
                if self.rounding != Rounding::Down
                    && self.detours.is_empty()
                    && coordinates.iter().all(|point| point[2] == 0.0) =>
            {
                let points = coordinates.iter().map(|&[x, y, _]| [x, y]).collect();
                if self.rounding == Rounding::Up {
                    Shortcut::PlaneRoundedUp(points)
                } else {
                    Shortcut::Plane(points)
                }
            }
            _ if size <= most_tabulated => Shortcut::Table(
                size,
                (0..size * size).map(|at| self.scaled_length(at / size, at % size)).collect(),
            ),
            _ => Shortcut::None,
        }
    }

    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// Whether costs come from coordinates, and not from a matrix.
    pub fn has_coordinates(&self) -> bool {
        matches!(self.geometry, Geometry::Coordinates(..))
    }

    pub fn rounding(&self) -> Rounding {
        self.rounding
    }

    /// Cost units per unit of length: 1 unless distances are unrounded.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    pub fn is_symmetric(&self) -> bool {
        self.symmetric
    }

    /// Whether a matrix gives the arc a length that can only mean "no road".
    #[inline]
    pub fn is_roadless(&self, from: Node, to: Node) -> bool {
        matches!(self.geometry, Geometry::Matrix { .. })
            && self.geometry.unrounded(from, to) > self.longest_road
    }

    /// The arc's length in the file's units, rounded by the instance's rule.
    pub fn length(&self, from: Node, to: Node) -> f64 {
        if from == to {
            return 0.0;
        }
        if let Some(length) = self.detour(from, to) {
            return length;
        }
        let unrounded = self.geometry.unrounded(from, to);
        match (self.rounding, &self.geometry) {
            (Rounding::Nearest, _) => (unrounded + 0.5).floor(),
            // TSPLIB puts even two nodes at the same place 1 km apart.
            (Rounding::Up, Geometry::Coordinates(Metric::Geographical, _)) => unrounded.floor() + 1.0,
            (Rounding::Up, _) => unrounded.ceil(),
            (Rounding::Down, _) => unrounded.floor(),
            (Rounding::None, _) => unrounded,
        }
    }

    /// The arc's length in integer cost units.
    #[inline(always)]
    pub fn cost(&self, from: Node, to: Node) -> Cost {
        let straight = |points: &[[f64; 2]]| {
            let (x, y) = (points[from][0] - points[to][0], points[from][1] - points[to][1]);
            (x * x + y * y).sqrt()
        };
        match &self.shortcut {
            Shortcut::Plane(points) => (straight(points) * self.scale + 0.5) as Cost,
            Shortcut::PlaneRoundedUp(points) => {
                // `ceil` is a library call on the oldest x86-64.
                let length = straight(points);
                length as Cost + Cost::from((length as Cost as f64) < length)
            }
            Shortcut::Table(size, costs) => costs[from * size + to],
            Shortcut::None => self.scaled_length(from, to),
        }
    }

    #[inline(never)]
    fn scaled_length(&self, from: Node, to: Node) -> Cost {
        match self.detour(from, to) {
            // It may hold a fraction of a service time, which a length limit must not overlook.
            Some(length) => (length * self.scale).ceil() as Cost,
            None => (self.length(from, to) * self.scale + 0.5).min(DEAREST_ARC) as Cost,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Distances, Geometry, Metric, Rounding};

    fn pair(metric: Metric, rounding: Rounding, a: [f64; 3], b: [f64; 3]) -> Distances {
        Distances::new(Geometry::Coordinates(metric, vec![a, b]), rounding)
    }

    #[test]
    fn each_metric_and_rule_gives_the_hand_computed_length() {
        let cases = [
            (Metric::Euclidean, Rounding::Nearest, [1.0, 1.0, 0.0], 1),
            (Metric::Euclidean, Rounding::Nearest, [1.5, 2.0, 0.0], 3),
            (Metric::Euclidean, Rounding::Up, [1.0, 1.0, 0.0], 2),
            (Metric::Euclidean, Rounding::Up, [3.0, 4.0, 0.0], 5),
            (Metric::Euclidean, Rounding::Down, [2.0, 2.0, 0.0], 2),
            (Metric::Euclidean, Rounding::Nearest, [2.0, 3.0, 6.0], 7),
            (Metric::Manhattan, Rounding::Nearest, [2.0, -3.0, 6.0], 11),
            (Metric::Maximum, Rounding::Nearest, [2.0, -7.0, 6.0], 7),
            (Metric::PseudoEuclidean, Rounding::Up, [30.0, 40.0, 0.0], 16),
            (Metric::Geographical, Rounding::Up, [0.0, 0.0, 0.0], 1),
            (Metric::Geographical, Rounding::Up, [0.3, 0.0, 0.0], 56),
        ];
        for (metric, rounding, point, expected) in cases {
            let distances = pair(metric, rounding, [0.0; 3], point);
            assert_eq!(distances.cost(0, 1), expected, "{metric:?} {rounding:?}");
            assert_eq!(distances.length(1, 0), expected as f64, "{metric:?} {rounding:?}");
        }
    }

    #[test]
    fn a_missing_road_does_not_coarsen_the_others() {
        let entries = vec![0.0, 1.004, 1.0, 1.0, 0.0, 1.0, 1.0, 9_999_999_999.0, 0.0];
        let distances = Distances::new(Geometry::Matrix { size: 3, entries }, Rounding::None);
        assert_eq!(distances.cost(0, 1) as f64 / distances.scale(), 1.004);
        assert!(distances.is_roadless(2, 1) && !distances.is_roadless(0, 1));
    }

    #[test]
    fn great_circles_cross_the_date_line() {
        let distances = pair(Metric::GreatCircle, Rounding::None, [179.5, 0.0, 0.0], [-179.5, 0.0, 0.0]);
        assert!((distances.length(0, 1) - 111.195).abs() < 1e-3);
    }

    #[test]
    fn unrounded_costs_keep_ten_digits_at_any_magnitude() {
        for side in [1e-7, 1.0, 1e9] {
            let distances = pair(Metric::Euclidean, Rounding::None, [0.0; 3], [side, side, 0.0]);
            let recovered = distances.cost(0, 1) as f64 / distances.scale();
            assert!((recovered / (side * 2_f64.sqrt()) - 1.0).abs() < 1e-10);
        }
    }
}
