//! The three files that tell LKH-3 what to solve, where to start, and how.

use std::fmt::{self, Formatter};

use shared::instance::{Geometry, Instance, Metric, Problem, Rounding};
use shared::plan::Plan;

pub const PROBLEM: &str = "problem.vrp";
pub const START: &str = "start.tour";
pub const ANSWER: &str = "answer.tour";
/// LKH's costs have 32 bits, and it adds several together.
const LONGEST_ARC: f64 = 1e7;

/// Whether so many edges are fixed that other settings do better.
pub fn is_reduced(instance: &Instance) -> bool {
    instance.stops_per_piece() > 1.02
}

/// LKH gives each vehicle a copy of the depot. One is spare, if the fleet has it.
pub fn vehicles(instance: &Instance, start: &Plan) -> usize {
    let most = instance.limits().vehicles.unwrap_or(usize::MAX).min(instance.stops().len());
    (start.routes.len() + 1).min(most)
}

pub fn problem(instance: &Instance) -> String {
    let write = |f: &mut Formatter<'_>| {
        let (direction, is_cvrp) =
            (if instance.is_symmetric() { "" } else { "A" }, instance.problem() == Problem::Cvrp);
        writeln!(f, "TYPE : {direction}{}\nDIMENSION : {}", instance.problem(), instance.node_count())?;
        if is_cvrp {
            writeln!(f, "CAPACITY : {}", instance.limits().capacity)?;
        }
        match instance.distances().geometry() {
            Geometry::Coordinates(metric, coordinates) => {
                write_coordinates(f, instance, *metric, coordinates)?
            }
            Geometry::Matrix { .. } => write_matrix(f, instance)?,
        }
        if is_cvrp {
            writeln!(f, "DEMAND_SECTION")?;
            (0..instance.node_count())
                .try_for_each(|node| writeln!(f, "{} {}", node + 1, instance.demand(node)))?;
            writeln!(f, "DEPOT_SECTION\n1\n-1")?;
        }
        writeln!(f, "FIXED_EDGES_SECTION")?;
        instance
            .fixed_edges()
            .edges()
            .iter()
            .try_for_each(|(from, to)| writeln!(f, "{} {}", from + 1, to + 1))?;
        writeln!(f, "-1\nEOF")
    };
    fmt::from_fn(write).to_string()
}

/// LKH rounds to the nearest. Under any other rule it gets a finer scale, and our exact costs judge its answer.
fn write_coordinates(
    f: &mut Formatter<'_>,
    instance: &Instance,
    metric: Metric,
    coordinates: &[[f64; 3]],
) -> fmt::Result {
    let origin = metric.in_space(coordinates[0]);
    let offset = |&point: &[f64; 3]| [0, 1, 2].map(|axis| metric.in_space(point)[axis] - origin[axis]);
    let offsets: Vec<_> = coordinates.iter().map(offset).collect();
    let reach = offsets.as_flattened().iter().fold(f64::MIN_POSITIVE, |reach, value| value.abs().max(reach));
    let finest = (LONGEST_ARC / 6.0 / reach).min(1e30);
    let is_exact = instance.distances().rounding() == Rounding::Nearest && metric.unit() == 1.0;
    let scale = if is_exact { finest.min(1.0) } else { finest };
    let axes = if offsets.iter().all(|point| point[2] == 0.0) { 2 } else { 3 };
    let norm = match metric {
        Metric::Manhattan => "MAN",
        Metric::Maximum => "MAX",
        _ => "EUC",
    };
    writeln!(f, "EDGE_WEIGHT_TYPE : {norm}_{axes}D\nNODE_COORD_SECTION")?;
    offsets.iter().zip(1..).try_for_each(|(point, number)| {
        write!(f, "{number}")?;
        point[..axes].iter().try_for_each(|value| write!(f, " {}", value * scale))?;
        writeln!(f)
    })
}

fn write_matrix(f: &mut Formatter<'_>, instance: &Instance) -> fmt::Result {
    let size = instance.node_count();
    let arcs = || (0..size * size).map(|at| (at / size, at % size));
    let roads = arcs().filter(|&(from, to)| !instance.distances().is_roadless(from, to));
    let longest = roads.map(|(from, to)| instance.cost(from, to)).max().unwrap_or(0).max(1);
    let scale = (LONGEST_ARC / 10.0 / longest as f64).min(1.0);
    writeln!(f, "EDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT : FULL_MATRIX\nEDGE_WEIGHT_SECTION")?;
    arcs().try_for_each(|(from, to)| {
        writeln!(f, "{}", (instance.cost(from, to) as f64 * scale).round().min(LONGEST_ARC))
    })
}

/// The copies of the depot are numbered past the last node.
pub fn start(instance: &Instance, plan: &Plan) -> String {
    let mut ids = Vec::new();
    for route in 0..vehicles(instance, plan) {
        ids.extend((instance.problem() == Problem::Cvrp).then_some(if route == 0 {
            1
        } else {
            instance.node_count() + route
        }));
        ids.extend(plan.routes.get(route).into_iter().flatten().map(|stop| stop + 1));
    }
    let lines: String = ids.iter().map(|id| format!("{id}\n")).collect();
    format!("TYPE : TOUR\nDIMENSION : {}\nTOUR_SECTION\n{lines}-1\nEOF\n", ids.len())
}

/// The settings that did best, without segments and with them. docs/l2seg.md has those that were tried.
pub fn parameters(instance: &Instance, start: &Plan, trials: u64, seed: u32) -> String {
    let moves = match instance.problem() {
        Problem::Cvrp => {
            format!(
                "SPECIAL\nMOVE_TYPE = 3 SPECIAL\nMTSP_MIN_SIZE = 0\nVEHICLES = {}",
                vehicles(instance, start)
            )
        }
        Problem::Tsp => "KICK_TYPE = 4".into(),
    };
    let candidates = if instance.distances().has_coordinates() { "QUADRANT" } else { "ALPHA" };
    let count = match instance.problem() {
        Problem::Tsp => 5,
        Problem::Cvrp if is_reduced(instance) => 8,
        Problem::Cvrp => 16,
    };
    format!(
        "{moves}\nCANDIDATE_SET_TYPE = {candidates}\nMAX_CANDIDATES = {count}\nSUBGRADIENT = NO\nPRECISION = 1\n\
         PROBLEM_FILE = {PROBLEM}\nINITIAL_TOUR_FILE = {START}\nOUTPUT_TOUR_FILE = {ANSWER}\n\
         RUNS = 1\nMAX_TRIALS = {trials}\nSEED = {seed}\nTRACE_LEVEL = 2\n"
    )
}
