//! The instance that the user's options and edits apply to. It is the run's, unless a later one was refused.

use std::rc::Rc;

use frontend::{Begin, Input, Request, Source, Subject};
use shared::formats::{InstanceOptions, PREVIEW_ROWS, SheetEdit};
use shared::refusal::Refusal;

use super::Session;
use crate::run_view::Provenance;

pub struct Desk {
    pub subject: Rc<Subject>,
    pub refusal: Option<Refusal>,
    /// It changes when what has been typed into the preview no longer holds.
    pub epoch: usize,
    provenance: Provenance,
}

impl Session {
    /// Takes up what the oldest job has opened, or been refused for.
    pub(super) fn adopt(&mut self, mut subject: Subject, refusal: Option<Refusal>, provenance: Provenance) {
        let is_source = |input: &Input| matches!(input, Input::Source(_));
        let Some(job) = self.pending.front().filter(|job| job.is_new_work) else { return };
        let Some(desk) = &self.desk else {
            return self.lay_out(Desk { subject: subject.into(), refusal, epoch: 0, provenance });
        };
        let is_same_file = desk.subject.source.instance == subject.source.instance;
        // A later job holds later edits, and solving the run again must not discard a half-mended sheet.
        let is_outdated = is_same_file && self.pending.iter().skip(1).any(|later| is_source(&later.input));
        if is_outdated
            || is_source(&job.input) && desk.refusal.is_some() && desk.subject.source != subject.source
        {
            return;
        }
        let (epoch, first_row) = (
            desk.epoch + usize::from(!is_source(&job.input)),
            desk.subject.preview.as_ref().map_or(0, |preview| preview.first_row),
        );
        if refusal.is_none() && desk.refusal.is_some() {
            self.alert = None;
        }
        if is_same_file && refusal.is_none() && first_row > 0 {
            subject.preview = desk.subject.preview.clone();
            self.send(Request::Preview(subject.source.clone(), first_row));
        }
        self.lay_out(Desk { subject: subject.into(), refusal, epoch, provenance });
    }

    fn lay_out(&mut self, desk: Desk) {
        if desk.provenance == Provenance::Own {
            self.keep_draft(&desk.subject, desk.refusal.is_some());
        }
        self.desk = Some(desk);
    }

    /// The subject's file, if the plan on show is not for the subject as it now stands.
    pub fn unplanned(&self) -> Option<&str> {
        let (source, run) = (&self.desk.as_ref()?.subject.source, self.run.as_ref()?);
        (source != run.source()).then_some(&source.instance.name)
    }

    /// Makes the run's instance the subject again.
    pub(super) fn discard_unplanned(&mut self) {
        if let (Some(run), Some(desk)) = (&self.run, &self.desk) {
            self.alert = None;
            self.lay_out(Desk {
                subject: run.scene.subject.clone().into(),
                refusal: None,
                epoch: desk.epoch + 1,
                provenance: run.provenance,
            });
        }
    }

    /// The subject changes at once, so that a second change need not wait for the answer to the first.
    fn change_subject(&mut self, change: impl FnOnce(&mut Subject)) -> Option<(Source, Provenance)> {
        let desk = self.desk.as_mut()?;
        change(Rc::make_mut(&mut desk.subject));
        Some((desk.subject.source.clone(), desk.provenance))
    }

    pub(super) fn set_options(&mut self, options: InstanceOptions) {
        if let Some((source, provenance)) = self.change_subject(|subject| subject.source.options = options) {
            self.solve(Input::Source(source), Begin::Build, Some(provenance));
        }
    }

    /// `None` undoes the last edit.
    pub(super) fn edit(&mut self, edit: Option<SheetEdit>) {
        self.desk.iter_mut().for_each(|desk| desk.epoch += usize::from(edit.is_none()));
        let changed = self.change_subject(|Subject { source, preview, .. }| {
            // The rows on show must be counted as the next edit will count them.
            match (&edit, preview) {
                (Some(SheetEdit::Remove { row }), Some(preview)) => {
                    preview.first_row -= usize::from(*row < preview.first_row);
                    preview.rows.retain(|(index, ..)| index != row);
                    preview.rows.iter_mut().for_each(|(index, ..)| *index -= usize::from(*index > *row));
                }
                (Some(SheetEdit::Add { .. }), Some(preview)) => {
                    preview.first_row = (preview.row_count + 1).saturating_sub(PREVIEW_ROWS)
                }
                (None, Some(preview)) => preview.rows.clear(),
                _ => {}
            }
            match edit {
                Some(edit) => source.options.edits.push(edit),
                None => drop(source.options.edits.pop()),
            }
        });
        if let Some((source, provenance)) = changed {
            // An edited sample or link is the user's own work, but it does not replace any other.
            let provenance = if self.keeping.own.is_none() { Provenance::Own } else { provenance };
            let plan = self.best_foothold().and_then(|foothold| foothold.plan_for(&source));
            self.solve(Input::Source(source), plan.map_or(Begin::Build, Begin::Continue), Some(provenance));
        }
    }
}
