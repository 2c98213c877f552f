//! Seeded random instances.

use std::f64::consts::PI;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::instance::{Draft, Instance, Load, Point, Problem, Rounding};
use crate::random::{Random, below, seeded};
use crate::refusal::Refusal;

/// The papers use the unit square. Integer coordinates this large lose nothing to rounding, and
/// let every solver read the files.
const SQUARE_SIDE: f64 = 1e6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Distribution {
    /// The EPR paper's: uniform points, and demands from 1 to 9.
    Uniform,
    /// The L2Seg paper's: rows of five close stops, and demands from 1 to 9.
    Clustered,
    /// The style of set X (Uchoa et al., 2017): depot, clusters, demands and route length all vary.
    X,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    pub problem: Problem,
    pub distribution: Distribution,
    /// The customers of a CVRP, or the nodes of a TSP.
    pub stops: usize,
    /// The distribution's own if `None`.
    pub capacity: Option<Load>,
    pub seed: u64,
}

impl Sample {
    pub fn generate(&self) -> Result<Instance, Refusal> {
        if self.stops >= crate::instance::MOST_NODES {
            return Err(crate::instance::too_many_nodes(crate::instance::MOST_NODES));
        }
        if self.problem == Problem::Tsp && self.capacity.is_some() {
            return Err(Refusal::new("a tour has no capacity", "Leave the capacity out"));
        }
        let random = &mut seeded(self.seed, 0);
        let nodes = self.stops + usize::from(self.problem == Problem::Cvrp);
        let (style, points) = match self.distribution {
            Distribution::Uniform => {
                ("uniform", (0..nodes).map(|_| in_square(SQUARE_SIDE, random)).collect())
            }
            Distribution::Clustered => ("clustered", rows_of_five(nodes, random)),
            Distribution::X => ("x", x_points(nodes, random)),
        };
        let draft =
            Draft::in_plane(format!("{style}-n{}-s{}", self.stops, self.seed), &points, Rounding::Nearest);
        if self.problem == Problem::Tsp || nodes < 2 {
            return draft.validate();
        }
        let (mut demands, capacity) = match self.distribution {
            Distribution::Uniform => (one_to_nine(nodes, random), uniform_capacity(self.stops)),
            Distribution::Clustered => (one_to_nine(nodes, random), clustered_capacity(self.stops)),
            Distribution::X => x_demands(&points, random),
        };
        demands[0] = 0;
        let largest = demands.iter().copied().max().unwrap_or(0);
        if self.capacity.is_some_and(|capacity| capacity < largest) {
            return Err(Refusal::new(
                format!("the largest demand drawn is {largest}"),
                "Give at least that capacity",
            ));
        }
        draft.with_demands(&demands, self.capacity.unwrap_or(capacity)).validate()
    }
}

fn in_square(side: f64, random: &mut Random) -> Point {
    [0; 2].map(|_| (random.random::<f64>() * side).round())
}

fn one_to_nine(nodes: usize, random: &mut Random) -> Vec<Load> {
    (0..nodes).map(|_| random.random_range(1..=9)).collect()
}

fn uniform_capacity(stops: usize) -> Load {
    match stops {
        ..=20 => 30,
        21..=50 => 40,
        _ => 50,
    }
}

/// The paper has 500, 1,000 and 1,500 at 2,000, 3,000 and 5,000 customers.
fn clustered_capacity(stops: usize) -> Load {
    match stops {
        ..=2000 => (stops as Load / 4).max(50),
        2001..=3000 => 1000,
        _ => 1500,
    }
}

fn rows_of_five(nodes: usize, random: &mut Random) -> Vec<Point> {
    const SPACING: f64 = 0.01 * SQUARE_SIDE;
    let mut points = vec![in_square(SQUARE_SIDE, random)];
    while points.len() < nodes {
        let [x, y] = in_square(SQUARE_SIDE, random);
        let (sine, cosine) = (random.random::<f64>() * PI).sin_cos();
        let row =
            [0.0, -1.0, 1.0, -2.0, 2.0].map(|step| [x + step * SPACING * cosine, y + step * SPACING * sine]);
        points.extend(row.map(|point| point.map(f64::round)));
    }
    points.truncate(nodes);
    points
}

/// The grid grows past 1,000 nodes, to keep the density of the largest instances of set X.
fn x_side(nodes: usize) -> f64 {
    (1000.0 * (nodes as f64 / 1000.0).sqrt()).max(1000.0).round()
}

fn x_points(nodes: usize, random: &mut Random) -> Vec<Point> {
    let side = x_side(nodes);
    let decay = 0.04 * side;
    let depot = [[(side / 2.0).round(); 2], [0.0; 2], in_square(side, random)][below(random, 3)];
    let scattered = [nodes, nodes / 2, 0][below(random, 3)];
    let centres: Vec<_> = (0..3 + below(random, 6)).map(|_| in_square(side, random)).collect();
    let mut points = vec![depot];
    while points.len() < nodes {
        let point = in_square(side, random);
        let pull =
            centres.iter().map(|centre| (-(point[0] - centre[0]).hypot(point[1] - centre[1]) / decay).exp());
        if points.len() < scattered || random.random::<f64>() < pull.sum() {
            points.push(point);
        }
    }
    points
}

fn x_demands(points: &[Point], random: &mut Random) -> (Vec<Load>, Load) {
    let middle = x_side(points.len()) / 2.0;
    let kind = below(random, 7);
    let small_share = random.random_range(0.7..0.95);
    let demand = |&[x, y]: &Point| {
        let range = match kind {
            0 => 1..=1,
            1 => 1..=10,
            2 => 5..=10,
            3 => 1..=100,
            4 => 50..=100,
            5 if (x < middle) == (y < middle) => 51..=100,
            5 => 1..=50,
            _ if random.random_bool(small_share) => 1..=10,
            _ => 50..=100,
        };
        random.random_range(range)
    };
    let demands: Vec<Load> = points.iter().map(demand).collect();
    let mean = demands.iter().sum::<Load>() as f64 / demands.len() as f64;
    let capacity = (triangular(3.0, 6.0, 25.0, random) * mean).ceil() as Load;
    let largest = demands.iter().copied().max().unwrap_or(1);
    (demands, capacity.max(largest))
}

fn triangular(least: f64, mode: f64, most: f64, random: &mut Random) -> f64 {
    let (span, draw) = (most - least, random.random::<f64>());
    if draw * span < mode - least {
        least + (draw * span * (mode - least)).sqrt()
    } else {
        most - ((1.0 - draw) * span * (most - mode)).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::{Distribution, Sample};
    use crate::instance::Problem;

    fn sample(distribution: Distribution, stops: usize, seed: u64) -> Sample {
        Sample { problem: Problem::Cvrp, distribution, stops, capacity: None, seed }
    }

    #[test]
    fn the_seed_alone_decides_the_instance() {
        for distribution in [Distribution::Uniform, Distribution::Clustered, Distribution::X] {
            let [a, b, c] = [1, 1, 2].map(|seed| sample(distribution, 41, seed).generate().unwrap());
            assert_eq!(a.stops().len(), 41);
            assert_eq!(a.points(), b.points());
            assert_ne!(a.points(), c.points());
        }
    }

    #[test]
    fn the_papers_instances_have_the_papers_loads() {
        for (distribution, stops, capacity) in [
            (Distribution::Uniform, 100, 50),
            (Distribution::Clustered, 2000, 500),
            (Distribution::Clustered, 5000, 1500),
        ] {
            let instance = sample(distribution, stops, 3).generate().unwrap();
            let demands = || instance.stops().map(|stop| instance.demand(stop));
            assert_eq!(
                (instance.limits().capacity, demands().min(), demands().max()),
                (capacity, Some(1), Some(9))
            );
        }
    }

    #[test]
    fn clustered_stops_stand_in_rows() {
        let instance = sample(Distribution::Clustered, 10, 5).generate().unwrap();
        assert!((instance.cost(1, 2) - 10_000).abs() <= 1 && (instance.cost(4, 5) - 40_000).abs() <= 2);
    }
}
