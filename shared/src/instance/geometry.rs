//! Where arc lengths come from: coordinates under a metric, or a matrix.

use super::Node;
use super::shortest_paths::shortest_paths;

const EARTH_RADIUS_KM: f64 = 6371.0088;
const TSPLIB_EARTH_RADIUS_KM: f64 = 6378.388;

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

#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    Coordinates(Metric, Vec<[f64; 3]>),
    /// Row-major: entry `from * size + to`.
    Matrix {
        size: usize,
        entries: Vec<f64>,
    },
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
    pub(super) fn longest_road(&self) -> f64 {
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

    pub(super) fn is_symmetric(&self) -> bool {
        let Self::Matrix { size, entries } = self else { return true };
        (0..*size).all(|a| (0..a).all(|b| entries[a * size + b] == entries[b * size + a]))
    }
}
