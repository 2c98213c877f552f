//! How a plan is improved: which search, and what it may change.

use std::sync::Arc;

use shared::delegation::Backbone;
use shared::instance::{Geometry, Instance, Metric, Problem};

use super::rule::Rule;
use crate::guide::Selector;

const LEAST_SEGMENTED_STOPS: usize = 1500;
const LEAST_SEGMENTED_ROUTE: f64 = 80.0;

#[derive(Clone, Default)]
#[allow(clippy::large_enum_variant, reason = "a solve makes only one")]
pub enum Search {
    /// Our own, on the whole plan.
    #[default]
    Anneal,
    /// Steps of our search, on neighbouring routes that are drawn at random.
    Lns,
    /// The same, on the routes that the selector expects the most of.
    L2d(Selector),
    /// Steps of another solver.
    External(Arc<dyn Backbone>),
}

impl Search {
    /// Whether the shipped segmenter saves time, as measured in docs/l2seg.md.
    pub fn gains_by_segments(&self, instance: &Instance) -> bool {
        let load: f64 = instance.stops().map(|stop| instance.demand(stop) as f64).sum();
        let stops = instance.stops().len();
        let route_stops = stops as f64 * instance.limits().capacity as f64 / load.max(1.0);
        let is_like_its_labels = instance.problem() == Problem::Cvrp
            && matches!(instance.distances().geometry(), Geometry::Coordinates(Metric::Euclidean, _))
            && instance.limits().route_length.is_none();
        match self {
            _ if !is_like_its_labels || stops < LEAST_SEGMENTED_STOPS => false,
            Self::Anneal => false,
            Self::Lns | Self::L2d(_) => route_stops >= LEAST_SEGMENTED_ROUTE,
            Self::External(_) => true,
        }
    }
}

#[derive(Clone, Default)]
pub struct Method {
    pub search: Search,
    pub rule: Option<Rule>,
}
