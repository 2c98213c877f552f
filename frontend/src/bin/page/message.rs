//! All that can happen to the page.

use frontend::link::Fault;
use frontend::{Backbone, Choices, NamedBytes, Reply, Request};
use gloo::file::FileList;
use shared::formats::{InstanceOptions, SheetEdit};
use shared::generate::Sample;
use shared::refusal::Refusal;

use crate::map::{Gesture, Layer};
use crate::panels::Tab;
use crate::playback::Control;
use crate::run_view::Provenance;

pub enum Message {
    Picked(FileList),
    Pasted(NamedBytes),
    /// Files have been read, or fetched for a link. With the session's ticket for them.
    Read(u64, Result<Vec<NamedBytes>, Refusal>, Provenance),
    AddressChanged,
    /// Whether the browser has a GPU that is worth the larger worker.
    Probed(bool),
    /// Whether the files that a link names on other hosts may be fetched.
    Consented(bool),
    Act(Action),
    Heard(Result<Reply, Fault>),
    Tick,
    Play(Control),
    Map(Gesture),
    Draw,
    Show(Layer),
    Open(Tab),
    SelectRoute(usize),
    ListMoreRoutes,
    /// EPR's K.
    SetPatternLength(usize),
    Printed,
}

/// What the user asks of the session.
pub enum Action {
    Sample(Sample),
    SampleSheet(u64),
    Choose(Choices),
    /// It replaces the user's own policy.
    ChooseBackbone(Backbone),
    ForgetModel(usize),
    SetOptions(Result<InstanceOptions, Refusal>),
    Edit(SheetEdit),
    UndoEdit,
    DiscardUnplanned,
    SolveAgain,
    Continue,
    ContinueFromRival,
    Reopen,
    Save,
    ClearSaved,
    DismissAlert,
    Send(Request),
}
