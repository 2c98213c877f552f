//! A few rows of a sheet of stops, as the reader sees them, whether or not it accepts them.

use serde::{Deserialize, Serialize};

use super::columns::guessed_uses;
use super::edits::ColumnUse;
use super::stops_table::stops_table;
use super::table::{Row, tables};
use crate::formats::{File, InstanceOptions, library};
use crate::refusal::Place;

pub const PREVIEW_ROWS: usize = 50;
const MOST_COLUMNS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preview {
    pub header_place: Place,
    pub header: Vec<String>,
    pub uses: Vec<ColumnUse>,
    pub row_count: usize,
    /// Where `rows` begin among them.
    pub first_row: usize,
    /// Each with its index among them.
    pub rows: Vec<(usize, Place, Vec<String>)>,
}

/// `None` unless the file is a sheet with a header. `first_row` chooses by the places of all
/// rows, and gives way if too few would follow.
pub fn preview(
    file: File<'_>,
    has_matrix: bool,
    options: &InstanceOptions,
    first_row: impl FnOnce(&[Place]) -> usize,
) -> Option<Preview> {
    let text = file.text_unless_workbook().ok()?;
    if text.as_deref().is_some_and(library::is_library_file) {
        return None;
    }
    let table =
        stops_table(tables(file, text.as_deref()).ok()?, has_matrix, true, options, &mut Vec::new()).ok()?;
    let width = table.header.cells.len().min(MOST_COLUMNS);
    let cells = |row: &Row| (0..width).map(|column| row.cell(column).to_owned()).collect();
    let first_row = first_row(&table.rows.iter().map(|row| row.place).collect::<Vec<_>>())
        .min(table.rows.len().saturating_sub(PREVIEW_ROWS));
    Some(Preview {
        header_place: table.header.place,
        header: cells(&table.header),
        uses: guessed_uses(&table, options)[..width].to_vec(),
        row_count: table.rows.len(),
        first_row,
        rows: table
            .rows
            .iter()
            .enumerate()
            .skip(first_row)
            .take(PREVIEW_ROWS)
            .map(|(index, row)| (index, row.place, cells(row)))
            .collect(),
    })
}
