//! Teaching the selector what the look-ahead expert gained on each group of routes.

use std::convert::Infallible;
use std::slice;

use anyhow::{Context, Result};
use burn::module::Module;
use burn::nn::loss::{HuberLossConfig, Reduction};
use burn::tensor::Tensor;
use neural::device::read_back;
use neural::guide::{GroupFeatures, Selector, Surveyor};
use neural::network::Network;
use shared::random::{Random, below};

use super::devices::Devices;
use super::recipe::Imitation;
use super::teacher::{Gaps, Lesson, State, Teacher};
use crate::labels::Trajectory;

/// The paper's.
const HUBER_THRESHOLD: f32 = 1.0;
/// Only states so few steps apart are compared, or the ranking would merely tell early from late.
const COMPARED_STEPS: usize = 5;

struct Example {
    features: GroupFeatures,
    target: f32,
}

pub struct SelectorTeacher<'a> {
    devices: &'a Devices,
    phase: Imitation,
    searches: usize,
    /// By the number of routes in their groups.
    examples: Vec<Example>,
    /// Each search's, in its order.
    held_out: Vec<Vec<Example>>,
}

fn examples(trajectory: &Trajectory) -> Vec<Example> {
    let instance = &trajectory.start.instance;
    let (surveyor, mut examples) = (Surveyor::new(instance), Vec::new());
    let Ok(()) = trajectory.replay(|ledger, state| {
        let stops: usize = state.group.iter().map(|&route| ledger.routes()[route].len()).sum();
        let gain =
            state.labels.iter().map(|label| label.gain as f32).sum::<f32>() / state.labels.len() as f32;
        examples.push(Example {
            features: surveyor.features(instance, ledger, slice::from_ref(&state.group)),
            target: Selector::target(gain / surveyor.unit / stops as f32),
        });
        Ok::<_, Infallible>(())
    });
    examples
}

impl<'a> SelectorTeacher<'a> {
    pub fn new(devices: &'a Devices, phase: Imitation, [taught, held_out]: [&[Trajectory]; 2]) -> Self {
        let mut all: Vec<_> = taught.iter().flat_map(examples).collect();
        all.sort_by_key(|example| example.features.routes_per_group());
        Self {
            devices,
            phase,
            searches: taught.len(),
            examples: all,
            held_out: held_out.iter().map(examples).collect(),
        }
    }

    /// The examples of a batch have groups of one size.
    fn loss(&self, selector: &Selector, random: &mut Random) -> Tensor<1> {
        let size = |example: &Example| example.features.routes_per_group();
        let drawn = size(&self.examples[below(random, self.examples.len())]);
        let end_of = |most: usize| self.examples.partition_point(|example| size(example) <= most);
        let alike = &self.examples[end_of(drawn - 1)..end_of(drawn)];
        let batch: Vec<_> = (0..self.phase.batch).map(|_| &alike[below(random, alike.len())]).collect();
        let promises =
            selector.promise(&GroupFeatures::joined(batch.iter().map(|example| &example.features)));
        let targets: Vec<_> = batch.iter().map(|example| example.target).collect();
        let targets = Tensor::from_floats(targets.as_slice(), &promises.device());
        HuberLossConfig::new(HUBER_THRESHOLD).init().forward(promises, targets, Reduction::Mean)
    }
}

impl Teacher for SelectorTeacher<'_> {
    fn lesson(&self, state: &mut State, _: &[f64], random: &mut Random) -> Result<Lesson> {
        const SHARDS: usize = 2;
        let selector = state.network.clone().selector().context("the network is no selector")?;
        let gradient = self
            .devices
            .gradient(&selector, SHARDS, random, |replica, random| Ok(Some(self.loss(replica, random))))?;
        Ok(Lesson { gradient, rate: self.phase.rate(state.step), instances: 0 })
    }

    /// The share of pairs that it puts in the wrong order.
    fn validate(&self, network: &Network) -> Result<Gaps> {
        let selector = network.valid().selector().context("the network is no selector")?;
        let (mut pairs, mut wrong) = (0, 0);
        for search in &self.held_out {
            let promise =
                |example: &Example| pollster::block_on(read_back(selector.promise(&example.features)));
            let promises = search.iter().map(promise).collect::<Result<Vec<_>, _>>()?.concat();
            for (a, b) in
                (0..search.len()).flat_map(|a| (a.saturating_sub(COMPARED_STEPS)..a).map(move |b| (a, b)))
            {
                if search[a].target != search[b].target {
                    pairs += 1;
                    wrong += u32::from((search[a].target > search[b].target) != (promises[a] > promises[b]));
                }
            }
        }
        Ok(Gaps { all: 100.0 * f64::from(wrong) / f64::from(pairs.max(1)), by_kind: Vec::new() })
    }

    fn material(&self) -> usize {
        self.searches
    }
}
