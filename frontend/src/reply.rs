//! What the worker tells the page.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use shared::event::{Origin, Segmentation};
use shared::formats::{Benchmark, ExportFormat, Preview};
use shared::instance::{Node, Point, Problem};
use shared::plan::Plan;
use shared::refusal::Refusal;

use crate::{Choices, NamedBytes, Processor, Source};

pub type Edge = (Node, Node);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// The worker has loaded. It would miss a request sent before this.
    Ready,
    Opened(Box<Scene>),
    Compared(Rival),
    /// With the instance, if other options might mend it.
    Refused(Refusal, Option<Subject>),
    /// The oldest job has had all its replies but the updates.
    Answered,
    Updated(Update),
    /// The run has ended early.
    Failed(String),
    /// The GPU has failed, and this worker cannot open another.
    DeviceLost(String),
    Exported(NamedBytes),
    /// A header, and then a row for each visit, which begins with its route's number.
    DriverSheets(Vec<Vec<String>>),
    Patterns(Patterns),
    Segments(Result<Segmentation, String>),
    Previewed(Option<Preview>),
}

/// The instance that the user's options and edits apply to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub source: Source,
    /// As `Source::pack` gives it.
    pub packed: Option<Rc<str>>,
    /// If it is a spreadsheet.
    pub preview: Option<Preview>,
}

/// Weights that the user has given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub file: Rc<NamedBytes>,
    pub is_policy: bool,
    /// A sentence on what they are and how they were trained.
    pub provenance: String,
    pub recipe: String,
}

/// What the page needs to know of an instance. The lists have an entry for each node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub name: String,
    pub problem: Problem,
    pub points: Vec<Point>,
    pub labels: Vec<String>,
    pub demands: Vec<f64>,
    /// In the file.
    pub positions: Vec<usize>,
    /// The spreadsheet's other columns, by their headers.
    pub columns: Vec<(String, Vec<String>)>,
    pub capacity: f64,
    pub is_in_kilometres: bool,
    pub benchmark: Option<Benchmark>,
    pub notes: Vec<String>,
    pub formats: Vec<ExportFormat>,
    pub subject: Subject,
    pub processor: Processor,
    pub origin: Origin,
    /// The job's, but changed so that weights that have just been given are used.
    pub choices: Choices,
    pub models: Vec<Model>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Constructing,
    /// The first plan is built, and the search waits to be told to proceed.
    Waiting,
    Improving,
    Done,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SearchEffort {
    /// Without loading, construction and animation.
    pub seconds: f64,
    pub workers: usize,
    /// On each worker.
    pub iterations: u64,
}

/// One choice of the policy. A route's first stop has no `from`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub from: Option<Node>,
    pub to: Node,
    /// The likeliest candidates, with their probabilities. A forced step has none.
    pub odds: Vec<(Node, f32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    pub load: f64,
    pub length: f64,
}

/// A plan that has passed the checker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    pub plan: Plan,
    pub cost: f64,
    /// For each route.
    pub figures: Vec<Figures>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Update {
    pub phase: Phase,
    /// Given when construction ends. A stopped policy gives way to savings.
    pub origin: Option<Origin>,
    pub search: SearchEffort,
    /// Since the last update.
    pub steps: Vec<Step>,
    pub better: Option<Shown>,
    /// What the search is working on.
    pub segmentation: Option<Segmentation>,
}

/// A plan that the user has given, and the checker's verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rival {
    pub name: String,
    pub plan: Plan,
    pub cost: f64,
    /// The first few.
    pub faults: Vec<String>,
}

/// The first plan as a rollout, with the best plan as its elite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patterns {
    pub rollout: Plan,
    /// The edges of the rollout's windows that the elite has too, and of those that it lacks.
    pub marked: [Vec<Edge>; 2],
    pub windows: [usize; 2],
}
