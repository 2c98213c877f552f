//! The one interface through which any solver takes a step, on a whole instance or a reduced one.

use std::sync::Arc;

use crate::instance::Instance;
use crate::plan::Plan;
use crate::random::Random;
use crate::search::{self, Progress, Search};
use crate::segments::Cutting;

/// At most a few milliseconds of search.
const ITERATIONS_PER_ADVANCE: u64 = 128;
/// A step's iterations for each piece: so many, and this share of those so far.
const FIRST_EFFORT: f64 = 10.0;
const EFFORT_GROWTH: f64 = 0.15;

/// What went wrong, and what the user can do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BackboneError(pub String);

pub trait Backbone: Send + Sync {
    /// Whether a step takes every route, and not a few neighbouring ones.
    fn takes_whole_plans(&self) -> bool;

    /// How much of a plan to leave open to one step.
    fn cutting(&self) -> Cutting;

    /// The iterations of one step, after `experience` iterations for each stop of the whole instance.
    fn step_length(&self, instance: &Instance, experience: f64) -> u64;

    fn begin(
        &self,
        instance: Arc<Instance>,
        start: &Plan,
        iterations: u64,
        random: Random,
    ) -> Result<Box<dyn Step>, BackboneError>;
}

pub trait Step: Send {
    /// Works or waits for a moment. Returns whether the step is over.
    fn advance(&mut self) -> Result<bool, BackboneError>;

    /// The best plan found, whether or not the step is over. It is checked before it is used.
    fn end(&mut self) -> Result<Option<Plan>, BackboneError>;
}

/// Our own search, as the backbone of LNS and L2D.
pub struct OwnSearch;

struct SearchStep {
    search: Box<dyn Search>,
    done: u64,
    iterations: u64,
}

impl Backbone for OwnSearch {
    fn takes_whole_plans(&self) -> bool {
        false
    }

    fn cutting(&self) -> Cutting {
        Cutting { share: 0.6, noise: 0.2, window: None }
    }

    /// Short steps gain the most at first, and longer ones are needed as the plan gets better.
    fn step_length(&self, instance: &Instance, experience: f64) -> u64 {
        (instance.stops().len() as f64 / instance.stops_per_piece()
            * (FIRST_EFFORT + EFFORT_GROWTH * experience)) as u64
    }

    fn begin(
        &self,
        instance: Arc<Instance>,
        start: &Plan,
        iterations: u64,
        random: Random,
    ) -> Result<Box<dyn Step>, BackboneError> {
        Ok(Box::new(SearchStep { search: search::begin(instance, start, random), done: 0, iterations }))
    }
}

impl Step for SearchStep {
    fn advance(&mut self) -> Result<bool, BackboneError> {
        let batch = (self.iterations - self.done).min(ITERATIONS_PER_ADVANCE);
        self.search.run(batch, Progress::counted(self.done, self.iterations));
        self.done += batch;
        Ok(self.done == self.iterations)
    }

    fn end(&mut self) -> Result<Option<Plan>, BackboneError> {
        Ok(self.search.best())
    }
}
