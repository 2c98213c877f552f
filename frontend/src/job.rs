//! What the page asks of its worker. A job is complete in itself, so a new worker can take over from a lost one.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use shared::formats::ExportFormat;
use shared::generate::Sample;
use shared::plan::Plan;

use crate::{Choices, NamedBytes, Source};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    /// Any of an instance, a road matrix, a plan and weights. Without an instance, they are for the other input.
    Files(Rc<Vec<NamedBytes>>, Option<Box<Input>>),
    Sample(Sample),
    /// A small spreadsheet of deliveries, from this seed.
    SampleSheet(u64),
    Source(Source),
    /// As `Source::pack` gives it.
    Packed(Rc<str>),
}

/// These plans list each stop by its position in the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Begin {
    Build,
    /// Search on from a plan, which is repaired first if it must be.
    Continue(Plan),
    /// Check a plan and show it.
    Restore(Plan),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub input: Input,
    pub begin: Begin,
    pub choices: Choices,
    /// The user's own, from earlier jobs.
    pub weights: Vec<Rc<NamedBytes>>,
    /// Whether the search waits for `Request::Proceed`, while the page plays the policy's steps.
    pub is_watched: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// The last of its replies is `Reply::Answered`. A refusal leaves the current run as it is.
    Solve(Box<Job>),
    Proceed,
    Stop,
    Export(ExportFormat),
    DriverSheets,
    /// EPR's patterns of so many nodes.
    Patterns(usize),
    /// The segmenter's view of the best plan.
    Segments,
    /// A spreadsheet's rows, from this one on.
    Preview(Source, usize),
}
