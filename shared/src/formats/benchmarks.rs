//! Recognising public benchmarks by their contents. The result is for reports, and for the set's
//! rounding rule: it is no part of the instance, so no solver can see it.

use serde::{Deserialize, Serialize};

use super::library::{self, LibraryFile};
use super::{File, InstanceOptions};
use crate::instance::{Draft, Geometry, Rounding};
use crate::refusal::Refusal;

/// Made by `cargo run -p shared --example benchmark_table`.
const TABLE: &str = include_str!("benchmarks.csv");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Benchmark {
    pub name: String,
    pub best_known: f64,
}

impl Benchmark {
    /// In percent.
    pub fn gap(&self, cost: f64) -> f64 {
        100.0 * (cost / self.best_known - 1.0)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    name: String,
    best_known: f64,
    rounding: Rounding,
    nodes: usize,
    fingerprint: u32,
    decimal_points: bool,
}

/// The table's row for a benchmark's file. `rounding` is its set's rule, if not the file's own.
pub fn fingerprint_row(
    file: File<'_>,
    best_known: f64,
    rounding: Option<Rounding>,
) -> Result<impl Serialize + use<>, Refusal> {
    let LibraryFile { draft, has_decimal_points } =
        library::read(&file.text()?, file.name, &InstanceOptions::default(), &mut Vec::new())?;
    Ok(Row {
        name: file.name.into(),
        best_known,
        rounding: rounding.unwrap_or(draft.rounding),
        nodes: draft.labels.len(),
        fingerprint: fingerprint(&draft),
        decimal_points: has_decimal_points,
    })
}

/// The benchmark and its rule. With `rounding`, only a benchmark that is scored by that rule.
pub(super) fn recognise(file: &LibraryFile, rounding: Option<Rounding>) -> Option<(Benchmark, Rounding)> {
    let (nodes, fingerprint) = (file.draft.labels.len(), fingerprint(&file.draft));
    let rows = csv::ReaderBuilder::new()
        .comment(Some(b'#'))
        .from_reader(TABLE.as_bytes())
        .into_deserialize::<Row>()
        .flatten();
    // Several CMT instances recur in sets E and M, which round. Only their decimal points tell them apart.
    let row = rows
        .filter(|row| {
            (row.nodes, row.fingerprint) == (nodes, fingerprint)
                && rounding.is_none_or(|rule| rule == row.rounding)
        })
        .min_by_key(|row| (row.decimal_points != file.has_decimal_points, row.best_known.to_bits()))?;
    Some((Benchmark { name: row.name, best_known: row.best_known }, row.rounding))
}

/// Covers all that decides a plan's cost and feasibility, and nothing of how the file is written.
fn fingerprint(draft: &Draft) -> u32 {
    let (kind, geometry) = match &draft.geometry {
        Geometry::Coordinates(metric, coordinates) => (*metric as u8, coordinates.as_flattened()),
        Geometry::Matrix { entries, .. } => (u8::MAX, entries.as_slice()),
    };
    let mut rest = vec![kind.into(), (draft.rounding as u8).into(), draft.depot as f64];
    rest.extend(draft.fixed_edges.iter().flat_map(|&(from, to)| [from as f64, to as f64]));
    if let Some(deliveries) = &draft.deliveries {
        rest.extend(deliveries.demands.iter().chain([&deliveries.capacity]).map(|amount| amount.as_f64()));
        rest.extend(deliveries.route_length.iter().flat_map(|limit| [limit.longest, limit.service_time]));
    }
    let mut hasher = crc32fast::Hasher::new();
    geometry.iter().chain(&rest).for_each(|value| hasher.update(&(value + 0.0).to_le_bytes()));
    hasher.finalize()
}
