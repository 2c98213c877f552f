//! From the network's scores to a plan. The network makes every choice, and nothing repairs them.

use std::sync::Arc;

use shared::event::Event;
use shared::instance::Problem;
use shared::plan::Plan;
use shared::random::{Random, exponential};

use super::{Network, Observations, Rollout, SLOTS, Slots, Terrain};
use crate::device::{DeviceError, read_back};

const ROLLOUTS_PER_STAGE: usize = 16;
const SHORTEST_SAMPLED_STRETCH: usize = 10;
/// A trained policy is so sure of itself that short stretches would seldom differ at 1.
const STAGE_TEMPERATURE: f32 = 2.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoding {
    /// One rollout, which always takes the best score. Its choices are reported as they are made.
    Greedy,
    /// The best of several rollouts, each drawn from the network's probabilities.
    Sampled { rollouts: usize },
    /// The best of several greedy rollouts, each from another first stop.
    MultiStart { rollouts: usize },
    /// Multi-start, then `stages` more rounds. Each round keeps a longer start of the best rollout
    /// so far, samples the stretch after it, and finishes greedily.
    Staged { rollouts: usize, stages: usize },
}

impl Decoding {
    /// Staged decoding that makes about `steps` choices in all.
    pub fn staged(steps: usize, stops: usize) -> Self {
        let affordable = (steps / stops).max(1);
        let rollouts = affordable.min(ROLLOUTS_PER_STAGE);
        // A later round makes half a rollout's choices, on average.
        Self::Staged { rollouts, stages: (2 * (affordable - rollouts) / rollouts).min(stops) }
    }
}

/// One rollout's step, as the network scored it.
pub struct Scored<'a> {
    pub rollout: usize,
    /// One for each slot in use.
    pub scores: &'a [f32],
    pub observations: &'a Observations,
    pub row: usize,
}

/// Advances each unfinished rollout by the slot that `pick` returns, with one pass of the network.
/// Steps that offer no choice are taken on the way.
pub async fn step_all(
    network: &Network,
    rollouts: &mut [Rollout],
    mut pick: impl FnMut(Scored<'_>) -> usize,
    mut report: impl FnMut(Event),
) -> Result<(), DeviceError> {
    let (mut observations, mut slots) = (Observations::default(), Slots::default());
    let (mut waiting, mut offered) = (Vec::new(), Vec::new());
    for (index, rollout) in rollouts.iter_mut().enumerate() {
        while !rollout.is_done() {
            slots.fill(rollout);
            if let &[only] = slots.nodes() {
                rollout.advance(only, &mut report);
                continue;
            }
            observations.push(rollout, &slots);
            waiting.push((index, offered.len()..offered.len() + slots.nodes().len()));
            offered.extend(slots.nodes());
            break;
        }
    }
    if observations.is_empty() {
        return Ok(());
    }
    let scores = read_back(network.scores(&observations)).await?;
    for (row, (rollout, range)) in waiting.into_iter().enumerate() {
        let scores = &scores[row * SLOTS..][..range.len()];
        let slot = pick(Scored { rollout, scores, observations: &observations, row });
        rollouts[rollout].advance(offered[range][slot], &mut report);
    }
    Ok(())
}

/// Draws a slot from the softmax of `scores / temperature`, by Gumbel noise. At 0, takes the best.
pub fn sample(scores: &[f32], temperature: f32, random: &mut Random) -> usize {
    let mut noise = || if temperature > 0.0 { -temperature * exponential(random).ln() as f32 } else { 0.0 };
    let noisy = scores.iter().map(|score| score + noise()).enumerate();
    noisy.max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0))).map_or(0, |(slot, _)| slot)
}

pub struct Decoder {
    network: Network,
    random: Random,
    rollouts: Vec<Rollout>,
    /// The first stage's other rollouts. One runs ahead of them, so that there is soon a plan to stop with.
    waiting: Vec<Rollout>,
    rollouts_per_stage: usize,
    stages_left: usize,
    /// How many more passes of this stage sample.
    sampling_left: usize,
    temperature: f32,
    /// The choices that are final, and have been reported.
    settled: Rollout,
    best: Option<Rollout>,
}

impl Decoder {
    pub fn new(network: Network, terrain: Arc<Terrain>, decoding: Decoding, random: Random) -> Self {
        let (count, stages_left, sampling_left) = match decoding {
            Decoding::Greedy => (1, 0, 0),
            Decoding::Sampled { rollouts } => (rollouts.max(1), 0, usize::MAX),
            Decoding::MultiStart { rollouts } => (rollouts.max(1), 0, 0),
            Decoding::Staged { rollouts, stages } => (rollouts.max(1), stages, 0),
        };
        let start = |index: usize| {
            let mut rollout = Rollout::new(terrain.clone(), index % 2 == 1);
            // A route is meant to open far out, and a tour may start anywhere.
            let stride = if terrain.instance.problem() == Problem::Tsp {
                terrain.farthest_first.len().div_ceil(count)
            } else {
                1
            };
            if sampling_left == 0 && index > 0 {
                rollout
                    .advance(terrain.farthest_first[index * stride % terrain.farthest_first.len()], |_| ());
            }
            rollout
        };
        Self {
            network,
            random,
            rollouts: vec![start(0)],
            waiting: (1..count).map(start).collect(),
            rollouts_per_stage: count,
            stages_left,
            sampling_left,
            temperature: if stages_left > 0 { STAGE_TEMPERATURE } else { 1.0 },
            settled: Rollout::new(terrain, false),
            best: None,
        }
    }

    /// One pass of the network. Returns the plan once it is final.
    pub async fn step(&mut self, mut report: impl FnMut(Event)) -> Result<Option<Plan>, DeviceError> {
        let temperature = if self.sampling_left > 0 { self.temperature } else { 0.0 };
        self.sampling_left = self.sampling_left.saturating_sub(1);
        step_all(
            &self.network,
            &mut self.rollouts,
            |step| sample(step.scores, temperature, &mut self.random),
            |_| (),
        )
        .await?;

        if let ([only], 1, 0, None) =
            (self.rollouts.as_slice(), self.rollouts_per_stage, self.stages_left, &self.best)
        {
            settle(&mut self.settled, only, usize::MAX, &mut report);
        }
        if !self.rollouts.iter().all(Rollout::is_done) {
            return Ok(None);
        }
        self.best = self.best.take().into_iter().chain(self.rollouts.drain(..)).min_by_key(Rollout::cost);
        if !self.waiting.is_empty() {
            self.rollouts.append(&mut self.waiting);
            return Ok(None);
        }
        let Some(best) = self.best.as_ref().filter(|_| self.stages_left > 0) else {
            return Ok(self.conclude(report));
        };

        let unsettled = best.choices().len() - self.settled.choices().len();
        let stretch = unsettled.div_ceil(self.stages_left);
        let kept = if self.settled.choices().is_empty() { 1 } else { stretch };
        settle(&mut self.settled, best, kept, &mut report);
        self.rollouts = vec![self.settled.clone(); self.rollouts_per_stage];
        self.rollouts.iter_mut().step_by(2).for_each(|rollout| rollout.mirrored = true);
        (self.stages_left, self.sampling_left) =
            (self.stages_left - 1, (2 * stretch).max(SHORTEST_SAMPLED_STRETCH));
        Ok(None)
    }

    /// Stops early, with the best finished rollout if there is one.
    pub fn conclude(&mut self, report: impl FnMut(Event)) -> Option<Plan> {
        let best = self.best.as_ref()?;
        settle(&mut self.settled, best, usize::MAX, report);
        Some(best.plan())
    }
}

/// Follows `leader`, which starts with the settled choices, for up to `count` more.
fn settle(settled: &mut Rollout, leader: &Rollout, count: usize, mut report: impl FnMut(Event)) {
    for &choice in leader.choices()[settled.choices().len()..].iter().take(count) {
        settled.advance(choice, &mut report);
    }
}
