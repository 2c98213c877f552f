//! What the worker's replies and failures do to the session.

use std::rc::Rc;

use frontend::link::Fault;
use frontend::{Choices, Input, Reply, Request, Scene, Source};

use super::Session;
use crate::browser;
use crate::panels::OPENING_SAMPLE;
use crate::run_view::{Provenance, RunView};

impl Session {
    pub fn hear(&mut self, reply: Result<Reply, Fault>) {
        match reply {
            Ok(reply) => self.take_in(reply),
            Err(Fault::Crashed) => self.recover("The solver crashed, or could not be loaded"),
            Err(Fault::OtherBuild) => {
                self.lose_worker();
                self.alert = Some(
                    "A new version of Routeloom has been published. Reload the page to go on with it.".into(),
                );
            }
        }
    }

    fn take_in(&mut self, reply: Reply) {
        match (reply, &mut self.run) {
            (Reply::Ready, _) => self.worker.iter_mut().for_each(|worker| worker.note_ready()),
            (Reply::Opened(scene), _) => self.open(*scene),
            (Reply::Refused(refusal, subject), _) => {
                self.alert = Some(refusal.to_string());
                if let Some(subject) = subject {
                    let provenance = self.provenance_of(&subject.source);
                    self.adopt(subject, Some(refusal), provenance);
                    // Nobody asked for it, and its plan must not pass for that of the refused file.
                    if self.run.take_if(|run| run.provenance == Provenance::Sample(OPENING_SAMPLE)).is_some()
                    {
                        self.send(Request::Stop);
                    }
                }
            }
            (Reply::Answered, _) => {
                let was_new_work = self.pending.pop_front().is_some_and(|pending| pending.is_new_work);
                // The job that this worker was started for has been refused, so the run on show must be handed to it.
                if !self.is_run_held && was_new_work {
                    self.fall_back();
                }
            }
            (Reply::Failed(cause), _) => self.fail(&cause),
            (Reply::DeviceLost(cause), _) => self.recover(&format!("The GPU was lost ({cause})")),
            (Reply::Exported(file), _) => self.last_download = browser::download(&file),
            (Reply::DriverSheets(rows), _) => self.driver_sheets = Some(rows),
            (Reply::Previewed(preview), _) => {
                self.desk
                    .iter_mut()
                    .for_each(|desk| Rc::make_mut(&mut desk.subject).preview = preview.clone());
            }
            (_, None) => {}
            (Reply::Compared(rival), Some(run)) => run.rival = Some(rival),
            (Reply::Patterns(patterns), Some(run)) => run.patterns = Some(patterns),
            (Reply::Segments(segmentation), Some(run)) => run.segmentation = Some(segmentation),
            (Reply::Updated(update), Some(run)) => {
                let is_better = update.better.is_some();
                run.apply(update);
                if is_better {
                    self.save_if_due();
                }
            }
        }
    }

    /// Of the oldest job's instance. Files that bring no other instance do not change it.
    fn provenance_of(&self, source: &Source) -> Provenance {
        let job = self.pending.front();
        let known = self
            .run
            .as_ref()
            .filter(|run| run.source().instance == source.instance)
            .map(|run| run.provenance);
        let stated = job.and_then(|job| job.provenance);
        let is_files = job.is_some_and(|job| matches!(job.input, Input::Files(..)));
        match if is_files { known.or(stated) } else { stated.or(known) }.unwrap_or(Provenance::Own) {
            Provenance::Sample(_) if source.matrix.is_some() || source.options != Default::default() => {
                Provenance::Passing
            }
            provenance => provenance,
        }
    }

    fn open(&mut self, scene: Scene) {
        let (provenance, is_watched) = (
            self.provenance_of(&scene.subject.source),
            self.pending.front().is_some_and(|job| job.is_watched),
        );
        self.save();
        (self.foothold, self.is_run_held) = (self.best_foothold(), true);
        // A later job holds later choices.
        if self.pending.len() == 1 {
            self.choices = Choices { processor: self.choices.processor, ..scene.choices };
            self.models = scene.models.clone();
        }
        self.adopt(scene.subject.clone(), None, provenance);
        self.keeping.begin_run();
        self.run = Some(RunView::new(scene, provenance, is_watched, self.run.as_ref()));
    }
}
