//! One step of the optimiser, in whichever phase is due.

use anyhow::{Result, ensure};
use burn::optim::decay::WeightDecayConfig;
use burn::optim::{AdamConfig, ModuleOptimizer};
use neural::policy::Policy;
use neural::policy::local::{Example, imitation_loss};
use shared::random::{Random, seeded};

use super::devices::{Devices, Gradient};
use super::recipe::{Imitation, Recipe, Schedule};
use super::reinforcement::Reinforcer;
use crate::elites::pool::Elite;
use crate::source::Source;

const CHOICES_PER_SHARD: usize = 128;

pub struct Learner<'a> {
    recipe: &'a Recipe,
    devices: &'a Devices,
    examples: Vec<Example>,
    reinforcer: Option<Reinforcer>,
}

/// All that a checkpoint must hold.
pub struct State {
    pub policy: Policy,
    pub optimizer: ModuleOptimizer,
    /// The steps that are done.
    pub step: u64,
}

pub struct Outcome {
    pub loss: f32,
    /// Those that were rolled out. Imitation has none.
    pub instances: usize,
}

/// For the phase that the step before `step` belongs to.
pub fn new_optimizer(recipe: &Recipe, step: u64) -> ModuleOptimizer {
    let decay = recipe
        .reinforcement
        .map(|phase| phase.weight_decay)
        .filter(|&decay| decay > 0.0 && step > recipe.imitation_steps());
    AdamConfig::new().with_weight_decay(decay.map(WeightDecayConfig::new)).init()
}

fn share_done(step: u64, steps: u64) -> f64 {
    (step as f64 + 0.5) / steps as f64
}

impl<'a> Learner<'a> {
    pub fn new(recipe: &'a Recipe, devices: &'a Devices, source: Source, elites: &[Elite]) -> Result<Self> {
        let example = |elite: &Elite| Example::new(elite.instance.clone(), elite.plan.plan().clone());
        Ok(Self {
            examples: elites.iter().filter(|_| recipe.imitation_steps() > 0).map(example).collect(),
            reinforcer: recipe
                .reinforcement
                .map(|phase| Reinforcer::new(recipe, phase, source, elites))
                .transpose()?,
            recipe,
            devices,
        })
    }

    /// `gaps` are the last validation's, by kind.
    pub fn step(&self, state: &mut State, gaps: &[f64]) -> Result<Outcome> {
        // A stream for each step, so that a resumed run repeats an unbroken one.
        let (step, random) = (state.step, &mut seeded(self.recipe.seed, state.step));
        let (gradient, rate, instances) = match (self.recipe.imitation, &self.reinforcer) {
            (Some(phase), _) if step < phase.steps => {
                let rate = phase.learning_rate * Schedule::Linear.factor(share_done(step, phase.steps));
                (self.imitate(&state.policy, phase, random)?, rate, 0)
            }
            (_, Some(reinforcer)) => {
                let (phase, step) = (reinforcer.phase, step - self.recipe.imitation_steps());
                if step == 0 {
                    // The two phases' gradients differ in size, so Adam's averages must not carry over.
                    state.optimizer = new_optimizer(self.recipe, state.step + 1);
                }
                let done = share_done(step, phase.steps);
                let rate = phase.learning_rate * phase.schedule.factor(done);
                let batches = 1 + usize::from(reinforcer.technique.is_meta_learning);
                (
                    self.reinforce(&state.policy, reinforcer, (done, rate), gaps, random)?,
                    rate,
                    batches * phase.instances,
                )
            }
            _ => anyhow::bail!("the recipe has no step {step}"),
        };
        ensure!(
            gradient.loss.is_finite(),
            "the loss is not finite at step {}; lower the learning rate",
            step + 1
        );
        state.policy = state.optimizer.step(rate, state.policy.clone(), gradient.values);
        state.step += 1;
        Ok(Outcome { loss: gradient.loss, instances })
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
