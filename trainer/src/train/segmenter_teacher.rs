//! Teaching the segmenter to flag what the look-ahead expert re-optimised.

use std::convert::Infallible;
use std::sync::Arc;

use anyhow::{Context, Result};
use burn::module::Module;
use burn::tensor::{Tensor, s};
use neural::guide::{PlanGraph, SegmentLoss, Segmenter};
use neural::network::Network;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use shared::delegation::Task;
use shared::delegation::expert::Label;
use shared::instance::Instance;
use shared::random::{Random, below};
use shared::refusal::Refusal;

use super::devices::Devices;
use super::recipe::Imitation;
use super::teacher::{Gaps, Lesson, State, Teacher};
use crate::labels::Trajectory;

/// A state, with the labels that gained anything there.
struct Example {
    whole: Arc<Instance>,
    task: Task,
    labels: Vec<Label>,
}

pub struct SegmenterTeacher<'a> {
    devices: &'a Devices,
    phase: Imitation,
    loss: SegmentLoss,
    searches: usize,
    examples: Vec<Example>,
    held_out: Vec<Example>,
}

fn examples(trajectories: &[Trajectory]) -> Result<Vec<Example>, Refusal> {
    let mut examples = Vec::new();
    for trajectory in trajectories {
        let whole = &trajectory.start.instance;
        let Ok(()) = trajectory.replay(|ledger, state| {
            let labels: Vec<_> = state.labels.iter().filter(|label| label.gain > 0).cloned().collect();
            if !labels.is_empty() {
                examples.push(Example {
                    whole: whole.clone(),
                    task: ledger.task(whole, &state.group, true, 0),
                    labels,
                });
            }
            Ok::<_, Infallible>(())
        });
    }
    if examples.is_empty() {
        return Err(Refusal::new(
            "the expert improved none of the plans",
            "Give the labels more stops or more instances",
        ));
    }
    Ok(examples)
}

impl Example {
    /// A part's nodes are numbered along its routes, so they are the graph's rows.
    fn graph(&self) -> PlanGraph {
        let part = self.task.part(&self.whole);
        PlanGraph::new(
            &part.instance,
            &part.plan,
            &Vec::from_iter(part.instance.stops()),
            self.task.experience,
        )
    }

    fn loss(&self, segmenter: &Segmenter, loss: SegmentLoss) -> Option<Tensor<1>> {
        let graph = self.graph();
        let (logits, nodes) = (segmenter.logits(&graph), graph.order.len());
        let of_label = |label: &Label| {
            let gain = label.gain as f32 / graph.unit / nodes as f32;
            let chosen = [label.stops(nodes), label.edges(nodes)];
            [0, 1]
                .map(|head| loss.of(logits.clone().slice(s![.., head]).reshape([nodes]), &chosen[head], gain))
        };
        let sum = self.labels.iter().flat_map(of_label).flatten().reduce(Tensor::add)?;
        Some(sum / self.labels.len() as f32)
    }

    /// The share of the changed edges that stay frozen when as many edges are cut as did change.
    fn missed(&self, segmenter: &Segmenter) -> Result<f64> {
        let chances = pollster::block_on(segmenter.predict(&self.graph()))?.edges;
        let mut ranked: Vec<_> = (0..chances.len()).collect();
        ranked.sort_by(|&a, &b| chances[b].total_cmp(&chances[a]));
        let has_changed = self.labels[0].edges(chances.len());
        let count = has_changed.iter().filter(|&&has_changed| has_changed).count();
        Ok(ranked[count..].iter().filter(|&&edge| has_changed[edge]).count() as f64 / count.max(1) as f64)
    }
}

impl<'a> SegmenterTeacher<'a> {
    pub fn new(
        devices: &'a Devices,
        phase: Imitation,
        loss: SegmentLoss,
        [taught, held_out]: [&[Trajectory]; 2],
    ) -> Result<Self> {
        Ok(Self {
            devices,
            phase,
            loss,
            searches: taught.len(),
            examples: examples(taught)?,
            held_out: examples(held_out)?,
        })
    }
}

impl Teacher for SegmenterTeacher<'_> {
    fn lesson(&self, state: &mut State, _: &[f64], random: &mut Random) -> Result<Lesson> {
        let segmenter = state.network.clone().segmenter().context("the network is no segmenter")?;
        let gradient = self.devices.gradient(&segmenter, self.phase.batch, random, |replica, random| {
            Ok(self.examples[below(random, self.examples.len())].loss(replica, self.loss))
        })?;
        Ok(Lesson { gradient, rate: self.phase.rate(state.step), instances: 0 })
    }

    fn validate(&self, network: &Network) -> Result<Gaps> {
        let segmenter = network.valid().segmenter().context("the network is no segmenter")?;
        let missed: Vec<_> =
            self.held_out.par_iter().map(|example| example.missed(&segmenter)).collect::<Result<_>>()?;
        Ok(Gaps { all: 100.0 * missed.iter().sum::<f64>() / missed.len() as f64, by_kind: Vec::new() })
    }

    fn material(&self) -> usize {
        self.searches
    }
}
