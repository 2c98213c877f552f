//! What the user's actions do to the session.

use frontend::{Begin, Input};
use shared::plan::Plan;

use super::Session;
use crate::message::Action;
use crate::run_view::{Provenance, RunView};
use crate::storage::Slot;

impl Session {
    pub fn act(&mut self, action: Action) {
        match action {
            Action::Sample(sample) => {
                self.solve(Input::Sample(sample), Begin::Build, Some(Provenance::Sample(sample)))
            }
            Action::SampleSheet(seed) => {
                self.solve(Input::SampleSheet(seed), Begin::Build, Some(Provenance::Passing))
            }
            Action::Choose(choices) => {
                self.choices = choices;
                self.solve_again();
            }
            Action::ChooseBackbone(backbone) => {
                self.choices.backbone = backbone;
                self.models.retain(|model| !model.is_policy);
                self.solve_again();
            }
            Action::ForgetModel(index) => {
                self.models.remove(index);
                self.solve_again();
            }
            Action::SetOptions(Ok(options)) => self.set_options(options),
            Action::SetOptions(Err(refusal)) => self.alert = Some(refusal.to_string()),
            Action::Edit(edit) => self.edit(Some(edit)),
            Action::UndoEdit => self.edit(None),
            Action::DiscardUnplanned => self.discard_unplanned(),
            Action::SolveAgain => self.solve_again(),
            Action::Continue => self.continue_from(RunView::best_in_positions),
            Action::ContinueFromRival => {
                self.continue_from(|run| Some(run.in_positions(&run.rival.as_ref()?.plan)))
            }
            Action::Reopen => drop(self.restore(Slot::Own)),
            Action::Save => self.save(),
            Action::ClearSaved => self.keeping.clear(),
            Action::DismissAlert => self.alert = None,
            Action::Send(request) => self.send(request),
        }
    }

    fn solve_again(&mut self) {
        if let Some(input) = self.current_input() {
            self.solve(input, Begin::Build, None);
        }
    }

    fn continue_from(&mut self, plan_of: fn(&RunView) -> Option<Plan>) {
        if let Some((source, plan)) =
            self.run.as_ref().and_then(|run| Some((run.source().clone(), plan_of(run)?)))
        {
            // The same seed would only take the same path again.
            self.choices.seed = self.choices.seed.wrapping_add(1);
            self.solve(Input::Source(source), Begin::Continue(plan), None);
        }
    }
}
