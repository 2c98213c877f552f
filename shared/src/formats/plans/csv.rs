//! A sheet for dispatchers: each driver's stops in order, with the load and distance so far.

use std::borrow::Cow;

use super::Summary;
use crate::checker::CheckedPlan;
use crate::formats::sheet::{Row, find_table, tables};
use crate::formats::{File, short};
use crate::instance::{Column, Geometry, Instance, Metric, Problem};
use crate::plan::closed_walk;
use crate::refusal::{Refusal, quote};

const ROUTE: &str = "Route";
const ORDER: &str = "Order";
const NAME: &str = "Name";
const DISTANCE: &str = "Distance so far";

/// Whether a spreadsheet would run the text as a formula, once any guarding apostrophes are gone.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

/// `guarded` is applied to the user's own text, and `rounded` to distances.
fn table(
    instance: &Instance,
    plan: &CheckedPlan,
    guarded: fn(&str) -> Cow<'_, str>,
    rounded: fn(f64) -> f64,
) -> Vec<Vec<String>> {
    let has_loads = instance.problem() == Problem::Cvrp;
    let is_on_globe = instance.degrees(0).is_some();
    let mut header = vec![ROUTE, ORDER, NAME];
    if instance.coordinates().is_some() {
        header.extend(if is_on_globe { ["Latitude", "Longitude"] } else { ["X", "Y"] });
    }
    if has_loads {
        header.extend(["Demand", "Load so far"]);
    }
    let is_straight =
        matches!(instance.distances().geometry(), Geometry::Coordinates(Metric::GreatCircle, _));
    header.push(if is_straight { "Distance so far (straight-line km)" } else { DISTANCE });
    // Marked, so that a user's column is not taken for one of ours, even after the columns are moved.
    let carried = instance.columns().iter().map(|Column { header: own, .. }| {
        let is_taken = header.iter().any(|ours| ours.eq_ignore_ascii_case(own));
        format!("{}{}", guarded(own), if is_taken { " (column)" } else { "" })
    });

    let mut rows = vec![header.iter().map(ToString::to_string).chain(carried).collect::<Vec<_>>()];
    for (stops, route) in plan.routes().iter().zip(1_usize..) {
        let (mut load, mut distance, mut previous) = (0, 0.0, None);
        for (order, node) in closed_walk(instance.problem(), stops).enumerate() {
            load += instance.demand(node);
            distance +=
                previous.replace(node).map_or(0.0, |previous| instance.distances().length(previous, node));
            let mut row = vec![
                route.to_string(),
                order.to_string(),
                guarded(&instance.label(node).to_string()).into_owned(),
            ];
            if let Some((_, coordinates)) = instance.coordinates() {
                let [x, y, _] = coordinates[node];
                row.extend(
                    instance
                        .degrees(node)
                        .map_or([x, y], |[longitude, latitude]| [latitude, longitude])
                        .map(|value| value.to_string()),
                );
            }
            if has_loads {
                row.extend([instance.demand(node), load].map(|load| instance.amount(load).to_string()));
            }
            row.push(rounded(distance).to_string());
            row.extend(instance.columns().iter().map(|column| guarded(&column.cells[node]).into_owned()));
            rows.push(row);
        }
    }
    rows
}

/// The export's header and rows, to be printed and not opened in a spreadsheet.
pub fn driver_rows(instance: &Instance, plan: &CheckedPlan) -> Vec<Vec<String>> {
    table(instance, plan, |text| text.into(), |distance| (distance * 100.0).round() / 100.0)
}

pub fn write(Summary { instance, plan, .. }: Summary<'_>) -> String {
    let rows = table(instance, plan, guarded, short);

    // Without the byte-order mark, Excel reads accents in another encoding.
    let mut writer = csv::Writer::from_writer(Vec::from("\u{feff}"));
    rows.iter().try_for_each(|row| writer.write_record(row)).expect("equal rows are written to memory");
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

fn column(header: &Row, name: &str) -> Option<usize> {
    header.trimmed().position(|cell| cell.eq_ignore_ascii_case(name))
}

pub fn is_plan_header(row: &Row) -> bool {
    column(row, ROUTE).and(column(row, NAME)).is_some()
}

/// A sheet of stops may have a Route column too, but it has no running distance.
pub fn is_export_header(row: &Row) -> bool {
    is_plan_header(row) && row.trimmed().any(|cell| cell.starts_with(DISTANCE))
}

/// The rows may have been sorted since they were written: the Order column decides.
pub fn read(file: File<'_>, text: Option<&str>) -> Result<Vec<Vec<String>>, Refusal> {
    let not_a_plan = || {
        Refusal::new(
            "the file is not a plan",
            "Give a .sol or .tour file, one of Routeloom's exports, or a table with the columns Route and Name",
        )
    };
    let table = find_table(tables(file, text)?, is_plan_header)?.ok_or_else(not_a_plan)?;
    let (route_column, name_column) =
        column(&table.header, ROUTE).zip(column(&table.header, NAME)).ok_or_else(not_a_plan)?;
    let order_column = column(&table.header, ORDER);

    let mut numbers = std::collections::HashMap::new();
    let mut routes: Vec<Vec<(f64, String)>> = Vec::new();
    for row in &table.rows {
        let order = order_column.map_or("0", |column| row.cell(column));
        let refusal = || {
            Refusal::new(
                format!(
                    "the stop has the route {} and the order {}",
                    quote(row.cell(route_column)),
                    quote(order)
                ),
                "Give it a route, and a number for its order",
            )
            .at(row.place)
        };
        let order = order
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|_| !row.cell(route_column).is_empty())
            .ok_or_else(refusal)?;
        let route = *numbers.entry(row.cell(route_column)).or_insert(routes.len());
        routes.resize(numbers.len(), Vec::new());
        routes[route].push((order, unguarded(row.cell(name_column)).to_owned()));
    }
    routes.iter_mut().for_each(|route| route.sort_by(|a, b| a.0.total_cmp(&b.0)));
    Ok(routes.into_iter().map(|route| route.into_iter().map(|(_, name)| name).collect()).collect())
}
