//! What the page and its worker say to each other. The page draws; the worker reads, solves and exports;
//! helpers share its search.

pub mod link;
mod model;

use std::rc::Rc;
use std::sync::Arc;

use js_sys::Uint8Array;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shared::event::Origin;
use shared::formats::{Benchmark, ExportFormat, File, InstanceOptions, Loaded, read_instance};
use shared::generate::Sample;
use shared::instance::{Node, Point, Problem};
use shared::plan::Plan;
use shared::refusal::Refusal;
use shared::search::team::{Order, Report};
use wasm_bindgen::JsValue;

pub use crate::model::{Backbone, Model};

pub const MOST_WORKERS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedBytes {
    pub name: String,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl NamedBytes {
    pub fn as_file(&self) -> File<'_> {
        File { name: &self.name, bytes: &self.bytes }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Processor {
    WebGpu,
    Cpu,
}

impl Processor {
    /// As the page's address and its markup name it.
    pub fn key(self) -> &'static str {
        match self {
            Self::WebGpu => "webgpu",
            Self::Cpu => "cpu",
        }
    }
}

/// What the page's address overrides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub processor: Option<Processor>,
    /// For the search, after construction.
    pub seconds: Option<f64>,
    /// How many workers share the search.
    pub workers: Option<usize>,
    pub is_motion_reduced: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    /// An instance, a road matrix, a plan to start from, or several of these.
    Files(Vec<NamedBytes>),
    Sample(Sample),
    /// For the files last given.
    Options(InstanceOptions),
    /// The instance on show, to be built anew by another model.
    Again,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Answered by `Opened`, `Refused` or `Idle`. A refusal leaves the current run as it is.
    Solve(Input, Option<Model>, Settings),
    Stop,
    Export(ExportFormat),
}

/// The file that `Input::Options` would apply to, and its options so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub file: String,
    pub options: InstanceOptions,
}

/// What the page needs to know of an instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub name: String,
    pub problem: Problem,
    pub points: Vec<Point>,
    pub benchmark: Option<Benchmark>,
    pub notes: Vec<String>,
    pub formats: Vec<ExportFormat>,
    pub subject: Subject,
    pub processor: Processor,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    Constructing,
    Improving,
    Done,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SearchEffort {
    pub workers: usize,
    /// On each worker.
    pub iterations: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Update {
    pub phase: Phase,
    /// Given when construction ends. A stopped policy gives way to savings.
    pub origin: Option<Origin>,
    pub seconds: f64,
    pub search: SearchEffort,
    /// The stops that the policy has joined since the last update, as in `Event::StopChosen`.
    pub chosen: Vec<(Option<Node>, Node)>,
    /// A better plan, which has passed the checker, and its cost.
    pub plan: Option<(Plan, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// The worker has loaded. It would miss a request sent before this.
    Ready,
    /// The request's model, by its name, serves from now on.
    Chosen(String),
    /// There was no instance to build again.
    Idle,
    Opened(Scene),
    Refused(Refusal, Option<Subject>),
    Updated(Update),
    /// The run has ended early. If it never had a plan, the last run that did is current again.
    Failed(String),
    Exported(NamedBytes),
}

/// All that it takes to read an instance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub instance: Rc<NamedBytes>,
    pub matrix: Option<Rc<NamedBytes>>,
    pub options: InstanceOptions,
}

impl Source {
    pub fn read(&self) -> Result<Loaded, Refusal> {
        read_instance(self.instance.as_file(), self.matrix.as_deref().map(NamedBytes::as_file), &self.options)
    }
}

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

fn encode(message: &impl Serialize) -> JsValue {
    Uint8Array::from(postcard::to_allocvec(message).unwrap_or_default().as_slice()).into()
}

fn decode<T: DeserializeOwned>(data: &JsValue) -> Option<T> {
    postcard::from_bytes(&Uint8Array::new(data).to_vec()).ok()
}
