//! Our JSON: what `solve --json` prints.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Summary, details};
use crate::formats::short;
use crate::instance::{DEPOT, Instance, Label, Node, Problem};
use crate::refusal::{Place, Refusal};

pub const VERSION: u32 = 1;

/// Without a fraction where there is none.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 9e15 { json!(value as i64) } else { json!(short(value)) }
}

pub fn labels<'a>(instance: &'a Instance, route: &[Node]) -> Vec<&'a Label> {
    route.iter().map(|&node| instance.label(node)).collect()
}

pub fn carried(instance: &Instance, node: Node) -> Map<String, Value> {
    details(instance, node).map(|(header, cell)| (header.into(), cell.into())).collect()
}

pub fn write(Summary { instance, plan, benchmark, notes, seconds }: Summary<'_>) -> String {
    let mut object = json!({
        "version": VERSION,
        "instance": instance.name(),
        "cost": number(plan.cost()),
        "seconds": (seconds * 1e3).round() / 1e3,
        "rounding": instance.distances().rounding(),
        "routes": plan.routes().iter().map(|route| labels(instance, route)).collect::<Vec<_>>(),
        "notes": notes,
    });
    if instance.problem() == Problem::Cvrp {
        object["depot"] = json!(instance.label(DEPOT));
    }
    if let Some(benchmark) = benchmark {
        object["best_known"] = number(benchmark.best_known);
        object["gap"] = json!(short(benchmark.gap(plan.cost())));
    }
    if !instance.columns().is_empty() {
        object["columns"] = (0..instance.node_count())
            .map(|node| (instance.label(node).to_string(), carried(instance, node)))
            .collect();
    }
    format!("{object}\n")
}

#[derive(Deserialize)]
struct Stored {
    #[serde(default)]
    /// Some programs write 1 back as 1.0.
    version: f64,
    routes: Option<Vec<Vec<Label>>>,
    features: Option<Vec<super::geojson::Feature>>,
}

/// Reads GeoJSON too.
pub fn read(text: &str) -> Result<Vec<Vec<String>>, Refusal> {
    const REMEDY: &str = "Give an object whose \"routes\" is a list of lists of stops";
    let stored: Stored = serde_json::from_str(text).map_err(|error| {
        Refusal::new(format!("the JSON is no plan: {error}"), REMEDY).at(Place::Line(error.line()))
    })?;
    if stored.version > VERSION.into() {
        return Err(Refusal::new(
            format!(
                "the plan has format version {}, and this Routeloom reads up to {VERSION}",
                stored.version
            ),
            "Update Routeloom",
        ));
    }
    let routes = stored
        .routes
        .or(stored.features.map(super::geojson::routes))
        .ok_or_else(|| Refusal::new("the JSON has no routes", REMEDY))?;
    Ok(routes.iter().map(|route| route.iter().map(Label::to_string).collect()).collect())
}
