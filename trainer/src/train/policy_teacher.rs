//! Teaching a policy: imitation of elites, then REINFORCE with or without EPR.

use anyhow::{Context, Result};
use burn::optim::AdamConfig;
use neural::network::Network;
use neural::policy::Policy;
use neural::policy::local::{Example, imitation_loss};
use shared::random::Random;

use super::devices::{Devices, Gradient};
use super::recipe::{Imitation, Recipe, share_done};
use super::reinforcement::Reinforcer;
use super::teacher::{Gaps, Lesson, State, Teacher};
use super::validation::Validation;
use crate::elites::Elite;
use crate::source::Source;

const CHOICES_PER_SHARD: usize = 128;

pub struct PolicyTeacher<'a> {
    recipe: &'a Recipe,
    devices: &'a Devices,
    examples: Vec<Example>,
    reinforcer: Option<Reinforcer>,
    validation: Validation,
    elites: usize,
}

impl Teacher for PolicyTeacher<'_> {
    fn lesson(&self, state: &mut State, gaps: &[f64], random: &mut Random) -> Result<Lesson> {
        let policy = state.network.clone().policy().context("the network is no policy")?;
        match (self.recipe.imitation, &self.reinforcer) {
            (Some(phase), _) if state.step < phase.steps => Ok(Lesson {
                gradient: self.imitate(&policy, phase, random)?,
                rate: phase.rate(state.step),
                instances: 0,
            }),
            (_, Some(reinforcer)) => {
                let (phase, step) = (reinforcer.phase, state.step - self.recipe.imitation_steps());
                if step == 0 {
                    // The two phases' gradients differ in size, so Adam's averages must not carry over.
                    state.optimizer = self.recipe.optimizer(state.step + 1);
                }
                let done = share_done(step, phase.steps);
                let rate = phase.learning_rate * phase.schedule.factor(done);
                let batches = 1 + usize::from(reinforcer.technique.is_meta_learning);
                let gradient = self.reinforce(&policy, reinforcer, (done, rate), gaps, random)?;
                Ok(Lesson { gradient, rate, instances: batches * phase.instances })
            }
            _ => anyhow::bail!("the recipe has no step {}", state.step),
        }
    }

    fn validate(&self, network: &Network) -> Result<Gaps> {
        self.validation.measure(&network.clone().policy().context("the network is no policy")?)
    }

    fn material(&self) -> usize {
        self.elites
    }
}

impl<'a> PolicyTeacher<'a> {
    /// `validation` is made only once the elites are known to suit the recipe.
    pub fn new(
        recipe: &'a Recipe,
        devices: &'a Devices,
        source: Source,
        elites: &[Elite],
        validation: impl FnOnce() -> Result<Validation>,
    ) -> Result<Self> {
        let example = |elite: &Elite| Example::new(elite.instance.clone(), elite.plan.plan().clone());
        Ok(Self {
            examples: elites.iter().filter(|_| recipe.imitation_steps() > 0).map(example).collect(),
            reinforcer: recipe
                .reinforcement
                .map(|phase| Reinforcer::new(recipe, phase, source, elites))
                .transpose()?,
            validation: validation()?,
            elites: elites.len(),
            recipe,
            devices,
        })
    }

    fn imitate(&self, policy: &Policy, phase: Imitation, random: &mut Random) -> Result<Gradient> {
        let shards = phase.batch.div_ceil(CHOICES_PER_SHARD);
        self.devices.gradient(policy, shards, random, |replica, random| {
            let Policy::Local(network) = replica else { return Ok(None) };
            Ok(imitation_loss(network, &self.examples, phase.batch.div_ceil(shards), random))
        })
    }

    fn reinforce(
        &self,
        policy: &Policy,
        reinforcer: &Reinforcer,
        (done, rate): (f64, f64),
        gaps: &[f64],
        random: &mut Random,
    ) -> Result<Gradient> {
        let (task, shards) =
            (reinforcer.task(done, gaps, random), reinforcer.phase.instances / reinforcer.phase.shard);
        let mut gradient_at = |policy: &Policy| {
            self.devices
                .gradient(policy, shards, random, |replica, random| reinforcer.loss(replica, task, random))
        };
        let gradient = gradient_at(policy)?;
        if !reinforcer.technique.is_meta_learning {
            return Ok(gradient);
        }
        // First-order MAML: the gradient that counts is taken after one step on the task, with a new Adam.
        gradient_at(&AdamConfig::new().init().step(rate, policy.clone(), gradient.values))
    }
}
