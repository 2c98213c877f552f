//! Coming back to the best plan, when a run fails or its worker is lost.

use frontend::{Begin, Input, Phase, Processor, Source};
use shared::formats::SheetEdit;
use shared::plan::Plan;

use super::{Pending, Session};
use crate::run_view::{Provenance, RunView};

/// After so many in a row, another worker would only fail again.
const MOST_RECOVERIES: usize = 2;

/// What it takes to come back to a run.
#[derive(Clone)]
pub struct Foothold {
    source: Source,
    provenance: Provenance,
    /// In positions, of which there are `rows`.
    plan: Plan,
    rows: usize,
}

impl Foothold {
    fn restoring(self) -> Pending {
        Pending::recovery(Input::Source(self.source), Begin::Restore(self.plan), self.provenance)
    }

    /// The plan, for the same sheet with other edits.
    pub fn plan_for(self, edited: &Source) -> Option<Plan> {
        let Self { source, mut plan, mut rows, .. } = self;
        let [old, new] = [&source, edited].map(|source| &source.options.edits);
        let common = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let undone = old[common..].iter().rev().map(|edit| (edit, false));
        for (edit, is_made) in undone.chain(new[common..].iter().map(|edit| (edit, true))) {
            let (row, is_gone) = match *edit {
                SheetEdit::Set { .. } => continue,
                SheetEdit::Remove { row } => (row, is_made),
                SheetEdit::Add { .. } => (rows - usize::from(!is_made), !is_made),
            };
            let moved = |position: usize| if is_gone { position.saturating_sub(1) } else { position + 1 };
            plan.routes.iter_mut().for_each(|stops| stops.retain(|&stop| !is_gone || stop != row));
            plan.routes
                .iter_mut()
                .flatten()
                .filter(|stop| **stop >= row)
                .for_each(|stop| *stop = moved(*stop));
            rows = moved(rows);
        }
        (source.instance == edited.instance).then_some(plan)
    }
}

impl Session {
    /// The current run's plan, or else the last one that there was.
    pub(super) fn best_foothold(&self) -> Option<Foothold> {
        let of_run = |run: &RunView| {
            let (source, rows) = (run.source().clone(), run.scene.points.len());
            Some(Foothold { source, provenance: run.provenance, plan: run.best_in_positions()?, rows })
        };
        self.run.as_ref().and_then(of_run).or(self.foothold.clone())
    }

    /// A run that has found no plan gives way to the last one that did.
    pub(super) fn fail(&mut self, cause: &str) {
        self.alert = Some(format!("{cause}."));
        self.run.iter_mut().for_each(|run| run.phase = Phase::Done);
        if self.run.as_ref().is_none_or(|run| run.best.is_none()) {
            self.fall_back();
        }
    }

    pub(super) fn fall_back(&mut self) {
        if let Some(foothold) = self.best_foothold().filter(|_| self.pending.is_empty()) {
            self.submit(foothold.restoring());
        }
    }

    pub(super) fn lose_worker(&mut self) {
        self.save();
        (self.worker, self.is_run_held) = (None, false);
        self.pending.clear();
        self.run.iter_mut().for_each(|run| run.phase = Phase::Done);
    }

    /// A new worker takes over, on the CPU.
    pub(super) fn recover(&mut self, what: &str) {
        let unanswered = self.pending.pop_back().filter(|pending| pending.is_new_work);
        let interrupted = self.run.as_ref().filter(|run| run.phase != Phase::Done).map(|run| {
            let begin = run.best_in_positions().map_or(Begin::Build, Begin::Continue);
            Pending::recovery(Input::Source(run.source().clone()), begin, run.provenance)
        });
        self.lose_worker();
        (self.choices.processor, self.failures) = (Some(Processor::Cpu), self.failures + 1);

        // What was under way may be the cause, so it is tried only once more.
        let under_way = unanswered.or(interrupted).filter(|_| self.failures == 1);
        let (job, outcome) =
            match (under_way, self.best_foothold().filter(|_| self.failures <= MOST_RECOVERIES)) {
                (Some(job), _) => (Some(job), "It carries on with the CPU, and no plan is lost"),
                (None, Some(foothold)) => (
                    Some(foothold.restoring()),
                    "The best plan is kept, and Continue carries on with the CPU",
                ),
                (None, None) => (None, "Reload the page, or give the file again"),
            };
        self.alert = Some(format!("{what}. {outcome}."));
        job.into_iter().for_each(|job| self.submit(job));
    }
}
