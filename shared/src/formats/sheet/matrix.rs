//! A table of road distances: a row for each origin, a column for each destination, matched by name.

use std::collections::HashMap;

use super::notation::Notation;
use super::table::{Row, Table, find_table, tables};
use crate::formats::number::parse_finite;
use crate::formats::{File, without_controls};
use crate::instance::{Geometry, Label, MOST_MATRIX_NODES, too_many_nodes};
use crate::refusal::{Place, Refusal, quote};

/// Whether the header repeats the names that the first rows begin with.
pub fn is_matrix(Table { header, rows, .. }: &Table) -> bool {
    rows.len() > 1
        && rows[..2]
            .iter()
            .all(|row| !row.cell(0).is_empty() && header.trimmed().skip(1).any(|name| name == row.cell(0)))
}

/// The matrix may list more places than `labels`, in any order.
pub fn read_matrix(file: File<'_>, labels: &[Label]) -> Result<Geometry, Refusal> {
    let size = labels.len();
    if size > MOST_MATRIX_NODES {
        return Err(too_many_nodes(MOST_MATRIX_NODES));
    }
    let names: Vec<_> =
        labels.iter().map(|label| without_controls(&label.to_string()).into_owned()).collect();
    let positions: HashMap<_, _> = names.iter().map(String::as_str).zip(0..).collect();
    let position = |name: &str| positions.get(&*without_controls(name)).copied();
    let no_header = || {
        Refusal::new(
            "no row names the stops",
            "Put the stops' names across the top and down the first column",
        )
    };
    let is_header = |row: &Row| row.trimmed().skip(1).any(|cell| position(cell).is_some());
    let Table { header, rows, separator, .. } =
        find_table(tables(file, None)?, is_header)?.ok_or_else(no_header)?;

    // Where each stop is among some names.
    let locate = |listed: &mut dyn Iterator<Item = (usize, &str, Place)>, kind: &str| {
        let mut found = vec![None; size];
        for (index, name, place) in listed {
            if position(name).is_some_and(|stop: usize| found[stop].replace(index).is_some()) {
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
        &mut header.trimmed().enumerate().skip(1).map(|(index, name)| (index, name, header.place)),
        "column",
    )?;
    let origins =
        locate(&mut rows.iter().enumerate().map(|(index, row)| (index, row.cell(0), row.place)), "row")?;

    let notation = Notation::shown_by(
        origins
            .iter()
            .flat_map(|&origin| columns.iter().map(move |&column| (origin, column)))
            .map(|(origin, column)| (&rows[origin], column)),
    );
    let mut entries = Vec::with_capacity(size * size);
    for (from, row) in origins.iter().map(|&origin| &rows[origin]).enumerate() {
        for (to, &column) in columns.iter().enumerate() {
            let what = || format!("the distance from {} to {}", quote(&names[from]), quote(&names[to]));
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
