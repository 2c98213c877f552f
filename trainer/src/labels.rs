//! The look-ahead expert's labels: searches on training instances, with each state's look ahead.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use shared::checker::certify;
use shared::delegation::expert::LookAhead;
use shared::delegation::{Backbone, Ledger};
use shared::instance::{Instance, Problem};
use shared::random::{Random, seeded};
use shared::savings::savings;

use crate::elites::{self, Elite};
use crate::journal::{self, Entry};
use crate::source::{Source, with_route_stops};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expert {
    /// Our search on neighbouring routes, which is also L2D's step.
    Lns,
    Lkh,
}

/// A recipe's `[labels]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Labels {
    pub backbone: Expert,
    pub stops: [usize; 2],
    /// The capacity is set to give routes of so many stops. Without it, the instance keeps its own.
    pub route_stops: Option<[usize; 2]>,
    /// A search ends after so many steps, each from a state that is labelled, or after so many iterations a stop.
    pub states: usize,
    pub iterations_per_stop: u64,
    pub seeds: usize,
    /// How many instances are searched.
    pub count: usize,
    /// Where they are kept, if not in the run's folder.
    pub set: Option<PathBuf>,
}

pub struct Trajectory {
    pub start: Elite,
    pub states: Vec<LookAhead>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    start: elites::Record,
    states: Vec<LookAhead>,
}

impl Labels {
    /// The first `count` trajectories, kept at `path`. Those that it lacks are made.
    pub fn fill(
        &self,
        path: &Path,
        source: &Source,
        backbone: &dyn Backbone,
        seed: u64,
        count: usize,
    ) -> Result<Vec<Trajectory>> {
        let Self { backbone: expert, stops, route_stops, states, iterations_per_stop, seeds, .. } = self;
        let origin = format!(
            "{}, {expert:?}, stops {stops:?}, route stops {route_stops:?}, {states} states, \
             {iterations_per_stop} iterations per stop, {seeds} seeds, seed {seed}",
            source.described()
        );
        journal::fill(path, &origin.to_lowercase(), count, |number| {
            let random = &mut seeded(seed, number as u64);
            // Evenly in the logarithm, so that short routes are as common as long ones.
            let mut draw = |[least, most]: [usize; 2]| {
                random.random_range((least as f64).ln()..=(most as f64).ln()).exp()
            };
            let (stops, route_stops) = (draw(self.stops).round() as usize, self.route_stops.map(draw));
            let mut instance = source.draw(number % source.kinds(), stops, random)?;
            if let Some(route_stops) = route_stops.filter(|_| instance.problem() == Problem::Cvrp) {
                instance = Arc::new(with_route_stops(&instance, route_stops)?);
            }
            self.search(instance, backbone, random)
        })
    }

    fn search(
        &self,
        instance: Arc<Instance>,
        backbone: &dyn Backbone,
        random: &mut Random,
    ) -> Result<Trajectory> {
        let plan =
            certify(&instance, savings(&instance)).map_err(|_| anyhow!("savings gave no feasible plan"))?;
        let (mut ledger, mut states) = (Ledger::new(&instance, plan.plan().clone()), Vec::new());
        while states.len() < self.states && ledger.experience() < self.iterations_per_stop as f64 {
            let state = LookAhead::new(&instance, &ledger, backbone, self.seeds, random)?;
            state.follow(&instance, &mut ledger);
            states.push(state);
        }
        Ok(Trajectory { start: Elite { instance, plan }, states })
    }
}

impl Trajectory {
    /// Shows each state beside its look ahead, until `visit` fails.
    pub fn replay<E>(&self, mut visit: impl FnMut(&Ledger, &LookAhead) -> Result<(), E>) -> Result<(), E> {
        let mut ledger = Ledger::new(&self.start.instance, self.start.plan.plan().clone());
        self.states.iter().try_for_each(|state| {
            visit(&ledger, state)?;
            state.follow(&self.start.instance, &mut ledger);
            Ok(())
        })
    }
}

impl Entry for Trajectory {
    type Record = Record;
    const FORMAT: &str = "routeloom-labels";
    const VERSION: u64 = 1;
    const COLLECTION: &str = "set";
    const PLURAL: &str = "labelled searches";

    fn record(&self) -> Result<Record> {
        Ok(Record { start: self.start.record()?, states: self.states.clone() })
    }

    fn certify(Record { start, states }: Record) -> Result<Self, String> {
        if states.is_empty() {
            return Err("a search has no steps".into());
        }
        let trajectory = Self { start: Elite::certify(start)?, states };
        let fits =
            |ledger: &Ledger, state: &LookAhead| state.fits(&trajectory.start.instance, ledger).then_some(());
        trajectory
            .replay(|ledger, state| fits(ledger, state).ok_or("a step does not fit the plan before it"))?;
        Ok(trajectory)
    }
}
