//! From the network's scores to a plan: the best of many rollouts, in one view after another.

use std::collections::VecDeque;
use std::sync::Arc;

use shared::event::Event;
use shared::instance::{DEPOT, Instance, Node, Problem};
use shared::plan::Plan;
use shared::random::Random;
use shared::refusal::Refusal;

use super::network::Encoding;
use super::walk::{Walk, attempt, sample};
use super::{MOST_STOPS, Network};
use crate::device::{DeviceError, read_back};
use crate::policy::decoding::weighed;
use crate::policy::{Attempt, Decoding, View};

/// A step scores every node, so a rollout's work is their number squared. This much takes a few seconds.
const THOROUGH_WORK: usize = 40_000_000;
/// Rollouts times nodes in one batch: with 32 heads, WebGPU's largest portable tensor.
const MOST_SCORES: usize = 1 << 20;

pub fn check(instance: &Instance, decoding: Decoding) -> Result<(), Refusal> {
    let stops = instance.stops().len();
    let cause = if stops > MOST_STOPS {
        format!("the POMO backbones take at most {MOST_STOPS} stops, and the instance has {stops}")
    } else if instance.limits().route_length.is_some() {
        "the POMO backbones cannot honour a limit on a route's length".into()
    } else if !instance.fixed_edges().is_empty() {
        "the POMO backbones cannot honour fixed edges".into()
    } else if lacks_a_road(instance) {
        "the POMO backbones cannot avoid the matrix's missing roads".into()
    } else if matches!(decoding, Decoding::Staged { .. } | Decoding::Beam { .. }) {
        return Err(Refusal::new(
            "the POMO backbones have no staged or beam decoding",
            "Decode them as augmented",
        ));
    } else {
        return Ok(());
    };
    Err(Refusal::new(cause, "Use the local policy, which is the default, or savings"))
}

fn lacks_a_road(instance: &Instance) -> bool {
    let (distances, nodes) = (instance.distances(), 0..instance.node_count());
    !distances.has_coordinates()
        && nodes.clone().any(|from| nodes.clone().any(|to| from != to && distances.is_roadless(from, to)))
}

pub fn thorough_decoding(instance: &Instance, rollouts: Option<usize>) -> Decoding {
    let in_all = rollouts.unwrap_or(THOROUGH_WORK / instance.node_count().pow(2));
    Decoding::Augmented { rollouts: in_all.div_ceil(View::SYMMETRIES) }
}

pub struct Decoder {
    network: Network,
    instance: Arc<Instance>,
    /// With one, the rollouts sample.
    random: Option<Random>,
    /// The symmetry and the first stops of each batch that is still to run.
    batches: VecDeque<(usize, Vec<Node>)>,
    running: Option<(Walk, Encoding)>,
    best: Option<(Attempt, Vec<Node>)>,
    /// Of a lone rollout, the odds at each choice but its forced first.
    odds: Option<Vec<Event>>,
}

impl Decoder {
    pub fn new(network: Network, instance: Arc<Instance>, decoding: Decoding, random: Random) -> Self {
        let stops = instance.stops();
        let (symmetries, count, random) = match decoding {
            Decoding::Greedy | Decoding::Staged { .. } | Decoding::Beam { .. } => (1, 1, None),
            Decoding::Sampled { rollouts } => (1, rollouts.max(1), Some(random)),
            Decoding::MultiStart { rollouts } => (1, rollouts.clamp(1, stops.len()), None),
            Decoding::Augmented { rollouts } => (View::SYMMETRIES, rollouts.clamp(1, stops.len()), None),
        };
        let starts: Vec<_> = (0..count).map(|index| stops.start + index * stops.len() / count).collect();
        let batches = (0..symmetries)
            .flat_map(|symmetry| {
                starts.chunks(MOST_SCORES / stops.end).map(move |chunk| (symmetry, chunk.to_vec()))
            })
            .collect();
        let odds = (decoding == Decoding::Greedy).then(Vec::new);
        Self { network, instance, random, batches, running: None, best: None, odds }
    }

    pub async fn step(&mut self, report: impl FnMut(Event)) -> Result<Option<Plan>, DeviceError> {
        if let Some((walk, encoding)) = &mut self.running {
            if walk.is_done().await? {
                let attempts =
                    walk.sequences().await?.into_iter().map(|nodes| (attempt(&self.instance, &nodes), nodes));
                self.best =
                    self.best.take().into_iter().chain(attempts).min_by_key(|(attempt, _)| attempt.cost);
                self.running = None;
            } else {
                let scores = self.network.scores(encoding, &walk.situation());
                if let Some(odds) = &mut self.odds {
                    odds.push(weighed(read_back(scores.clone()).await?.into_iter().enumerate()));
                }
                walk.advance(match &mut self.random {
                    Some(random) => sample(scores, random),
                    None => scores.argmax(2),
                });
            }
        } else if let Some((symmetry, starts)) = self.batches.pop_front() {
            let walk = self.network.begin(&[View::symmetry(self.instance.clone(), symmetry)], &starts);
            let encoding = self.network.encode(&walk.scene);
            self.running = Some((walk, encoding));
        } else {
            return Ok(self.conclude(report));
        }
        Ok(None)
    }

    /// Reports the best rollout's choices.
    pub fn conclude(&mut self, mut report: impl FnMut(Event)) -> Option<Plan> {
        let (best, nodes) = self.best.take()?;
        let (origin, home) =
            if self.instance.problem() == Problem::Cvrp { (Some(DEPOT), DEPOT) } else { (None, nodes[0]) };
        let steps = [origin]
            .into_iter()
            .chain(nodes.iter().copied().map(Some))
            .zip(nodes.iter().copied().chain([home]));
        let mut odds = [None].into_iter().chain(self.odds.take().into_iter().flatten().map(Some));
        for (from, to) in steps {
            let odds = odds.next().flatten();
            if from != Some(to) {
                odds.into_iter().chain([Event::StopChosen { from, to }]).for_each(&mut report);
            }
        }
        Some(best.plan)
    }
}
