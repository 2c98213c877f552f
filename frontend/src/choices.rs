//! How the user wants an instance solved.

use serde::{Deserialize, Serialize};
use shared::instance::Problem;

pub const MOST_WORKERS: usize = 16;

/// One of a few options.
pub trait Choice: Copy + PartialEq + 'static {
    /// Each with its key in addresses and markup, and its name for people.
    const ALL: &[(Self, &str, &str)];

    fn key(self) -> &'static str {
        Self::ALL.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }

    fn name(self) -> &'static str {
        Self::ALL.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.2)
    }

    fn of_key(key: &str) -> Option<Self> {
        Self::ALL.iter().find(|entry| entry.1 == key).map(|entry| entry.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Processor {
    WebGpu,
    Cpu,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Backbone {
    #[default]
    Local,
    Pomo,
    SymPomo,
    OmniPomo,
    ElgPomo,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SearchChoice {
    #[default]
    Anneal,
    Lns,
    L2d,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SegmentChoice {
    #[default]
    Auto,
    Learned,
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    pub backbone: Backbone,
    pub search: SearchChoice,
    pub segment: SegmentChoice,
    /// For the search, after construction. Without it the effort follows the instance's size.
    pub seconds: Option<f64>,
    pub seed: u64,
    pub processor: Option<Processor>,
    /// How many workers share the search.
    pub workers: Option<usize>,
}

impl Choice for Processor {
    const ALL: &[(Self, &str, &str)] = &[(Self::WebGpu, "webgpu", "WebGPU"), (Self::Cpu, "cpu", "CPU")];
}

impl Choice for Backbone {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Local, "local", "Local policy"),
        (Self::Pomo, "pomo", "POMO"),
        (Self::SymPomo, "sym-pomo", "Sym-POMO"),
        (Self::OmniPomo, "omni-pomo", "Omni-POMO"),
        (Self::ElgPomo, "elg-pomo", "ELG-POMO"),
    ];
}

impl Choice for SearchChoice {
    const ALL: &[(Self, &str, &str)] =
        &[(Self::Anneal, "anneal", "Annealing"), (Self::Lns, "lns", "LNS"), (Self::L2d, "l2d", "L2D")];
}

impl Choice for SegmentChoice {
    const ALL: &[(Self, &str, &str)] =
        &[(Self::Auto, "auto", "Auto"), (Self::Learned, "learned", "L2Seg"), (Self::None, "none", "None")];
}

impl Backbone {
    /// Its name in the folder of models.
    pub fn model(self, problem: Problem) -> String {
        let prefix = if self == Self::Local { String::new() } else { format!("{}-", self.key()) };
        format!("{prefix}{problem}").to_lowercase()
    }
}
