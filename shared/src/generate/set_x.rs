//! The style of set X (Uchoa et al., 2017).

use rand::RngExt;

use super::in_square;
use crate::instance::{Load, Point};
use crate::random::{Random, below};

/// The grid grows past 1,000 nodes, to keep the density of the largest instances of set X.
fn side_for(nodes: usize) -> f64 {
    (1000.0 * (nodes as f64 / 1000.0).sqrt()).max(1000.0).round()
}

pub fn middle(nodes: usize) -> Point {
    [side_for(nodes) / 2.0; 2]
}

pub fn points(nodes: usize, random: &mut Random) -> Vec<Point> {
    let side = side_for(nodes);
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

/// The demands and the capacity. One kind of demand depends on the quadrant about `middle`.
pub fn demands(points: &[Point], middle: Point, random: &mut Random) -> (Vec<Load>, Load) {
    let kind = below(random, 7);
    let small_share = random.random_range(0.7..0.95);
    let demand = |&[x, y]: &Point| {
        let range = match kind {
            0 => 1..=1,
            1 => 1..=10,
            2 => 5..=10,
            3 => 1..=100,
            4 => 50..=100,
            5 if (x < middle[0]) == (y < middle[1]) => 51..=100,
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
