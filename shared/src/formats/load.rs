//! From a user's file and options to an instance.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::benchmarks::{self, Benchmark};
use super::names::find_depot;
use super::{Amount, ColumnUse, File, SheetEdit, library, sheet};
use crate::instance::{DEPOT, Draft, Geometry, Instance, Label, Metric, Problem, Rounding};
use crate::refusal::{Refusal, quote};
use crate::spatial::Neighbours;

/// Each overrides the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InstanceOptions {
    pub rounding: Option<Rounding>,
    pub capacity: Option<Amount>,
    pub vehicles: Option<usize>,
    /// A stop's name, or a node's number.
    pub depot: Option<String>,
    pub ignored_columns: Vec<String>,
    /// By the column's position, from 0.
    pub column_uses: BTreeMap<usize, ColumnUse>,
    pub edits: Vec<SheetEdit>,
}

#[derive(Clone, Debug)]
pub struct Loaded {
    pub instance: Instance,
    pub benchmark: Option<Benchmark>,
    /// What the user should know of how the file was read, as sentences.
    pub notes: Vec<String>,
}

/// `matrix` is a table of road distances between the stops, by name.
pub fn read_instance(
    file: File<'_>,
    matrix: Option<File<'_>>,
    options: &InstanceOptions,
) -> Result<Loaded, Refusal> {
    load(file, matrix, options).map_err(|refusal| refusal.within(file.name))
}

fn load(file: File<'_>, matrix: Option<File<'_>>, options: &InstanceOptions) -> Result<Loaded, Refusal> {
    let name = file.name.rsplit_once('.').map_or(file.name, |(stem, _)| stem);
    let text = file.text_unless_workbook()?;
    if let Some(place) = text.as_deref().and_then(library::is_solomon_file) {
        let cause = "the file is in Solomon's layout, and time windows are not supported";
        return Err(Refusal::new(cause, "Convert it to a CVRP file without the windows").at(place));
    }
    let mut notes = Vec::new();
    let (mut draft, mut benchmark) = match text.as_deref() {
        Some(text) if library::is_library_file(text) => read_library(text, name, options, &mut notes)?,
        _ => (
            sheet::read_stops(
                sheet::tables(file, text.as_deref())?,
                name,
                matrix.is_some(),
                options,
                &mut notes,
            )?,
            None,
        ),
    };
    apply_fleet_options(&mut draft, options)?;
    if let Some(matrix) = matrix {
        let roads =
            sheet::read_matrix(matrix, &draft.labels).map_err(|refusal| refusal.within(matrix.name))?;
        if let Geometry::Coordinates(metric, coordinates) = std::mem::replace(&mut draft.geometry, roads) {
            draft.display = Some((metric, coordinates));
        }
        (draft.rounding, benchmark) = (options.rounding.unwrap_or(Rounding::None), None);
        notes.push(format!("Distances come from {}, in its own unit.", quote(matrix.name)));
    }

    let instance = draft.validate()?;
    if let Geometry::Coordinates(Metric::GreatCircle, _) = instance.distances().geometry() {
        notes.push("Distances are straight lines in kilometres, not roads.".into());
    }
    if let Label::Name(depot) = instance.label(DEPOT) {
        let role =
            if instance.problem() == Problem::Cvrp { "The depot is" } else { "The tour starts and ends at" };
        notes.push(format!("{role} {}.", quote(depot)));
    }
    Ok(Loaded { instance, benchmark, notes })
}

fn read_library(
    text: &str,
    name: &str,
    options: &InstanceOptions,
    notes: &mut Vec<String>,
) -> Result<(Draft, Option<Benchmark>), Refusal> {
    if let Some(column) = options.ignored_columns.first() {
        return Err(Refusal::new(
            format!("there is no column {} to ignore in a library file", quote(column)),
            "Leave the option out",
        ));
    }
    let file = library::read(text, name, options, notes)?;
    let (benchmark, benchmark_rule) = benchmarks::recognise(&file, options.rounding).unzip();
    let mut draft = file.draft;
    let own_rule = draft.rounding;
    draft.rounding = match options.rounding.or(benchmark_rule) {
        Some(rule) => rule,
        None if rounding_would_erase(&draft.geometry) => Rounding::None,
        None => own_rule,
    };
    if draft.rounding != own_rule && options.rounding.is_none() {
        let reason = if benchmark.is_some() {
            "as this benchmark is scored"
        } else {
            "because rounding would erase their differences"
        };
        notes.push(format!("Distances are exact, {reason}."));
    }

    let own_depot = draft.depot;
    if let Some(depot) = &options.depot {
        draft.depot = find_depot(&draft.labels, depot)?;
    }
    let own_capacity = draft.deliveries.as_ref().map(|deliveries| deliveries.capacity);
    let is_unchanged =
        draft.depot == own_depot && options.capacity.is_none_or(|capacity| Some(capacity) == own_capacity);
    Ok((draft, benchmark.filter(|_| is_unchanged)))
}

fn apply_fleet_options(draft: &mut Draft, options: &InstanceOptions) -> Result<(), Refusal> {
    match &mut draft.deliveries {
        Some(deliveries) => {
            deliveries.capacity = options.capacity.unwrap_or(deliveries.capacity);
            deliveries.vehicles = options.vehicles.or(deliveries.vehicles);
            Ok(())
        }
        None if options.capacity.is_some() || options.vehicles.is_some_and(|vehicles| vehicles != 1) => {
            Err(Refusal::new(
                "a capacity or a fleet was given, but the file has no demands, so it is one tour",
                "Add a Demand column or a DEMAND_SECTION, or leave the option out",
            ))
        }
        None => Ok(()),
    }
}

/// A matrix is taken as written. Coordinates are erased if they are fractional and most stops lie
/// less than one unit from their nearest.
fn rounding_would_erase(geometry: &Geometry) -> bool {
    let has_fractions = |values: &[f64]| values.iter().any(|value| value.fract() != 0.0);
    match geometry {
        Geometry::Matrix { entries, .. } => has_fractions(entries),
        Geometry::Coordinates(_, coordinates)
            if coordinates.len() > 1 && has_fractions(coordinates.as_flattened()) =>
        {
            let nodes: Vec<_> = (0..coordinates.len()).collect();
            let nearest = Neighbours::between(geometry, &nodes, &nodes, 1);
            let is_close = |node: &&usize| geometry.unrounded(**node, nearest.of(**node)[0] as usize) < 1.0;
            2 * nodes.iter().filter(is_close).count() > nodes.len()
        }
        Geometry::Coordinates(..) => false,
    }
}
