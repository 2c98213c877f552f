//! Sampling for training: rollouts without gradients, and then one pass that scores all their steps.

use burn::module::Module;
use burn::tensor::{Tensor, s};
use rand::seq::IteratorRandom;
use shared::random::Random;

use super::Network;
use super::walk::{Situation, attempt, sample};
use crate::device::DeviceError;
use crate::layers::exponentials;
use crate::policy::{Exploration, Step, View};

/// Sym-NCO's α.
const INVARIANCE_WEIGHT: f32 = 0.1;

pub async fn explore(
    network: &Network,
    views: &[View],
    copies: usize,
    rollouts: usize,
    random: &mut Random,
) -> Result<Exploration, DeviceError> {
    let mut starts = Vec::new();
    for view in views {
        starts.extend(view.instance.stops().sample(random, rollouts).into_iter().cycle().take(rollouts));
    }
    let mut walk = network.begin(views, &starts);
    let encoding = network.encode(&walk.scene);
    let sampler = network.valid();
    let plain_encoding = sampler.prepare(encoding.nodes.clone().without_autodiff());
    let mut situations = Vec::new();
    while !walk.is_done().await? {
        let situation = walk.situation();
        walk.advance(sample(sampler.scores(&plain_encoding, &situation), random));
        situations.push(situation);
    }

    let sequences = walk.sequences().await?;
    let mut steps = Vec::new();
    for first in (0..sequences.len()).step_by(rollouts) {
        for at in 0..situations.len() {
            steps.extend((first..first + rollouts).map(|attempt| Step {
                attempt,
                from: Some(sequences[attempt][at]),
                to: sequences[attempt][at + 1],
            }));
        }
    }
    let log_probabilities = (!steps.is_empty()).then(|| {
        let scores = network.scores(&encoding, &Situation::join(situations)).flatten::<2>(0, 1);
        let (weights, highest) = exponentials(scores.clone());
        (scores.gather(1, walk.free_choices().flatten(0, 1)) - highest - weights.sum_dim(1).log())
            .flatten(0, 1)
    });
    let projection = network.projection.as_ref().filter(|_| copies > 1);
    Ok(Exploration {
        attempts: (0..)
            .zip(&sequences)
            .map(|(at, nodes)| attempt(&views[at / rollouts].instance, nodes))
            .collect(),
        steps,
        log_probabilities,
        own_loss: projection.map(|projection| invariance_loss(projection.forward(encoding.nodes), copies)),
    })
}

/// Minus the mean cosine between a node's projection in the first copy and in each other one.
fn invariance_loss(projected: Tensor<3>, copies: usize) -> Tensor<1> {
    let [views, nodes, width] = projected.dims();
    let lengths = ((projected.clone() * projected.clone()).sum_dim(2) + 1e-8).sqrt();
    let directions = (projected / lengths).reshape([views / copies, copies, nodes, width]);
    let cosines = (directions.clone().slice(s![.., ..1]) * directions.slice(s![.., 1..])).sum_dim(3);
    cosines.mean() * -INVARIANCE_WEIGHT
}
