//! The ways from a network's scores to a plan. In each, the network makes every choice.

use std::sync::Arc;

use shared::event::Event;
use shared::instance::{Instance, Node};
use shared::plan::Plan;
use shared::random::Random;

use super::{Policy, attention, local};
use crate::device::DeviceError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoding {
    /// One rollout, which always takes the best score.
    Greedy,
    /// The best of several rollouts, each drawn from the network's probabilities.
    Sampled { rollouts: usize },
    /// The best of several greedy rollouts, each from another first stop.
    MultiStart { rollouts: usize },
    /// Multi-start in each symmetry that the network tells apart: eight for POMO, two for the local policy.
    Augmented { rollouts: usize },
    /// Multi-start, then `stages` more rounds. Each round keeps a longer start of the best rollout
    /// so far, samples the stretch after it, and finishes greedily.
    Staged { rollouts: usize, stages: usize },
    /// From each of several first stops, the `width` most promising rollouts go on at each step.
    Beam { width: usize, starts: usize },
}

/// An [`Event::Weighed`], from the scores of a step's candidates.
pub(super) fn weighed(scored: impl Iterator<Item = (Node, f32)>) -> Event {
    const MOST_REPORTED: usize = 6;
    let mut odds: Vec<_> = scored.collect();
    let highest = odds.iter().map(|&(_, score)| score).fold(f32::NEG_INFINITY, f32::max);
    // Closed nodes, and those with no chance worth showing.
    odds.retain(|&(_, score)| score > highest - 12.0);
    odds.sort_by(|a, b| b.1.total_cmp(&a.1));
    let total: f32 = odds.iter().map(|&(_, score)| (score - highest).exp()).sum();
    Event::Weighed(
        odds.into_iter()
            .take(MOST_REPORTED)
            .map(|(node, score)| (node, (score - highest).exp() / total))
            .collect(),
    )
}

pub enum Decoder {
    Local(Box<local::Decoder>),
    Beam(Box<local::BeamDecoder>),
    Attention(Box<attention::Decoder>),
}

impl Decoder {
    /// The policy's `check` must have passed.
    pub fn new(policy: Policy, instance: Arc<Instance>, decoding: Decoding, random: Random) -> Self {
        match (policy, decoding) {
            (Policy::Local(network), Decoding::Beam { width, starts }) => {
                Self::Beam(Box::new(local::BeamDecoder::new(network, instance, width, starts)))
            }
            (Policy::Local(network), _) => {
                Self::Local(Box::new(local::Decoder::new(network, instance, decoding, random)))
            }
            (Policy::Attention(network), _) => {
                Self::Attention(Box::new(attention::Decoder::new(network, instance, decoding, random)))
            }
        }
    }

    /// About one pass of the network. Choices are reported once they are final, and then the plan is returned.
    pub async fn step(&mut self, report: impl FnMut(Event)) -> Result<Option<Plan>, DeviceError> {
        match self {
            Self::Local(decoder) => decoder.step(report).await,
            Self::Beam(decoder) => decoder.step(report).await,
            Self::Attention(decoder) => decoder.step(report).await,
        }
    }

    /// Stops early, with the best finished rollout if there is one.
    pub fn conclude(&mut self, report: impl FnMut(Event)) -> Option<Plan> {
        match self {
            Self::Local(decoder) => decoder.conclude(report),
            Self::Beam(decoder) => decoder.conclude(report),
            Self::Attention(decoder) => decoder.conclude(report),
        }
    }

    pub async fn finish(mut self) -> Result<Plan, DeviceError> {
        loop {
            if let Some(plan) = self.step(|_| ()).await? {
                return Ok(plan);
            }
        }
    }
}
