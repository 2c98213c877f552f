//! EDGE_WEIGHT_SECTION, in each of its nine layouts.

use std::ops::Range;

use super::keywords::{Parts, unsupported};
use crate::formats::number::{not_a_number, parse_finite};
use crate::instance::{Geometry, MOST_MATRIX_NODES, too_many_nodes};
use crate::refusal::Refusal;

pub fn read(parts: &Parts<'_>, size: usize) -> Result<Geometry, Refusal> {
    let (format, section) = (parts.require("EDGE_WEIGHT_FORMAT")?, parts.require("EDGE_WEIGHT_SECTION")?);
    if size > MOST_MATRIX_NODES {
        return Err(too_many_nodes(MOST_MATRIX_NODES).at(section.place));
    }
    // One triangle by columns is the other by rows.
    let layout = format.word();
    let columns: fn(usize, usize) -> Range<usize> = match layout.as_str() {
        "FULL_MATRIX" => |_, size| 0..size,
        "UPPER_ROW" | "LOWER_COL" => |row, size| row + 1..size,
        "LOWER_ROW" | "UPPER_COL" => |row, _| 0..row,
        "UPPER_DIAG_ROW" | "LOWER_DIAG_COL" => |row, size| row..size,
        "LOWER_DIAG_ROW" | "UPPER_DIAG_COL" => |row, _| 0..row + 1,
        _ => return Err(unsupported("EDGE_WEIGHT_FORMAT", format.value).at(format.place)),
    };
    let (found, expected) = (section.tokens().count(), (0..size).map(|row| columns(row, size).len()).sum());
    if found != expected {
        return Err(parts.miscounted(section, found, expected, "entries"));
    }

    let is_triangle = layout != "FULL_MATRIX";
    let mut entries = vec![0.0; size * size];
    let cells = (0..size).flat_map(|row| columns(row, size).map(move |column| (row, column)));
    // The diagonal is never travelled, and files put anything there.
    for ((row, column), (place, token)) in
        cells.zip(section.tokens()).filter(|((row, column), _)| row != column)
    {
        let what = || format!("the distance from node {} to node {}", row + 1, column + 1);
        let value = parse_finite(token).ok_or_else(|| not_a_number(&what(), token).at(place))?;
        if value < 0.0 {
            return Err(
                Refusal::new(format!("{} is {value}", what()), "Distances must not be negative").at(place)
            );
        }
        entries[row * size + column] = value;
        if is_triangle {
            entries[column * size + row] = value;
        }
    }
    Ok(Geometry::Matrix { size, entries })
}
