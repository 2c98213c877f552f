//! Counting effort without a clock, so that an iteration takes about as long in every stage.

use crate::instance::{Geometry, Instance};

/// A unit of effort. Each step prices itself by what it has looked at.
/// It has 64 bits in wasm too, where a `usize` would overflow within seconds.
pub type Work = u64;

const WORK_PER_ITERATION: Work = 30_000;
/// Caps an iteration, so that a tiny instance finishes at once.
const MOST_ITERATION_WORK_PER_NODE: Work = 300;
/// Beyond this size a matrix outgrows the cache, and trigonometry is no longer tabulated.
const MOST_NODES_WITH_QUICK_COSTS: usize = 1_500;
const SLOW_COST_FACTOR: Work = 3;

pub fn work_per_iteration(instance: &Instance) -> Work {
    let is_flat =
        matches!(instance.distances().geometry(), Geometry::Coordinates(metric, _) if !metric.is_spherical());
    if is_flat || instance.node_count() <= MOST_NODES_WITH_QUICK_COSTS {
        WORK_PER_ITERATION.min(MOST_ITERATION_WORK_PER_NODE * instance.node_count() as Work)
    } else {
        WORK_PER_ITERATION / SLOW_COST_FACTOR
    }
}
