//! From the network's scores to a plan: greedy, sampled and staged rollouts.

use std::sync::Arc;

use shared::event::Event;
use shared::instance::Instance;
use shared::plan::Plan;
use shared::random::{Random, by_softmax};

use super::Network;
use super::rollout::Rollout;
use super::stepping::step_all;
use super::terrain::Terrain;
use crate::device::DeviceError;
use crate::policy::Decoding;
use crate::policy::decoding::weighed;

const SHORTEST_SAMPLED_STRETCH: usize = 10;
/// A trained policy is so sure of itself that short stretches would seldom differ at 1.
const STAGE_TEMPERATURE: f32 = 2.5;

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
    pub fn new(network: Network, instance: Arc<Instance>, decoding: Decoding, random: Random) -> Self {
        let terrain = Arc::new(Terrain::new(instance));
        let (count, stages_left, sampling_left) = match decoding {
            Decoding::Greedy | Decoding::Beam { .. } => (1, 0, 0),
            Decoding::Sampled { rollouts } => (rollouts.max(1), 0, usize::MAX),
            Decoding::MultiStart { rollouts } => (rollouts.max(1), 0, 0),
            Decoding::Augmented { rollouts } => (2 * rollouts.max(1), 0, 0),
            Decoding::Staged { rollouts, stages } => (rollouts.max(1), stages, 0),
        };
        // Turning an instance changes nothing that this network sees, so it has two symmetries, not eight.
        let views_per_start = if matches!(decoding, Decoding::Augmented { .. }) { 2 } else { 1 };
        let start = |index: usize| {
            let start = if sampling_left == 0 { index / views_per_start } else { 0 };
            Rollout::from_start(terrain.clone(), index % 2 == 1, start, count / views_per_start)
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
        let is_alone = self.rollouts_per_stage == 1 && self.stages_left == 0 && self.best.is_none();
        step_all(&self.network, &mut self.rollouts, |step| {
            if is_alone {
                report(weighed(step.nodes.iter().copied().zip(step.scores.iter().copied())));
            }
            by_softmax(step.scores, temperature, &mut self.random)
        })
        .await?;

        if is_alone {
            self.settled.follow(&self.rollouts[0], usize::MAX, &mut report);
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
        self.settled.follow(best, kept, &mut report);
        self.rollouts = vec![self.settled.clone(); self.rollouts_per_stage];
        self.rollouts.iter_mut().step_by(2).for_each(|rollout| rollout.mirrored = true);
        (self.stages_left, self.sampling_left) =
            (self.stages_left - 1, (2 * stretch).max(SHORTEST_SAMPLED_STRETCH));
        Ok(None)
    }

    /// Stops early, with the best finished rollout if there is one.
    pub fn conclude(&mut self, report: impl FnMut(Event)) -> Option<Plan> {
        let best = self.best.as_ref()?;
        self.settled.follow(best, usize::MAX, report);
        Some(best.plan())
    }
}
