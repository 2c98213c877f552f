//! When the session is saved, and how it comes back.

use frontend::{Begin, Input, Phase, Subject};
use shared::plan::Plan;

use super::Session;
use crate::message::Action;
use crate::panels::OPENING_SAMPLE;
use crate::run_view::{Provenance, RunView};
use crate::storage::{Saved, Slot, Unsaved};
use crate::{address, browser};

/// While the search runs. Saving takes as long as the instance is large.
const SECONDS_BETWEEN_SAVES: (f64, f64) = (1.0, 1e-4);

pub struct Keeping {
    /// Why the run on show is not saved.
    pub fault: Option<Unsaved>,
    /// The name of the user's own saved instance.
    pub own: Option<String>,
    /// After the user has cleared the storage, nothing is saved until the next run.
    pub is_paused: bool,
    /// Or a tab that is only closed would write over the work of another.
    has_news: bool,
    last_saved: f64,
}

impl Keeping {
    pub(super) fn new() -> Self {
        let own = Slot::Own.load().ok().flatten().map(|saved| saved.name);
        Self { fault: None, own, is_paused: false, has_news: false, last_saved: f64::NEG_INFINITY }
    }

    pub(super) fn begin_run(&mut self) {
        (self.fault, self.is_paused, self.last_saved) = (None, false, f64::NEG_INFINITY);
    }

    pub(super) fn clear(&mut self) {
        [Slot::Own, Slot::Passing, Slot::Draft].into_iter().for_each(Slot::clear);
        (self.fault, self.own, self.is_paused) = (None, None, true);
    }
}

impl Session {
    /// Returns whether the slot held anything.
    pub(super) fn restore(&mut self, slot: Slot) -> bool {
        let Ok(Some(Saved { files, routes, .. })) = slot.load() else { return false };
        let provenance = if slot == Slot::Own { Provenance::Own } else { Provenance::Passing };
        self.solve(Input::Packed(files), Begin::Restore(Plan { routes }), Some(provenance));
        true
    }

    /// Opens the newest saved work, or else the sample, and then any sheet that was being mended.
    pub fn resume(&mut self, wants_draft: bool) {
        if self.restore(Slot::Passing) {
            return;
        }
        if !self.restore(Slot::Own) {
            self.act(Action::Sample(OPENING_SAMPLE));
        }
        if let (true, Ok(Some(draft))) = (wants_draft, Slot::Draft.load()) {
            self.solve(Input::Packed(draft.files), Begin::Build, Some(Provenance::Own));
        }
    }

    /// A refused file is worth keeping once the user has put work into it.
    pub(super) fn keep_draft(&mut self, subject: &Subject, is_refused: bool) {
        match &subject.packed {
            _ if !is_refused => Slot::Draft.clear(),
            Some(files) if subject.source.options != Default::default() => {
                let draft = Saved {
                    name: subject.source.instance.name.clone(),
                    files: files.clone(),
                    routes: Vec::new(),
                    cost: 0.0,
                };
                self.keeping.fault = Slot::Draft.save(draft).err();
            }
            _ => {}
        }
    }

    pub(super) fn save_if_due(&mut self) {
        let Some(run) = &self.run else { return };
        self.keeping.has_news = true;
        let pause = SECONDS_BETWEEN_SAVES.0 + SECONDS_BETWEEN_SAVES.1 * run.stop_count() as f64;
        if run.phase == Phase::Done || browser::now() > self.keeping.last_saved + pause {
            self.save();
        }
    }

    pub(super) fn save(&mut self) {
        // A visitor who has only looked has nothing stored, and is greeted by a solve the next time too.
        let is_wanted = |run: &&RunView| {
            self.keeping.has_news
                && !self.keeping.is_paused
                && run.provenance != Provenance::Sample(OPENING_SAMPLE)
        };
        let Some(run) = self.run.as_ref().filter(is_wanted) else { return };
        let Some(best) = &run.best else { return };
        let (name, slot) = (
            run.scene.name.clone(),
            if run.provenance == Provenance::Own { Slot::Own } else { Slot::Passing },
        );
        let work = |files| Saved {
            name: name.clone(),
            files,
            routes: run.in_positions(&best.plan).routes,
            cost: best.cost,
        };
        self.keeping.fault = run
            .scene
            .subject
            .packed
            .clone()
            .ok_or(Unsaved::Full)
            .and_then(|files| slot.save(work(files)))
            .err();
        (self.keeping.last_saved, self.keeping.has_news) = (browser::now(), false);
        if self.keeping.fault.is_none() {
            self.keeping.own = Some(name).filter(|_| slot == Slot::Own).or(self.keeping.own.take());
            // If the address cannot be changed, a reload opens the link again.
            drop(address::forget_instance(slot == Slot::Own));
        }
    }
}
