//! An elite as one line of a pool.

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shared::checker::certify;
use shared::instance::{Draft, Load, Node, Point, Problem, Rounding};
use shared::plan::Plan;

use super::{Elite, check_plain};
use crate::journal::Entry;

/// The error of summing unrounded arcs, and of reading floats from JSON.
const COST_TOLERANCE: f64 = 1e-9;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    name: String,
    problem: Problem,
    points: Vec<Point>,
    rounding: Rounding,
    demands: Option<Vec<Load>>,
    capacity: Option<Load>,
    routes: Vec<Vec<Node>>,
    cost: f64,
}

impl Entry for Elite {
    type Record = Record;
    const FORMAT: &str = "routeloom-elites";
    const VERSION: u64 = 1;
    const COLLECTION: &str = "pool";
    const PLURAL: &str = "elites";

    fn record(&self) -> Result<Record> {
        let Self { instance, plan } = self;
        check_plain(instance)?;
        let is_cvrp = instance.problem() == Problem::Cvrp;
        Ok(Record {
            name: instance.name().into(),
            problem: instance.problem(),
            points: instance.points().to_vec(),
            rounding: instance.distances().rounding(),
            demands: is_cvrp.then(|| (0..instance.node_count()).map(|node| instance.demand(node)).collect()),
            capacity: is_cvrp.then_some(instance.limits().capacity),
            routes: plan.routes().to_vec(),
            cost: plan.cost(),
        })
    }

    fn certify(record: Record) -> Result<Self, String> {
        let draft = Draft::in_plane(record.name, &record.points, record.rounding);
        let draft = match (record.problem, record.demands, record.capacity) {
            (Problem::Tsp, None, None) => draft,
            (Problem::Tsp, ..) => return Err("a TSP has demands or a capacity".into()),
            (Problem::Cvrp, Some(demands), Some(capacity)) if demands.len() == record.points.len() => {
                draft.with_demands(&demands, capacity)
            }
            (Problem::Cvrp, ..) => return Err("a CVRP needs a capacity, and a demand for each point".into()),
        };
        let instance = draft.validate().map_err(|refusal| refusal.cause)?;
        let plan = certify(&instance, Plan { routes: record.routes })
            .map_err(|report| report.violations[0].describe(&instance).to_string())?;
        if (plan.cost() - record.cost).abs() > COST_TOLERANCE * plan.cost() {
            return Err(format!("the routes cost {}, not {}", plan.cost(), record.cost));
        }
        Ok(Self { instance: Arc::new(instance), plan })
    }
}

/// The CRC-32 of the elites' lines.
pub fn checksum(elites: &[Elite]) -> Result<u32> {
    let mut hasher = crc32fast::Hasher::new();
    for elite in elites {
        hasher.update(&elite.line()?);
    }
    Ok(hasher.finalize())
}
