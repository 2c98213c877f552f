//! A training run, as one TOML file.

use std::path::PathBuf;

use burn::optim::decay::WeightDecayConfig;
use burn::optim::{AdamConfig, ModuleOptimizer};
use neural::architecture::Architecture;
use neural::guide::SegmentLoss;
use neural::policy::attention::MOST_STOPS;
use neural::policy::local::SLOTS;
use neural::weights::Role;
use serde::{Deserialize, Serialize};
use shared::generate::Distribution;
use shared::instance::Problem;
use shared::refusal::{Place, Refusal};
use toml::{Table, Value};

use super::guidance::Epr;
use super::technique::Technique;
use crate::labels::Labels;

const RECIPE_VERSION: u32 = 1;
const REMEDY: &str = "The keys are listed in docs/training.md";
/// A shard's largest tensor, of which several are alive at once: 2 GiB.
const MOST_SHARD_VALUES: f64 = (1 << 29) as f64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    version: u32,
    pub problem: Problem,
    pub seed: u64,
    /// Weights to begin with, in place of random ones.
    pub start: Option<PathBuf>,
    pub distributions: Option<Vec<Distribution>>,
    /// The user's own instances, in place of the distributions.
    pub folder: Option<PathBuf>,
    /// Steps between a validation and checkpoint, and the next.
    pub checkpoint_every: u64,
    pub validation_instances: usize,
    pub network: Architecture,
    /// A policy learns from elites, and a segmenter or a selector from labels.
    pub elites: Option<Elites>,
    pub labels: Option<Labels>,
    pub loss: Option<SegmentLoss>,
    pub imitation: Option<Imitation>,
    pub reinforcement: Option<Reinforcement>,
    pub epr: Option<Epr>,
}

/// Solved instances: those learned from, and those validated against.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Elites {
    pub stops: [usize; 2],
    pub iterations_per_stop: u64,
    /// How many to solve. Without it, the pool is used as it is.
    pub count: Option<usize>,
    /// Where they are kept, if not in the run's folder.
    pub pool: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Imitation {
    pub steps: u64,
    pub learning_rate: f64,
    /// In a step: a policy's choices, a segmenter's states, or a selector's groups on each of two shards.
    pub batch: usize,
}

impl Imitation {
    pub fn rate(self, step: u64) -> f64 {
        self.learning_rate * Schedule::Linear.factor(share_done(step, self.steps))
    }
}

pub fn share_done(step: u64, steps: u64) -> f64 {
    (step as f64 + 0.5) / steps as f64
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reinforcement {
    pub steps: u64,
    pub learning_rate: f64,
    #[serde(default)]
    pub schedule: Schedule,
    #[serde(default)]
    pub weight_decay: f32,
    pub stops: [usize; 2],
    pub instances: usize,
    /// The instances that pass through the network together, on one core or device.
    pub shard: usize,
    pub rollouts: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Schedule {
    /// A short warm-up, then a straight line down to zero.
    #[default]
    Linear,
    Constant,
    /// A tenth of the rate for the last tenth of the steps.
    Drop,
}

impl Schedule {
    /// The learning rate's factor, where `done` is the share of the phase that has gone.
    pub fn factor(self, done: f64) -> f64 {
        match self {
            Self::Linear => (done * 50.0).min(1.0 - done),
            Self::Drop if done > 0.9 => 0.1,
            Self::Constant | Self::Drop => 1.0,
        }
    }
}

/// A `KEY=VALUE` that overrides a recipe. A value that is not TOML is taken as a string, and an
/// empty one removes the key.
#[derive(Clone, Debug)]
pub struct Setting {
    path: Vec<String>,
    value: Option<Value>,
}

impl std::str::FromStr for Setting {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, such as epr.p=0.2")?;
        let path = key.split('.').map(|part| part.trim().to_owned()).collect();
        Ok(Self { path, value: (!value.is_empty()).then(|| value.parse().unwrap_or_else(|_| value.into())) })
    }
}

impl Setting {
    fn apply(&self, recipe: &mut Table) -> Option<()> {
        let (key, tables) = self.path.split_last()?;
        let table = tables.iter().try_fold(recipe, |table, name| {
            table.entry(name).or_insert(Table::new().into()).as_table_mut()
        })?;
        match &self.value {
            Some(value) => drop(table.insert(key.clone(), value.clone())),
            None => drop(table.remove(key)?),
        }
        Some(())
    }
}

impl Recipe {
    pub fn parse(text: &str, settings: &[Setting]) -> Result<Self, Refusal> {
        let placed = |error: toml::de::Error| {
            let line = error.span().map(|span| Place::Line(1 + text[..span.start].matches('\n').count()));
            Refusal::new(error.message(), REMEDY).at(line)
        };
        let mut recipe: Self = toml::from_str(text).map_err(placed)?;
        if !settings.is_empty() {
            let mut table: Table = text.parse().map_err(placed)?;
            for setting in settings {
                let cause = || format!("--set {} names no key", setting.path.join("."));
                setting.apply(&mut table).ok_or_else(|| Refusal::new(cause(), REMEDY))?;
            }
            recipe = table.try_into().map_err(|error| {
                Refusal::new(format!("--set: {}", error.to_string().trim().replace('\n', " ")), REMEDY)
            })?;
        }
        let unmet = || {
            recipe.requirements().into_iter().find(|(holds, _)| !holds).map(|(_, requirement)| requirement)
        };
        match recipe.network.fault().or_else(unmet) {
            Some(fault) => Err(Refusal::new(fault, REMEDY)),
            None => Ok(recipe),
        }
    }

    fn requirements(&self) -> Vec<(bool, &'static str)> {
        let heads = self.network.attention_shape().map(|shape| shape.heads);
        let stops = |[least, most]: [usize; 2]| match heads {
            None => (
                4 <= least && least <= most && most <= 10_000,
                "stops must be [least, most], from 4 to 10000",
            ),
            Some(_) => (
                4 <= least && least <= most && most <= MOST_STOPS,
                "stops must be [least, most], from 4 to 2000",
            ),
        };
        let is_policy = matches!(self.role(), Role::Policy { .. });
        let rate = |rate: f64| (rate > 0.0 && rate.is_finite(), "learning_rate must be above 0");
        let mut requirements = vec![
            (self.version == RECIPE_VERSION, "version must be 1"),
            (self.distributions.is_some() != self.folder.is_some(), "give either distributions or a folder"),
            (
                self.distributions.as_ref().is_none_or(|all| !all.is_empty()),
                "distributions must name at least one",
            ),
            (self.checkpoint_every > 0, "checkpoint_every must be at least 1"),
            (self.validation_instances > 0, "validation_instances must be at least 1"),
            (
                self.imitation.is_some() || self.reinforcement.is_some(),
                "give an imitation or a reinforcement phase",
            ),
            (self.elites.is_some() == is_policy, "a policy needs elites, and no other network has them"),
            (
                self.labels.is_some() != is_policy,
                "a segmenter or a selector needs labels, and a policy has none",
            ),
            (
                self.loss.is_some() == (self.role() == Role::Segmenter),
                "a segmenter needs a loss, and no other network has one",
            ),
            (self.reinforcement.is_none() || is_policy, "only a policy has a reinforcement phase"),
        ];
        if let Some(elites) = &self.elites {
            requirements.extend([
                stops(elites.stops),
                (elites.count != Some(0), "count must be at least 1"),
                (
                    !self.needs_elites() || elites.count.is_some() || elites.pool.is_some(),
                    "imitation and EPR need a count of elites, or a pool",
                ),
            ]);
        }
        if let Some(labels) = &self.labels {
            requirements.extend([
                stops(labels.stops),
                (
                    labels.route_stops.is_none_or(|[least, most]| 1 <= least && least <= most),
                    "route_stops must be [least, most], from 1",
                ),
                (
                    labels.count.min(labels.states).min(labels.seeds) > 0 && labels.iterations_per_stop > 0,
                    "count, states, iterations_per_stop and seeds must each be at least 1",
                ),
            ]);
        }
        if let Some(SegmentLoss { alpha, gain_power, gain_scale, .. }) = self.loss {
            let are_sound =
                [alpha, gain_power, gain_scale].iter().all(|value| (0.0..f32::INFINITY).contains(value));
            requirements.push((are_sound, "alpha, gain_power and gain_scale must be at least 0"));
        }
        if let Some(phase) = self.imitation {
            requirements.extend([
                rate(phase.learning_rate),
                ((1..=1 << 20).contains(&phase.batch), "batch must be from 1 to 1048576"),
                (heads.is_none(), "the POMO backbones have no imitation phase"),
            ]);
        }
        if let Some(phase) = self.reinforcement {
            let most = phase.stops[1] as f64;
            let per_step = heads
                .map_or((SLOTS * self.network.width_and_layers().0.max(32)) as f64, |heads| {
                    heads as f64 * most
                });
            let rollouts = phase.shard as f64 * Technique::of(self).copies as f64 * phase.rollouts as f64;
            requirements.extend([
                rate(phase.learning_rate),
                ((0.0..1.0).contains(&phase.weight_decay), "weight_decay must be from 0 to below 1"),
                stops(phase.stops),
                ((1..=1 << 20).contains(&phase.instances), "instances must be from 1 to 1048576"),
                (phase.instances.is_multiple_of(phase.shard), "shard must divide instances"),
                (phase.rollouts > 1, "rollouts must be at least 2"),
                (
                    rollouts * most * per_step <= MOST_SHARD_VALUES,
                    "a shard would not fit in memory: lower shard, rollouts or stops",
                ),
            ]);
        }
        if let Some(epr) = self.epr {
            requirements.extend([
                (self.reinforcement.is_some(), "EPR needs a reinforcement phase"),
                ((0.0..=1.0).contains(&epr.p), "p must be from 0 to 1"),
                (
                    epr.p == 0.0
                        || self.folder.is_some()
                        || self
                            .elites
                            .as_ref()
                            .is_none_or(|elites| elites.count.is_none() || self.overlaps(elites.stops)),
                    "EPR needs the stops of the elites and of the reinforcement to overlap",
                ),
                (epr.k >= 2, "k must be at least 2"),
                (epr.eta >= 0.0 && epr.eta.is_finite(), "eta must be at least 0"),
            ]);
        }
        requirements
    }

    pub fn role(&self) -> Role {
        self.network.role(self.problem)
    }

    /// For the phase that the step before `step` belongs to.
    pub fn optimizer(&self, step: u64) -> ModuleOptimizer {
        let decay = self.reinforcement.map(|phase| phase.weight_decay);
        let decay = decay.filter(|&decay| decay > 0.0 && step > self.imitation_steps());
        AdamConfig::new().with_weight_decay(decay.map(WeightDecayConfig::new)).init()
    }

    fn overlaps(&self, [least, most]: [usize; 2]) -> bool {
        self.reinforcement.is_some_and(|phase| phase.stops[0] <= most && least <= phase.stops[1])
    }

    /// EPR, unless it guides no instance.
    pub fn guidance(&self) -> Option<Epr> {
        self.epr.filter(|epr| epr.p > 0.0)
    }

    pub fn needs_elites(&self) -> bool {
        self.imitation_steps() > 0 || self.guidance().is_some()
    }

    pub fn imitation_steps(&self) -> u64 {
        self.imitation.map_or(0, |phase| phase.steps)
    }

    pub fn total_steps(&self) -> u64 {
        self.imitation_steps().saturating_add(self.reinforcement.map_or(0, |phase| phase.steps))
    }
}
