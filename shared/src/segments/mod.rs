//! Freezing the stable parts of a plan, so that a search spends its time on the rest.

mod cuts;
mod fsta;

use serde::{Deserialize, Serialize};

pub use cuts::{Cutting, changed_edges, edge_lengths, marks, successors};
pub use fsta::{Reduction, Segment, partition};

/// For each node, the chance that a step of the search changes something there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Instability {
    /// Either of the stop's edges: the paper's p.
    pub stops: Vec<f32>,
    /// The edge after the stop.
    pub edges: Vec<f32>,
}
