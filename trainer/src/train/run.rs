//! The loop of steps and checkpoints, with its progress.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use indicatif::HumanDuration;
use shared::random::seeded;

use super::metrics::{Row, measure};
use super::recipe::Recipe;
use super::run_folder::RunFolder;
use super::teacher::{Lesson, State, Teacher};
use crate::progress;

pub struct Run<'a> {
    pub recipe: &'a Recipe,
    pub folder: RunFolder<'a>,
    pub teacher: &'a dyn Teacher,
}

impl Run<'_> {
    pub fn finish(&mut self, state: State) -> Result<()> {
        self.advance(state).with_context(|| match self.folder.last_row() {
            Some(row) => format!("training stopped, and its checkpoint of step {} is kept", row.step),
            None => "training stopped before its first checkpoint".into(),
        })
    }

    fn advance(&mut self, mut state: State) -> Result<()> {
        let (total, (word, _)) = (self.recipe.total_steps(), measure(self.recipe.role()));
        let mut gaps = self.teacher.validate(&state.network)?;
        let mut row = self.folder.last_row().unwrap_or(Row {
            gap: gaps.all,
            best_gap: gaps.all,
            elites: self.teacher.material(),
            ..Row::default()
        });
        if self.folder.last_row().is_none() {
            self.folder.save(&state, row)?;
        }
        eprintln!("step {} of {total}: {word} {:.2}%", state.step, gaps.all);
        let bar = progress::bar("training", total).with_position(state.step);
        bar.reset_eta();
        while state.step < total {
            let (before, started, mut loss) = (row, Instant::now(), 0.0);
            while state.step < total.min(before.step.saturating_add(self.recipe.checkpoint_every)) {
                // A stream for each step, so that a resumed run repeats an unbroken one.
                let random = &mut seeded(self.recipe.seed, state.step);
                let Lesson { gradient, rate, instances } =
                    self.teacher.lesson(&mut state, &gaps.by_kind, random)?;
                state.step += 1;
                ensure!(
                    gradient.loss.is_finite(),
                    "the loss is not finite at step {}; lower the learning rate",
                    state.step
                );
                state.network = state.optimizer.step(rate, state.network, gradient.values);
                (row.step, row.instances) = (state.step, row.instances + instances as u64);
                row.seconds = before.seconds + started.elapsed().as_secs_f64();
                loss += gradient.loss;
                bar.set_message(format!("{word} {:.2}%, {}", row.gap, throughput(before, row)));
                bar.inc(1);
            }
            gaps = self.teacher.validate(&state.network)?;
            let steps = (row.step - before.step) as f64;
            row = Row {
                loss: Some(loss / steps as f32),
                gap: gaps.all,
                best_gap: gaps.all.min(row.best_gap),
                ..row
            };
            self.folder.save(&state, row)?;
            let left = Duration::try_from_secs_f64(
                started.elapsed().as_secs_f64() * (total - row.step) as f64 / steps,
            );
            let left = HumanDuration(left.unwrap_or_default());
            bar.suspend(|| {
                eprintln!(
                    "step {} of {total}: {word} {:.2}%, {}, {left} left",
                    row.step,
                    row.gap,
                    throughput(before, row)
                )
            });
        }
        bar.finish_and_clear();
        Ok(())
    }
}

fn throughput(from: Row, to: Row) -> String {
    let (count, what) = match to.instances - from.instances {
        0 => (to.step - from.step, "steps"),
        instances => (instances, "instances"),
    };
    format!("{:.1} {what} a second", count as f64 / (to.seconds - from.seconds))
}
