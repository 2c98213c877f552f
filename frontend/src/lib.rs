//! What the page and its workers have in common. The page draws and asks; the worker reads, solves
//! and exports; helpers share its search.

mod choices;
mod job;
pub mod link;
mod reply;
mod source;
pub mod worker;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use shared::search::team::{Order, Report};

pub use crate::choices::{Backbone, Choice, Choices, MOST_WORKERS, Processor, SearchChoice, SegmentChoice};
pub use crate::job::{Begin, Input, Job, Request};
pub use crate::reply::{
    Edge, Figures, Model, Patterns, Phase, Reply, Rival, Scene, SearchEffort, Shown, Step, Subject, Update,
};
pub use crate::source::{NamedBytes, Source};

/// A hash of the sources and the models.
pub const BUILD: &str = env!("BUILD");

/// From the worker to one of its helpers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Errand {
    /// With the helper's seat.
    Join(Source, usize),
    Obey(Arc<Order>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Answer {
    /// The helper would miss an errand sent before this.
    Loaded,
    Joined,
    Report(Report),
}
