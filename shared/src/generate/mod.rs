//! Seeded random instances.

mod lattice;
mod omni;
mod set_x;

use std::f64::consts::PI;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::instance::{Draft, Instance, Load, Point, Problem, Rounding};
use crate::random::{Random, seeded};
use crate::refusal::Refusal;
use crate::spatial::bounds;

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
    /// As `X`, with five times the capacity: routes of 15 to 125 stops.
    Long,
    /// Omni-VRP's: one correlated Gaussian, and demands from 1 to 9.
    Gaussian,
    /// Omni-VRP's: three, five or seven Gaussians, and demands from 1 to 9.
    Mixture,
    /// Lines and blocks on a regular grid, like a board's drill holes, with the demands of set X.
    Lattice,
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
            Distribution::X => ("x", set_x::points(nodes, random)),
            Distribution::Long => ("long", set_x::points(nodes, random)),
            Distribution::Gaussian => {
                ("gaussian", self.with_depot(omni::gaussian(self.stops, random), random))
            }
            Distribution::Mixture => ("mixture", self.with_depot(omni::mixture(self.stops, random), random)),
            Distribution::Lattice => ("lattice", lattice::points(nodes, random)),
        };
        let draft =
            Draft::in_plane(format!("{style}-n{}-s{}", self.stops, self.seed), &points, Rounding::Nearest);
        if self.problem == Problem::Tsp || nodes < 2 {
            return draft.validate();
        }
        let (mut demands, capacity) = match self.distribution {
            Distribution::Uniform => (one_to_nine(nodes, random), uniform_capacity(self.stops)),
            Distribution::Clustered => (one_to_nine(nodes, random), clustered_capacity(self.stops)),
            Distribution::X => set_x::demands(&points, set_x::middle(nodes), random),
            Distribution::Long => {
                let (demands, capacity) = set_x::demands(&points, set_x::middle(nodes), random);
                (demands, 5 * capacity)
            }
            Distribution::Gaussian | Distribution::Mixture => {
                (one_to_nine(nodes, random), omni::capacity(self.stops))
            }
            Distribution::Lattice => {
                set_x::demands(&points, bounds(&points).map(|(least, most)| least.midpoint(most)), random)
            }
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

    /// Puts a CVRP's depot anywhere in the square.
    fn with_depot(&self, stops: Vec<Point>, random: &mut Random) -> Vec<Point> {
        let depot = (self.problem == Problem::Cvrp).then(|| in_square(SQUARE_SIDE, random));
        depot.into_iter().chain(stops).collect()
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

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::{Distribution, SQUARE_SIDE, Sample, bounds};
    use crate::instance::Problem;

    const PLAIN: [Distribution; 3] = [Distribution::Uniform, Distribution::Clustered, Distribution::X];
    const SHAPED: [Distribution; 3] = [Distribution::Gaussian, Distribution::Mixture, Distribution::Lattice];

    fn sample(distribution: Distribution, stops: usize, seed: u64) -> Sample {
        Sample { problem: Problem::Cvrp, distribution, stops, capacity: None, seed }
    }

    #[test]
    fn the_seed_alone_decides_the_instance() {
        for distribution in PLAIN.into_iter().chain(SHAPED) {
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
            (Distribution::Gaussian, 100, 50),
            (Distribution::Mixture, 151, 61),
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

    #[test]
    fn shapes_of_any_size_stay_in_the_square() {
        for (distribution, problem) in
            SHAPED.into_iter().flat_map(|shape| [(shape, Problem::Cvrp), (shape, Problem::Tsp)])
        {
            for (stops, seed) in (0..40).chain([3000]).flat_map(|stops| (0..8).map(move |seed| (stops, seed)))
            {
                let generated = Sample { problem, ..sample(distribution, stops, seed) }.generate();
                if stops + usize::from(problem == Problem::Cvrp) < 2 {
                    assert!(generated.is_err());
                    continue;
                }
                let instance = generated.unwrap();
                assert_eq!(instance.stops().len(), stops);
                let is_inside = |value: &f64| (0.0..=SQUARE_SIDE).contains(value) && value.fract() == 0.0;
                assert!(instance.points().as_flattened().iter().all(is_inside));
            }
        }
    }

    #[test]
    fn a_mixture_fills_both_axes_and_a_gaussian_is_centred() {
        let bounds_of =
            |distribution| bounds(&sample(distribution, 200, 4).generate().unwrap().points()[1..]);
        assert_eq!(bounds_of(Distribution::Mixture), [(0.0, SQUARE_SIDE); 2]);
        let gaussian = bounds_of(Distribution::Gaussian);
        assert!(gaussian.contains(&(0.0, SQUARE_SIDE)));
        assert!(gaussian.iter().all(|(least, most)| (least + most - SQUARE_SIDE).abs() <= 1.0));
    }

    #[test]
    fn a_lattices_stops_share_lines_but_never_a_cell() {
        for seed in 0..30 {
            let instance = sample(Distribution::Lattice, 500, seed).generate().unwrap();
            let cells: HashSet<_> =
                instance.points().iter().map(|point| point.map(|value| value as u64)).collect();
            let lines = |axis: usize| cells.iter().map(|cell| cell[axis]).collect::<HashSet<_>>().len();
            assert_eq!(cells.len(), 501);
            assert!(lines(0) * lines(1) < 10 * cells.len());
        }
    }
}
