//! The length of an arc, under the instance's metric and rounding rule.

use serde::{Deserialize, Serialize};

use super::shortest_paths::shortest_paths;
use super::{Cost, Node, numbering};

const EARTH_RADIUS_KM: f64 = 6371.0088;
const TSPLIB_EARTH_RADIUS_KM: f64 = 6378.388;
/// Trigonometry is slow, so up to this many nodes its results are kept in a table.
const MOST_TABULATED_NODES: usize = 1500;
/// Unrounded arcs are scaled to at most this many cost units: fine enough to hide the rounding,
/// and coarse enough that no plan's sum overflows.
const LONGEST_SCALED_ARC: f64 = 1e12;
/// Only a missing road costs this much, and a matrix's plan cannot overflow with it.
const DEAREST_ARC: f64 = 1e14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Euclidean,
    Manhattan,
    Maximum,
    /// TSPLIB's ATT.
    PseudoEuclidean,
    /// TSPLIB's GEO: latitude then longitude, written as degrees and minutes.
    Geographical,
    /// Kilometres between points given as longitude then latitude, in degrees.
    GreatCircle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rounding {
    Nearest,
    Up,
    Down,
    None,
}

/// Where arc lengths come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    Coordinates(Metric, Vec<[f64; 3]>),
    /// Row-major: entry `from * size + to`.
    Matrix {
        size: usize,
        entries: Vec<f64>,
    },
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

impl Metric {
    pub fn is_spherical(self) -> bool {
        matches!(self, Self::Geographical | Self::GreatCircle)
    }

    /// Longitude and latitude in radians, for the spherical metrics.
    pub fn angles(self, [first, second, _]: [f64; 3]) -> [f64; 2] {
        // TSPLIB's published costs depend on its short pi.
        #[expect(clippy::approx_constant)]
        let from_minutes = |value: f64| 3.141_592 * (value.trunc() + value.fract() * 5.0 / 3.0) / 180.0;
        match self {
            Self::Geographical => [from_minutes(second), from_minutes(first)],
            _ => [first.to_radians(), second.to_radians()],
        }
    }

    /// A point in space whose nearest points are the metric's. On the globe it is on a sphere of
    /// radius 1, because chords rank as great circles do.
    pub fn in_space(self, point: [f64; 3]) -> [f64; 3] {
        if !self.is_spherical() {
            return point;
        }
        let [longitude, latitude] = self.angles(point);
        [latitude.cos() * longitude.cos(), latitude.cos() * longitude.sin(), latitude.sin()]
    }

    /// The length of a unit of `in_space`.
    pub fn unit(self) -> f64 {
        match self {
            Self::Euclidean | Self::Manhattan | Self::Maximum => 1.0,
            Self::PseudoEuclidean => 0.1_f64.sqrt(),
            Self::Geographical => TSPLIB_EARTH_RADIUS_KM,
            Self::GreatCircle => EARTH_RADIUS_KM,
        }
    }

    fn between(self, a: [f64; 3], b: [f64; 3]) -> f64 {
        let [x, y, z] = [0, 1, 2].map(|axis| (a[axis] - b[axis]).abs());
        match self {
            Self::Euclidean => (x * x + y * y + z * z).sqrt(),
            Self::Manhattan => x + y + z,
            Self::Maximum => x.max(y).max(z),
            Self::PseudoEuclidean => ((x * x + y * y) / 10.0).sqrt(),
            Self::Geographical => TSPLIB_EARTH_RADIUS_KM * central_angle(self.angles(a), self.angles(b)),
            Self::GreatCircle => EARTH_RADIUS_KM * central_angle(self.angles(a), self.angles(b)),
        }
    }
}

/// The haversine formula, which stays accurate for stops metres apart.
fn central_angle(a: [f64; 2], b: [f64; 2]) -> f64 {
    let haversine = |angle: f64| (angle.abs() / 2.0).sin().powi(2);
    let inner = haversine(a[1] - b[1]) + a[1].cos() * b[1].cos() * haversine(a[0] - b[0]);
    2.0 * inner.clamp(0.0, 1.0).sqrt().asin()
}

impl Geometry {
    pub fn node_count(&self) -> usize {
        match self {
            Self::Coordinates(_, coordinates) => coordinates.len(),
            Self::Matrix { size, .. } => *size,
        }
    }

    pub fn unrounded(&self, from: Node, to: Node) -> f64 {
        match self {
            Self::Coordinates(metric, coordinates) => metric.between(coordinates[from], coordinates[to]),
            Self::Matrix { size, entries } => entries[from * size + to],
        }
    }

    /// The geometry in which node `i` is this one's node `order[i]`.
    pub(super) fn reordered(&self, order: &[Node]) -> Self {
        match self {
            Self::Coordinates(metric, coordinates) => {
                Self::Coordinates(*metric, order.iter().map(|&node| coordinates[node]).collect())
            }
            Self::Matrix { .. } => Self::Matrix {
                size: order.len(),
                entries: order
                    .iter()
                    .flat_map(|&from| order.iter().map(move |&to| self.unrounded(from, to)))
                    .collect(),
            },
        }
    }

    /// A length that no real road exceeds. In a matrix it is a few times any trip by way of the
    /// first node: a longer entry stands for "no road", and must not set the scale of the others.
    fn longest_road(&self) -> f64 {
        let size = self.node_count();
        let longest = |lengths: &[f64]| lengths.iter().copied().fold(0.0, f64::max);
        match self {
            Self::Coordinates(..) => 2.0 * (0..size).map(|node| self.unrounded(0, node)).fold(0.0, f64::max),
            Self::Matrix { entries, .. } => {
                let out = shortest_paths(size, 0, |from, to| self.unrounded(from, to));
                let back = shortest_paths(size, 0, |from, to| self.unrounded(to, from));
                let bound = 4.0 * (longest(&out) + longest(&back));
                if bound > 0.0 { longest(entries).min(bound) } else { longest(entries) }
            }
        }
    }

    fn is_symmetric(&self) -> bool {
        let Self::Matrix { size, entries } = self else { return true };
        (0..*size).all(|a| (0..a).all(|b| entries[a * size + b] == entries[b * size + a]))
    }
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
        distances.shortcut = distances.find_shortcut();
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
        selected.shortcut = selected.find_shortcut();
        selected
    }

    fn detour(&self, from: Node, to: Node) -> Option<f64> {
        self.detours.get(from)?.filter(|&(end, _)| end == to).map(|(_, length)| length)
    }

    fn find_shortcut(&self) -> Shortcut {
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
            _ if size <= MOST_TABULATED_NODES => Shortcut::Table(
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
