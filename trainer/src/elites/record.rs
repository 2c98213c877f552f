//! An elite as one line of a pool.

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shared::checker::certify;
use shared::instance::{Draft, Load, Node, Point, Problem, Rounding};
use shared::plan::Plan;

use super::pool::{Elite, check_plain};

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

impl Record {
    /// With its line break.
    pub fn line_of(Elite { instance, plan }: &Elite) -> Result<Vec<u8>> {
        check_plain(instance)?;
        let is_cvrp = instance.problem() == Problem::Cvrp;
        let mut line = serde_json::to_vec(&Self {
            name: instance.name().into(),
            problem: instance.problem(),
            points: instance.points().to_vec(),
            rounding: instance.distances().rounding(),
            demands: is_cvrp.then(|| (0..instance.node_count()).map(|node| instance.demand(node)).collect()),
            capacity: is_cvrp.then_some(instance.limits().capacity),
            routes: plan.routes().to_vec(),
            cost: plan.cost(),
        })?;
        line.push(b'\n');
        Ok(line)
    }

    /// The elite, checked anew, or what is wrong with it.
    pub fn certify(self) -> Result<Elite, String> {
        let draft = Draft::in_plane(self.name, &self.points, self.rounding);
        let draft = match (self.problem, self.demands, self.capacity) {
            (Problem::Tsp, None, None) => draft,
            (Problem::Tsp, ..) => return Err("a TSP has demands or a capacity".into()),
            (Problem::Cvrp, Some(demands), Some(capacity)) if demands.len() == self.points.len() => {
                draft.with_demands(&demands, capacity)
            }
            (Problem::Cvrp, ..) => return Err("a CVRP needs a capacity, and a demand for each point".into()),
        };
        let instance = draft.validate().map_err(|refusal| refusal.cause)?;
        let plan = certify(&instance, Plan { routes: self.routes })
            .map_err(|report| report.violations[0].describe(&instance).to_string())?;
        if (plan.cost() - self.cost).abs() > COST_TOLERANCE * plan.cost() {
            return Err(format!("the routes cost {}, not {}", plan.cost(), self.cost));
        }
        Ok(Elite { instance: Arc::new(instance), plan })
    }
}

/// The CRC-32 of the elites' lines.
pub fn checksum(elites: &[Elite]) -> Result<u32> {
    let mut hasher = crc32fast::Hasher::new();
    for elite in elites {
        hasher.update(&Record::line_of(elite)?);
    }
    Ok(hasher.finalize())
}
