//! What every backbone gives the trainer: sampled plans, and the log-probability of each choice.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use burn::tensor::Tensor;
use rand::RngExt;
use shared::instance::{Cost, Instance, Node, Point};
use shared::plan::Plan;
use shared::random::Random;
use shared::spatial::bounds;

/// An instance as the network is shown it: scaled into the unit square, and moved about its centre.
#[derive(Clone, Debug)]
pub struct View {
    pub instance: Arc<Instance>,
    angle: f64,
    is_mirrored: bool,
}

impl View {
    pub const SYMMETRIES: usize = 8;

    /// One of the square's symmetries. Number 0 changes nothing.
    pub fn symmetry(instance: Arc<Instance>, number: usize) -> Self {
        Self { instance, angle: FRAC_PI_2 * (number / 2) as f64, is_mirrored: number % 2 == 1 }
    }

    pub fn turned_at_random(instance: Arc<Instance>, random: &mut Random) -> Self {
        Self { instance, angle: TAU * random.random::<f64>(), is_mirrored: random.random() }
    }

    /// The cost of a side of the unit square, which is the papers' unit of length.
    pub fn unit_cost(&self) -> f64 {
        self.frame().1 * self.instance.distances().scale()
    }

    pub(super) fn points(&self) -> Vec<[f32; 2]> {
        let ((corner, side), (sine, cosine)) = (self.frame(), self.angle.sin_cos());
        let place = |point: &Point| {
            let [x, y] = [0, 1].map(|axis| (point[axis] - corner[axis]) / side - 0.5);
            let [x, y] = if self.is_mirrored { [y, x] } else { [x, y] };
            [cosine * x - sine * y, sine * x + cosine * y].map(|value| (value + 0.5) as f32)
        };
        self.instance.points().iter().map(place).collect()
    }

    /// The lowest corner and the side of a square that holds every node.
    fn frame(&self) -> (Point, f64) {
        let [x, y] = bounds(self.instance.points());
        let (corner, side) = ([x.0, y.0], (x.1 - x.0).max(y.1 - y.0));
        (corner, if side > 0.0 { side } else { 1.0 })
    }
}

pub struct Attempt {
    pub plan: Plan,
    pub cost: Cost,
}

/// One choice of one attempt.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub attempt: usize,
    pub from: Option<Node>,
    pub to: Node,
}

pub struct Exploration {
    /// Those of the first view, then those of the next.
    pub attempts: Vec<Attempt>,
    /// Forced choices may be missing.
    pub steps: Vec<Step>,
    /// One for each step, with gradients. `None` if there is no step.
    pub log_probabilities: Option<Tensor<1>>,
    /// A term that the backbone adds to the loss.
    pub own_loss: Option<Tensor<1>>,
}
