//! What every rollout of one instance shares.

use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

use shared::instance::{DEPOT, Geometry, Instance, Load, Metric, Node};
use shared::spatial::{KdTree, Neighbours};

const NEIGHBOURS: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vector(pub f32, pub f32);

pub struct Terrain {
    pub instance: Arc<Instance>,
    pub(super) tree: KdTree<2>,
    /// With the depot at the origin, and the farthest stop at distance 1.
    points: Vec<Vector>,
    pub(super) neighbours: Neighbours,
    pub(super) farthest_first: Vec<Node>,
    /// The mean distance from a stop to its few nearest.
    pub(super) spacing: f32,
    pub(super) mean_demand: f32,
    pub(super) least_demand: Load,
}

impl Terrain {
    pub fn new(instance: Arc<Instance>) -> Self {
        let [depot_x, depot_y] = instance.points()[DEPOT];
        let offsets = || instance.points().iter().map(|[x, y]| [x - depot_x, y - depot_y]);
        let radius = offsets().map(|[x, y]| x.hypot(y)).fold(f64::MIN_POSITIVE, f64::max);
        let points: Vec<_> =
            offsets().map(|[x, y]| Vector((x / radius) as f32, (y / radius) as f32)).collect();

        let nodes: Vec<_> = (0..instance.node_count()).collect();
        let stops = &nodes[instance.stops()];
        let plane = Geometry::Coordinates(
            Metric::Euclidean,
            points.iter().map(|point| [point.0.into(), point.1.into(), 0.0]).collect(),
        );
        let neighbours = Neighbours::between(&plane, &nodes, stops, NEIGHBOURS);
        let reach = |&stop: &Node| {
            neighbours
                .of(stop)
                .iter()
                .take(3)
                .map(|&near| (points[near as Node] - points[stop]).norm())
                .sum::<f32>()
        };
        let mut farthest_first = stops.to_vec();
        farthest_first.sort_by(|&a, &b| points[b].norm().total_cmp(&points[a].norm()));
        let demands = || stops.iter().map(|&stop| instance.demand(stop));
        Self {
            tree: KdTree::new(points.iter().map(|point| point.widened())),
            spacing: (stops.iter().map(reach).sum::<f32>() / (3 * stops.len()) as f32).max(1e-6),
            mean_demand: demands().sum::<Load>().max(1) as f32 / stops.len() as f32,
            least_demand: demands().min().unwrap_or(0),
            points,
            neighbours,
            farthest_first,
            instance,
        }
    }

    #[inline]
    pub(super) fn point(&self, node: Node) -> Vector {
        self.points[node]
    }
}

impl Vector {
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.0 * other.0 + self.1 * other.1
    }

    #[inline]
    pub fn cross(self, other: Self) -> f32 {
        self.0 * other.1 - self.1 * other.0
    }

    #[inline]
    pub fn norm(self) -> f32 {
        self.dot(self).sqrt()
    }

    /// Zero for the zero vector.
    #[inline]
    pub fn unit(self) -> Self {
        self * (1.0 / self.norm().max(1e-12))
    }

    pub fn widened(self) -> [f64; 2] {
        [self.0.into(), self.1.into()]
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Vector {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}
