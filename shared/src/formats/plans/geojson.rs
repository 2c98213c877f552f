//! GeoJSON: a line for each route, and a point for each stop.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Summary;
use super::json::{VERSION, carried, labels, number};
use crate::instance::{DEPOT, Label, Node, Problem};
use crate::plan::{closed_walk, route_length};

pub fn write(Summary { instance, plan, notes, .. }: Summary<'_>) -> String {
    let feature = |kind: &str, coordinates: Value, properties: Value| json!({ "type": "Feature", "geometry": { "type": kind, "coordinates": coordinates }, "properties": properties });
    let point = |node: Node, own: Value| {
        let mut properties = own;
        properties["name"] = json!(instance.label(node));
        for (header, cell) in carried(instance, node) {
            // A user's column must not replace a property of ours.
            let key = if properties.get(&header).is_some() || header == "stops" {
                format!("{header} (column)")
            } else {
                header
            };
            properties[key] = cell;
        }
        feature("Point", json!(instance.degrees(node)), properties)
    };
    let mut features = Vec::new();
    if instance.problem() == Problem::Cvrp {
        features.push(point(DEPOT, json!({ "depot": true })));
    }
    for (stops, route) in plan.routes().iter().zip(1..) {
        let line: Vec<_> =
            closed_walk(instance.problem(), stops).map(|node| instance.degrees(node)).collect();
        let properties = json!({ "route": route, "distance": number(route_length(instance, stops)), "stops": labels(instance, stops) });
        features.push(feature("LineString", json!(line), properties));
        features.extend(stops.iter().zip(1..).map(|(&stop, order)| {
            point(stop, json!({ "route": route, "order": order, "demand": number(instance.amount(instance.demand(stop)).as_f64()) }))
        }));
    }
    format!(
        "{}\n",
        json!({ "type": "FeatureCollection", "version": VERSION, "cost": number(plan.cost()), "notes": notes, "features": features })
    )
}

#[derive(Deserialize)]
pub struct Feature {
    properties: Option<Properties>,
}

#[derive(Deserialize)]
struct Properties {
    stops: Option<Vec<Label>>,
}

pub fn routes(features: Vec<Feature>) -> Vec<Vec<Label>> {
    features.into_iter().filter_map(|feature| feature.properties?.stops).collect()
}
