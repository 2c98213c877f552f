//! The choices that one training step learns from.

use std::sync::Arc;

use anyhow::Result;
use neural::policy::{Network, Observations, Rollout, Scored, Slots, Terrain, choices_of, sample, step_all};
use rand::RngExt;
use shared::random::{Random, below};

use super::elites::Elite;
use super::recipe::{Recipe, Reinforcement};

/// Few enough that a batch spans many instances.
const CHOICES_PER_ELITE: f64 = 12.0;
/// A choice this sure has almost no gradient, so it is not scored again.
const SURE: f32 = 0.97;

#[derive(Default)]
pub struct Batch {
    pub observations: Observations,
    pub weighted_slots: Vec<(usize, f32)>,
}

impl Batch {
    /// Random steps of random elites. A step whose choice is in no slot teaches nothing, and is left out.
    pub fn imitating(elites: &[Elite], size: usize, random: &mut Random) -> Self {
        let (mut batch, mut slots) = (Self::default(), Slots::default());
        while batch.observations.len() < size {
            let Elite { terrain, plan } = &elites[below(random, elites.len())];
            let mut rollout = Rollout::new(terrain.clone(), random.random());
            let choices = choices_of(terrain, plan.plan(), random);
            let share = CHOICES_PER_ELITE / choices.len() as f64;
            for choice in choices {
                if rollout.is_done() || batch.observations.len() == size {
                    break;
                }
                if random.random::<f64>() < share {
                    slots.fill(&rollout);
                    if let Some(slot) = slots
                        .nodes()
                        .iter()
                        .position(|&node| node == choice)
                        .filter(|_| slots.nodes().len() > 1)
                    {
                        batch.observations.push(&rollout, &slots);
                        batch.weighted_slots.push((slot, 1.0 / size as f32));
                    }
                }
                rollout.advance(choice, |_| ());
            }
        }
        batch
    }

    /// REINFORCE with POMO's shared baseline: a rollout is measured against the others of its instance.
    pub fn reinforcing(
        network: &Network,
        recipe: &Recipe,
        phase: Reinforcement,
        random: &mut Random,
    ) -> Result<Self> {
        let mut rollouts = Vec::new();
        for _ in 0..phase.instances {
            let terrain = Arc::new(Terrain::new(Arc::new(recipe.draw_instance(phase.stops, random)?)));
            rollouts.extend((0..phase.rollouts).map(|index| Rollout::new(terrain.clone(), index % 2 == 1)));
        }
        let (mut observations, mut taken) = (Observations::default(), Vec::new());
        roll_out(network, &mut rollouts, |step| {
            let slot = sample(step.scores, 1.0, random);
            let odds: f32 = step.scores.iter().map(|score| (score - step.scores[slot]).exp()).sum();
            if odds.recip() < SURE {
                observations.push_from(step.observations, step.row);
                taken.push((slot, step.rollout));
            }
            slot
        })?;
        let advantages: Vec<_> = rollouts.chunks(phase.rollouts).flat_map(advantages).collect();
        let weighted_slots = taken
            .into_iter()
            .map(|(slot, rollout)| (slot, advantages[rollout] / rollouts.len() as f32))
            .collect();
        Ok(Self { observations, weighted_slots })
    }
}

/// How far each cost is below the group's mean, in standard deviations.
fn advantages(group: &[Rollout]) -> impl Iterator<Item = f32> {
    let costs = group.iter().map(|rollout| rollout.cost() as f64);
    let mean = costs.clone().sum::<f64>() / group.len() as f64;
    let deviation =
        (costs.clone().map(|cost| (cost - mean).powi(2)).sum::<f64>() / group.len() as f64).sqrt();
    costs.map(move |cost| ((mean - cost) / (deviation + 1e-3 * mean + 1e-9)) as f32)
}

pub fn roll_out(
    network: &Network,
    rollouts: &mut [Rollout],
    mut pick: impl FnMut(Scored<'_>) -> usize,
) -> Result<()> {
    while !rollouts.iter().all(Rollout::is_done) {
        pollster::block_on(step_all(network, rollouts, &mut pick, |_| ()))?;
    }
    Ok(())
}
