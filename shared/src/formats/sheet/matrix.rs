//! A table of road distances: a row for each origin, a column for each destination, matched by name.

use super::notation::Notation;
use super::table::{Row, Table, find_table, tables};
use crate::formats::File;
use crate::formats::names::{Names, folded};
use crate::formats::number::parse_finite;
use crate::instance::{Geometry, Label, MOST_MATRIX_NODES, too_many_nodes};
use crate::refusal::{Place, Refusal, quote};

/// Whether one of the rows repeats, as a header, the names that the next two begin with.
pub fn is_matrix(top: &[Row]) -> bool {
    top.array_windows().any(|[header, first, second]| {
        let heads_a_column = |row: &Row| {
            row.filled().next().is_some_and(|(column, name)| {
                let name = folded(name);
                header.trimmed().skip(column + 1).any(|heading| folded(heading) == name)
            })
        };
        // In a sheet of numbered stops, a row may hold the next two numbers by chance.
        parse_finite(header.cell(0)).is_none() && heads_a_column(first) && heads_a_column(second)
    })
}

/// The matrix may list more places than `labels`, in any order.
pub fn read_matrix(file: File<'_>, labels: &[Label]) -> Result<Geometry, Refusal> {
    let size = labels.len();
    if size > MOST_MATRIX_NODES {
        return Err(too_many_nodes(MOST_MATRIX_NODES));
    }
    let names = Names::of(labels);
    let no_header = || {
        Refusal::new(
            "no row names the stops",
            "Put the stops' names across the top and down the first column",
        )
    };
    // A title may name one stop, such as the depot.
    let is_header =
        |row: &Row| row.trimmed().skip(1).filter_map(|cell| names.position(cell)).nth(1).is_some();
    let tables = tables(file, None)?;
    let is_too_wide =
        |row: &&Row| row.trimmed().skip(1).filter(|cell| !cell.is_empty()).count() > MOST_MATRIX_NODES;
    if let Some(row) = tables.tops().iter().flatten().find(is_too_wide) {
        return Err(too_many_nodes(MOST_MATRIX_NODES).at(row.place));
    }
    let Table { header, rows, separator, .. } = find_table(tables, is_header)?.ok_or_else(no_header)?;
    // The table may stand to the right of an empty margin.
    let name_column = rows.iter().filter_map(|row| Some(row.filled().next()?.0)).min().unwrap_or(0);

    // Where each stop is among some names.
    let locate = |listed: &mut dyn Iterator<Item = (usize, &str, Place)>, kind: &str| {
        let mut found = vec![None; size];
        for (index, name, place) in listed {
            if names.position(name).is_some_and(|stop| found[stop].replace(index).is_some()) {
                return Err(
                    Refusal::new(format!("{} has two {kind}s", quote(name)), "Keep one of them").at(place)
                );
            }
        }
        let missing = |stop: usize| {
            Refusal::new(
                format!("{} has no {kind}", labels[stop].described()),
                "Add it, spelt as in the list of stops",
            )
        };
        found
            .into_iter()
            .enumerate()
            .map(|(stop, index)| index.ok_or_else(|| missing(stop)))
            .collect::<Result<Vec<usize>, _>>()
    };
    let columns = locate(
        &mut header
            .trimmed()
            .enumerate()
            .skip(name_column + 1)
            .map(|(index, name)| (index, name, header.place)),
        "column",
    )?;
    let origins = locate(
        &mut rows.iter().enumerate().map(|(index, row)| (index, row.cell(name_column), row.place)),
        "row",
    )?;

    let notation = Notation::shown_by(
        origins
            .iter()
            .flat_map(|&origin| columns.iter().map(move |&column| (origin, column)))
            .map(|(origin, column)| (&rows[origin], column)),
    );
    let mut entries = Vec::with_capacity(size * size);
    for (from, row) in origins.iter().map(|&origin| &rows[origin]).enumerate() {
        for (to, &column) in columns.iter().enumerate() {
            let what = || {
                format!(
                    "the distance from {} to {}",
                    quote(row.cell(name_column)),
                    quote(header.cell(column))
                )
            };
            let length = if from == to {
                0.0
            } else {
                notation.read(Notation::usual_with(separator), row, column, what, parse_finite)?
            };
            if length < 0.0 {
                return Err(Refusal::new(
                    format!("{} is {length}", what()),
                    "Distances must not be negative",
                )
                .at(row.place));
            }
            entries.push(length);
        }
    }
    Ok(Geometry::Matrix { size, entries })
}
