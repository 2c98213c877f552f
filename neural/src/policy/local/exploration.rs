//! Sampling for training: rollouts without gradients, and then one pass that scores their open choices.

use std::sync::Arc;

use burn::module::Module;
use shared::random::{Random, by_softmax};

use super::Network;
use super::features::Observations;
use super::rollout::Rollout;
use super::stepping::{Scored, step_all};
use super::terrain::Terrain;
use crate::device::DeviceError;
use crate::policy::{Attempt, Exploration, Step, View};

/// A choice this sure has almost no gradient, so it is not scored again.
const SURE: f32 = 0.97;

/// The network is blind to a view's angle, and half of the rollouts see its mirror image anyway.
pub async fn explore(
    network: &Network,
    views: &[View],
    count: usize,
    random: &mut Random,
) -> Result<Exploration, DeviceError> {
    let mut rollouts = Vec::new();
    for view in views {
        let terrain = Arc::new(Terrain::new(view.instance.clone()));
        rollouts.extend((0..count).map(|index| Rollout::new(terrain.clone(), index % 2 == 1)));
    }
    let (mut observations, mut chosen, mut steps) = (Observations::default(), Vec::new(), Vec::new());
    let mut pick = |step: &Scored<'_>| {
        let slot = by_softmax(step.scores, 1.0, random);
        let odds: f32 = step.scores.iter().map(|score| (score - step.scores[slot]).exp()).sum();
        // Scores that are not numbers must reach the loss, which is where they are noticed.
        if let Some((seen, row)) = step.seen.filter(|_| odds.is_nan() || odds.recip() < SURE) {
            observations.push_from(seen, row);
            chosen.push(slot);
            steps.push(Step { attempt: step.rollout, from: step.from, to: step.nodes[slot] });
        }
        slot
    };
    let sampler = network.valid();
    while !rollouts.iter().all(Rollout::is_done) {
        step_all(&sampler, &mut rollouts, &mut pick).await?;
    }
    Ok(Exploration {
        attempts: rollouts
            .iter()
            .map(|rollout| Attempt { plan: rollout.plan(), cost: rollout.cost() })
            .collect(),
        log_probabilities: (!steps.is_empty()).then(|| network.log_probabilities(&observations, &chosen)),
        steps,
        own_loss: None,
    })
}
