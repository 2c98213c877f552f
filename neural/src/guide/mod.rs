//! The networks that guide a search: L2Seg's segmenter, and Learning to Delegate's selector.

mod group_features;
mod loss;
mod plan_graph;
mod segmenter;
mod selector;

use burn::tensor::{Device, Tensor, TensorData};
use serde::{Deserialize, Serialize};

pub use self::group_features::{GroupFeatures, Surveyor};
pub use self::loss::{CountUnit, SegmentLoss};
pub use self::plan_graph::PlanGraph;
pub use self::segmenter::Segmenter;
pub use self::selector::Selector;

pub(crate) const SEGMENTER_FEATURES: &str = "plan-graph-1";
pub(crate) const SELECTOR_FEATURES: &str = "route-groups-1";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    pub width: usize,
    /// The segmenter's graph layers, or the selector's transformer layers.
    pub layers: usize,
    pub heads: usize,
}

/// Keeps a ratio between -3 and 3, nearly unchanged where it is small, and costs less than a logarithm.
fn squashed(ratio: f32) -> f32 {
    3.0 * ratio / (3.0 + ratio.abs())
}

/// How far a search has come, from its iterations for each stop.
fn maturity(experience: f64) -> f32 {
    (experience.ln_1p() / 4.0) as f32
}

fn rows<const WIDTH: usize>(rows: &[[f32; WIDTH]], device: &Device) -> Tensor<2> {
    Tensor::from_data(TensorData::new(rows.as_flattened().to_vec(), [rows.len(), WIDTH]), device)
}
