//! One step from start to end: take the routes, reduce them, solve, recover and check.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Backbone, BackboneError, Part, Step};
use crate::checker::certify;
use crate::instance::{Cost, Instance, Node};
use crate::plan::Plan;
use crate::random::seeded;
use crate::segments::{Reduction, changed_edges};

/// A tour of fewer nodes has no other order.
const LEAST_NODES: usize = 3;

/// All that another thread or worker needs to take a step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub routes: Vec<Vec<Node>>,
    pub vehicles: Option<usize>,
    /// For each node of the `Part`, whether the edge after it may change. All may if `None`.
    pub cuts: Option<Vec<bool>>,
    /// As in `Backbone::step_length`.
    pub experience: f64,
    /// The step is so many times as long as the backbone would make it, up to `most_iterations`.
    pub lengthening: u64,
    pub most_iterations: u64,
    pub seed: u64,
}

/// What a step found. If it gained nothing, it has no routes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    pub iterations: u64,
    pub gain: Cost,
    pub routes: Vec<Vec<Node>>,
    /// The task's edges that are gone, in the nodes of its `Part`.
    pub changed: Vec<(Node, Node)>,
}

pub struct Job {
    part: Part,
    reduction: Option<Reduction>,
    step: Option<Box<dyn Step>>,
    iterations: u64,
}

impl Task {
    pub fn part(&self, whole: &Instance) -> Part {
        Part::new(whole, &self.routes, self.vehicles)
    }

    pub fn begin(&self, whole: &Instance, backbone: &dyn Backbone) -> Result<Job, BackboneError> {
        let part = self.part(whole);
        let reduction = self.cuts.as_ref().map(|cuts| Reduction::new(&part.instance, &part.plan, cuts));
        let (instance, start) = reduction
            .as_ref()
            .map_or((&part.instance, &part.plan), |reduced| (&reduced.instance, &reduced.plan));
        let iterations = backbone.step_length(instance, self.experience).saturating_mul(self.lengthening);
        let iterations = iterations.min(self.most_iterations).max(1);
        let step = (instance.node_count() >= LEAST_NODES)
            .then(|| backbone.begin(instance.clone(), start, iterations, seeded(self.seed, 0)))
            .transpose()?;
        Ok(Job { part, reduction, step, iterations })
    }

    /// The whole step at once.
    pub fn run(&self, whole: &Instance, backbone: &dyn Backbone) -> Result<Revision, BackboneError> {
        let mut job = self.begin(whole, backbone)?;
        while !job.advance()? {}
        job.end()
    }
}

impl Job {
    /// Returns whether the step is over.
    pub fn advance(&mut self) -> Result<bool, BackboneError> {
        self.step.as_mut().map_or(Ok(true), |step| step.advance())
    }

    /// It may be called before the step is over.
    pub fn end(mut self) -> Result<Revision, BackboneError> {
        let unchanged = Revision { iterations: self.iterations, ..Revision::default() };
        let Some(mut plan) = self.step.as_mut().map(|step| step.end()).transpose()?.flatten() else {
            return Ok(unchanged);
        };
        if let Some(reduction) = &self.reduction {
            plan = reduction.recover(&checked(&reduction.instance, plan)?);
        }
        let Part { instance, plan: before, .. } = &self.part;
        let plan = checked(instance, plan)?;
        let gain = before.cost(instance) - plan.cost(instance);
        if gain <= 0 {
            return Ok(unchanged);
        }
        let changed = changed_edges(instance, before, &plan);
        Ok(Revision { gain, routes: self.part.outward(&plan.routes), changed, ..unchanged })
    }
}

fn checked(instance: &Arc<Instance>, plan: Plan) -> Result<Plan, BackboneError> {
    certify(instance, plan).map(|checked| checked.plan().clone()).map_err(|report| {
        BackboneError(format!("the backbone's answer is not feasible: {}", report.violations[0].kind()))
    })
}
