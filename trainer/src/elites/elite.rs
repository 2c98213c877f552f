//! An instance with a good plan.

use std::sync::Arc;

use anyhow::Result;
use neural::pipeline::{Effort, Solver, Start};
use shared::checker::CheckedPlan;
use shared::instance::{Geometry, Instance, Metric, Problem};
use shared::refusal::{Refusal, quote};

#[derive(Clone)]
pub struct Elite {
    pub instance: Arc<Instance>,
    pub plan: CheckedPlan,
}

/// Our search from a savings plan, on one core.
pub fn solve(instance: Arc<Instance>, iterations_per_stop: u64, seed: u64) -> Result<Elite> {
    let effort = Effort::Iterations(iterations_per_stop.saturating_mul(instance.stops().len() as u64));
    let mut solver = Solver::new(instance.clone(), Start::Savings, effort, seed);
    while !solver.is_done() {
        pollster::block_on(solver.step(0.0, |_| ()))?;
    }
    Ok(Elite { instance, plan: solver.best()? })
}

/// Refuses an instance that is more than points in the plane, demands and a capacity.
pub fn check_plain(instance: &Instance) -> Result<(), Refusal> {
    let limits = instance.limits();
    let feature = match instance.distances().geometry() {
        Geometry::Matrix { .. } => "a matrix of distances",
        Geometry::Coordinates(metric, coordinates)
            if *metric != Metric::Euclidean || coordinates.iter().any(|point| point[2] != 0.0) =>
        {
            "a metric other than the Euclidean plane"
        }
        _ if limits.route_length.is_some() => "a limit on route length",
        _ if limits.vehicles.is_some() && instance.problem() == Problem::Cvrp => "a limit on the fleet",
        _ if !instance.fixed_edges().is_empty() => "fixed edges",
        _ => return Ok(()),
    };
    Err(Refusal::new(
        format!("{} has {feature}, which training does not support", quote(instance.name())),
        "Leave it out, and keep to points in the plane with demands and a capacity",
    ))
}
