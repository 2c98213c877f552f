//! One shard of a reinforcement step: its instances, their rollouts, and the loss.

use anyhow::Result;
use burn::tensor::Tensor;
use neural::policy::{Exploration, Policy, View};
use rand::RngExt;
use shared::random::{Random, below, by_softmax};
use shared::refusal::Refusal;

use super::guidance::Epr;
use super::objective::{Emphasis, advantages, loss};
use super::recipe::{Recipe, Reinforcement};
use super::technique::Technique;
use crate::elites::Elite;
use crate::source::Source;

/// What the shards of one step have in common.
#[derive(Clone, Copy)]
pub struct Task {
    pub stops: usize,
    /// Each shard draws its own if `None`.
    pub kind: Option<usize>,
}

pub struct Reinforcer {
    pub phase: Reinforcement,
    pub technique: Technique,
    source: Source,
    epr: Option<Epr>,
    /// Those of the phase's sizes, the smallest first.
    elites: Vec<Elite>,
}

fn size(elite: &Elite) -> usize {
    elite.instance.stops().len()
}

impl Reinforcer {
    pub fn new(
        recipe: &Recipe,
        phase: Reinforcement,
        source: Source,
        elites: &[Elite],
    ) -> Result<Self, Refusal> {
        let (epr, [least, most]) = (recipe.guidance(), phase.stops);
        // A file may have fewer stops than the phase asks for.
        let least = if matches!(source, Source::Files(_)) { 0 } else { least };
        let mut elites: Vec<_> =
            elites.iter().filter(|elite| (least..=most).contains(&size(elite))).cloned().collect();
        elites.sort_by_key(size);
        if epr.is_some() && elites.is_empty() {
            let cause = format!("EPR has no elite of {least} to {most} stops");
            return Err(Refusal::new(cause, "Give the reinforcement the sizes of the elites"));
        }
        Ok(Self { phase, technique: Technique::of(recipe), source, epr, elites })
    }

    /// `done` is the share of the phase that has gone. `gaps` are the last validation's, by kind.
    pub fn task(&self, done: f64, gaps: &[f64], random: &mut Random) -> Task {
        let [least, most] = self.phase.stops;
        if !self.technique.is_meta_learning {
            return Task { stops: least + below(random, most - least + 1), kind: None };
        }
        // Sizes grow through the first nine tenths, and a kind is drawn by the softmax of its gap.
        let stops = least + ((most - least) as f64 * (done / 0.9).min(1.0)) as usize;
        let scores: Vec<_> = gaps.iter().map(|&gap| gap as f32).collect();
        let kind = match self.source {
            Source::Generated(..) => by_softmax(&scores, 1.0, random),
            Source::Files(_) => below(random, self.source.kinds()),
        };
        Task { stops, kind: Some(kind) }
    }

    /// Random elites of the one size that is nearest to `stops`.
    fn draw_elites(&self, stops: usize, random: &mut Random) -> Vec<&Elite> {
        let groups = self.elites.chunk_by(|a, b| size(a) == size(b));
        let group = groups.min_by_key(|group| size(&group[0]).abs_diff(stops)).unwrap_or_default();
        (0..self.phase.shard).map(|_| &group[below(random, group.len())]).collect()
    }

    /// The mean over the shard's rollouts. There is none if they had no choice to make.
    pub fn loss(&self, policy: &Policy, task: Task, random: &mut Random) -> Result<Option<Tensor<1>>> {
        // Drawn with or without EPR, so that the two see the same unguided instances.
        let draw: f64 = random.random();
        let guidance =
            self.epr.filter(|epr| draw < epr.p).map(|epr| (epr, self.draw_elites(task.stops, random)));
        let kind = task.kind.unwrap_or_else(|| below(random, self.source.kinds()));
        let (copies, mut views) = (self.technique.copies, Vec::new());
        for index in 0..self.phase.shard {
            let instance = match &guidance {
                Some((_, elites)) => elites[index].instance.clone(),
                None => self.source.draw(kind, task.stops, random)?,
            };
            views.push(View::symmetry(instance.clone(), below(random, View::SYMMETRIES)));
            views.extend((1..copies).map(|_| View::turned_at_random(instance.clone(), random)));
        }
        let Exploration { attempts, steps, log_probabilities, own_loss } =
            pollster::block_on(policy.explore(&views, copies, self.phase.rollouts, random))?;

        let (mut all_advantages, mut verdicts) = (Vec::new(), Vec::new());
        for (index, group) in attempts.chunks(copies * self.phase.rollouts).enumerate() {
            let unit = views[index * copies].unit_cost();
            let lengths: Vec<_> = group.iter().map(|attempt| attempt.cost as f64 / unit).collect();
            all_advantages.extend(advantages(&lengths, self.technique));
            verdicts.extend(guidance.iter().flat_map(|(epr, elites)| epr.judge(elites[index], group, unit)));
        }
        let emphases: Vec<Emphasis> = steps
            .iter()
            .map(|step| {
                let advantage = all_advantages[step.attempt];
                verdicts
                    .get(step.attempt)
                    .map_or(advantage.into(), |verdict| verdict.emphasis(step, advantage))
            })
            .collect();
        let mean = log_probabilities.map(|chosen| loss(chosen, &emphases) / attempts.len() as f32);
        Ok(mean.into_iter().chain(own_loss).reduce(Tensor::add))
    }
}
