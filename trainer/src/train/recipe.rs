//! A training run, as one TOML file.

use neural::policy::Architecture;
use rand::RngExt;
use serde::Deserialize;
use shared::generate::{Distribution, Sample};
use shared::instance::{Instance, Problem};
use shared::random::{Random, below};
use shared::refusal::{Place, Refusal};

const RECIPE_VERSION: u32 = 1;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    version: u32,
    pub problem: Problem,
    pub seed: u64,
    distributions: Vec<Distribution>,
    /// Steps between a validation and checkpoint, and the next.
    pub checkpoint_every: u64,
    pub validation_instances: usize,
    pub network: Architecture,
    pub elites: Elites,
    pub imitation: Option<Imitation>,
    pub reinforcement: Option<Reinforcement>,
}

/// Instances solved by our search: those imitated, and those validated against.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Elites {
    pub stops: [usize; 2],
    pub iterations_per_stop: u64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Imitation {
    pub steps: u64,
    pub learning_rate: f64,
    pub elites: usize,
    /// Choices in a step's batch.
    pub batch: usize,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reinforcement {
    pub steps: u64,
    pub learning_rate: f64,
    pub stops: [usize; 2],
    pub instances: usize,
    pub rollouts: usize,
}

impl Recipe {
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        const REMEDY: &str = "The keys are listed in docs/training.md";
        let recipe: Self = toml::from_str(text).map_err(|error| {
            let line = error.span().map(|span| Place::Line(1 + text[..span.start].matches('\n').count()));
            Refusal::new(error.message(), REMEDY).at(line)
        })?;
        match recipe.requirements().into_iter().find(|(holds, _)| !holds) {
            Some((_, requirement)) => Err(Refusal::new(requirement, REMEDY)),
            None => Ok(recipe),
        }
    }

    fn requirements(&self) -> Vec<(bool, &'static str)> {
        let stops = |[least, most]: [usize; 2]| {
            (4 <= least && least <= most && most <= 10_000, "stops must be [least, most], from 4 to 10000")
        };
        let rate = |rate: f64| (rate > 0.0 && rate.is_finite(), "learning_rate must be above 0");
        let mut requirements = vec![
            (self.version == RECIPE_VERSION, "version must be 1"),
            (!self.distributions.is_empty(), "distributions must name at least one"),
            (self.checkpoint_every > 0, "checkpoint_every must be at least 1"),
            (self.validation_instances > 0, "validation_instances must be at least 1"),
            ((1..=1024).contains(&self.network.width), "width must be from 1 to 1024"),
            (self.network.layers <= 32, "layers must be at most 32"),
            (self.total_steps() > 0, "imitation or reinforcement must have at least one step"),
            stops(self.elites.stops),
        ];
        if let Some(phase) = self.imitation {
            requirements.extend([
                rate(phase.learning_rate),
                (phase.elites > 0 && phase.batch > 0, "elites and batch must be at least 1"),
            ]);
        }
        if let Some(phase) = self.reinforcement {
            requirements.extend([
                rate(phase.learning_rate),
                stops(phase.stops),
                (
                    phase.instances > 0 && phase.rollouts > 1,
                    "instances must be at least 1, and rollouts at least 2",
                ),
            ]);
        }
        requirements
    }

    pub fn imitation_steps(&self) -> u64 {
        self.imitation.map_or(0, |phase| phase.steps)
    }

    pub fn total_steps(&self) -> u64 {
        self.imitation_steps() + self.reinforcement.map_or(0, |phase| phase.steps)
    }

    pub fn draw_instance(&self, [least, most]: [usize; 2], random: &mut Random) -> Result<Instance, Refusal> {
        let distribution = self.distributions[below(random, self.distributions.len())];
        let stops = least + below(random, most - least + 1);
        Sample { problem: self.problem, distribution, stops, capacity: None, seed: random.random() }
            .generate()
    }
}
