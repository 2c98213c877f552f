//! REINFORCE with POMO's shared baseline: a rollout is measured against the others of its instance.

use burn::tensor::Tensor;

use super::technique::{Scaling, Technique};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Advantage {
    /// How far the rollout is below its baseline, on the unit square.
    pub length: f64,
    /// The divisor of its instance.
    pub scale: f64,
}

/// How one step enters the loss.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emphasis {
    pub weight: f32,
    /// Added to the chosen node's score, before the softmax is taken again.
    pub shift: f32,
}

impl From<Advantage> for Emphasis {
    fn from(advantage: Advantage) -> Self {
        Self { weight: (advantage.length / advantage.scale) as f32, shift: 0.0 }
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// `lengths` are those of one instance's rollouts, copy after copy.
pub fn advantages(lengths: &[f64], technique: Technique) -> Vec<Advantage> {
    let baseline = mean(lengths);
    let of_copy = |copy: &[f64]| {
        // Sym-NCO adds a second loss, whose baseline is the copy's own.
        let own = (technique.copies > 1).then(|| mean(copy));
        copy.iter().map(|length| baseline - length + own.map_or(0.0, |own| own - length)).collect::<Vec<_>>()
    };
    let gains: Vec<_> = lengths.chunks(lengths.len() / technique.copies).flat_map(of_copy).collect();
    // Rollouts that are all but equal must not be blown up to a full step.
    let floor = 1e-3 * baseline + 1e-9;
    let scale = match technique.scaling {
        Scaling::None => 1.0,
        Scaling::Largest => gains.iter().copied().fold(floor, f64::max),
        Scaling::Deviation => {
            (gains.iter().map(|gain| gain * gain).sum::<f64>() / gains.len() as f64).sqrt() + floor
        }
    };
    gains.into_iter().map(|length| Advantage { length, scale }).collect()
}

/// Minus the sum of each step's weight times the log-probability of its choice.
pub fn loss(mut log_probabilities: Tensor<1>, emphases: &[Emphasis]) -> Tensor<1> {
    let device = log_probabilities.device();
    let column = |value: fn(&Emphasis) -> f32| {
        Tensor::<1>::from_data(emphases.iter().map(value).collect::<Vec<_>>().as_slice(), &device)
    };
    if emphases.iter().any(|emphasis| emphasis.shift != 0.0) {
        // Shifting the chosen score by δ turns its probability p into p e^δ / (1 + p (e^δ - 1)).
        let divisor = log_probabilities.clone().exp() * column(|emphasis| emphasis.shift.exp_m1()) + 1.0;
        log_probabilities = log_probabilities + column(|emphasis| emphasis.shift) - divisor.log();
    }
    -(log_probabilities * column(|emphasis| emphasis.weight)).sum()
}
