//! How a plan is improved: which search, and what it may change.

use std::sync::Arc;

use shared::delegation::Backbone;
use shared::instance::{Instance, Problem};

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
    /// The rule that measured fastest, as in docs/l2seg.md. Our own search gains by none.
    pub fn best_rule(&self, instance: &Instance) -> Option<Rule> {
        let stops = instance.stops().len();
        let route_stops = stops as f64 * instance.limits().capacity as f64 / instance.total_demand().max(1.0);
        let is_as_measured = instance.problem() == Problem::Cvrp
            && instance.distances().has_coordinates()
            && stops >= LEAST_SEGMENTED_STOPS
            && route_stops >= LEAST_SEGMENTED_ROUTE;
        (matches!(self, Self::External(_)) && is_as_measured).then_some(Rule::Longest)
    }
}

#[derive(Clone, Default)]
pub struct Method {
    pub search: Search,
    pub rule: Option<Rule>,
}
