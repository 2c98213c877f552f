//! Scoring the choices of many rollouts together.

use shared::instance::Node;

use super::Network;
use super::features::Observations;
use super::rollout::Rollout;
use super::slots::{SLOTS, Slots};
use crate::device::{DeviceError, cpu, read_back};

/// On a CPU, more rollouts in one pass would leave the cache.
const MOST_IN_CPU_PASS: usize = 64;

/// One rollout's step, as the network scored it.
pub struct Scored<'a> {
    pub rollout: usize,
    pub from: Option<Node>,
    pub nodes: &'a [Node],
    /// One for each node.
    pub scores: &'a [f32],
    /// The network's input, and this step's row in it. A step that offers no choice has none.
    pub seen: Option<(&'a Observations, usize)>,
}

/// Shows `visit` the choices of each unfinished rollout.
pub async fn score_all(
    network: &Network,
    rollouts: &[Rollout],
    mut visit: impl FnMut(Scored<'_>),
) -> Result<(), DeviceError> {
    let pass = if network.device() == cpu() { MOST_IN_CPU_PASS } else { 64 * MOST_IN_CPU_PASS };
    let mut slots = Slots::default();
    for first in (0..rollouts.len()).step_by(pass) {
        let (mut observations, mut waiting, mut offered) = (Observations::default(), Vec::new(), Vec::new());
        for (index, rollout) in
            (first..).zip(&rollouts[first..]).take(pass).filter(|(_, rollout)| !rollout.is_done())
        {
            slots.fill(rollout);
            let (from, nodes) = (rollout.growing_end(), slots.nodes());
            if nodes.len() == 1 {
                visit(Scored { rollout: index, from, nodes, scores: &[0.0], seen: None });
            } else {
                observations.push(rollout, &slots);
                waiting.push((index, from, offered.len()..offered.len() + nodes.len()));
                offered.extend(nodes);
            }
        }
        if observations.is_empty() {
            continue;
        }
        let scores = read_back(network.scores(&observations)).await?;
        for (row, (rollout, from, range)) in waiting.into_iter().enumerate() {
            let scores = &scores[row * SLOTS..][..range.len()];
            visit(Scored { rollout, from, nodes: &offered[range], scores, seen: Some((&observations, row)) });
        }
    }
    Ok(())
}

/// Advances each unfinished rollout by the slot that `pick` returns.
pub async fn step_all(
    network: &Network,
    rollouts: &mut [Rollout],
    mut pick: impl FnMut(&Scored<'_>) -> usize,
) -> Result<(), DeviceError> {
    let mut choices = Vec::new();
    score_all(network, rollouts, |step| choices.push((step.rollout, step.nodes[pick(&step)]))).await?;
    choices.into_iter().for_each(|(rollout, choice)| rollouts[rollout].advance(choice, |_| ()));
    Ok(())
}
