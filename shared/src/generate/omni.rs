//! The distributions that Omni-VRP (Zhou et al., 2023) trains on.

use std::f64::consts::TAU;

use rand::RngExt;

use super::{SQUARE_SIDE, bounds};
use crate::instance::{Load, Point};
use crate::random::{Random, below, exponential};

pub fn capacity(stops: usize) -> Load {
    30 + stops.div_ceil(5) as Load
}

pub fn gaussian(stops: usize, random: &mut Random) -> Vec<Point> {
    let correlation = random.random::<f64>();
    let correlated = |[x, y]: Point| [x, correlation * x + (1.0 - correlation * correlation).sqrt() * y];
    let points: Vec<_> = (0..stops).map(|_| correlated(standard_normal(random))).collect();
    let [width, height] = spans(&points);
    centred_in_square(&points, [width.max(height); 2])
}

pub fn mixture(stops: usize, random: &mut Random) -> Vec<Point> {
    let (modes, spread) = ([3, 5, 7][below(random, 3)], [10.0, 30.0, 50.0][below(random, 3)]);
    let centres: Vec<Point> = (0..modes).map(|_| [0; 2].map(|_| random.random::<f64>() * spread)).collect();
    let near_a_centre = |_| {
        let (centre, offset) = (centres[below(random, modes)], standard_normal(random));
        [centre[0] + offset[0], centre[1] + offset[1]]
    };
    let points: Vec<_> = (0..stops).map(near_a_centre).collect();
    centred_in_square(&points, spans(&points))
}

/// Box and Muller's transform.
fn standard_normal(random: &mut Random) -> Point {
    let radius = (2.0 * exponential(random)).sqrt();
    let (sine, cosine) = (random.random::<f64>() * TAU).sin_cos();
    [radius * cosine, radius * sine]
}

fn spans(points: &[Point]) -> [f64; 2] {
    bounds(points).map(|(least, most)| most - least)
}

/// Stretches each axis so that its span becomes the square's side.
fn centred_in_square(points: &[Point], spans: [f64; 2]) -> Vec<Point> {
    let middle = bounds(points).map(|(least, most)| least.midpoint(most));
    let place = |point: &Point, axis: usize| {
        // A lone point has no span.
        let offset = if spans[axis] > 0.0 { (point[axis] - middle[axis]) / spans[axis] } else { 0.0 };
        ((0.5 + offset).clamp(0.0, 1.0) * SQUARE_SIDE).round()
    };
    points.iter().map(|point| [place(point, 0), place(point, 1)]).collect()
}
