//! Changes that the user makes to a sheet on the page. They are options, so the file stays as it was saved.

use csv::StringRecord;
use serde::{Deserialize, Serialize};

use super::table::{Row, Table};
use super::vocabulary::{CAPACITIES, DEPOT_MARKS, LATITUDES, LONGITUDES, XS, YS, mentions, names_a_demand};
use crate::refusal::{Place, Refusal};

/// What a column is read as, whatever its header says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ColumnUse {
    Name,
    Latitude,
    Longitude,
    X,
    Y,
    Demand,
    Capacity,
    DepotMark,
    /// It is carried into the exports.
    Other,
}

/// A row is counted from 0 among the stops, as the edits before have left them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SheetEdit {
    Set { row: usize, column: usize, text: String },
    Remove { row: usize },
    Add { cells: Vec<String> },
}

impl ColumnUse {
    /// Whether a column with these words would compete with the one that has been given this use.
    pub(super) fn displaces(self, header: &str) -> bool {
        match self {
            Self::Name => header == self.header(),
            Self::Latitude => mentions(header, LATITUDES),
            Self::Longitude => mentions(header, LONGITUDES),
            Self::X => mentions(header, XS) || mentions(header, LONGITUDES),
            Self::Y => mentions(header, YS) || mentions(header, LATITUDES),
            Self::Demand => names_a_demand(header),
            Self::Capacity => CAPACITIES.contains(&header),
            Self::DepotMark => DEPOT_MARKS.contains(&header),
            Self::Other => false,
        }
    }

    /// A header that means this use.
    pub(super) fn header(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Latitude => "latitude",
            Self::Longitude => "longitude",
            Self::X => "x",
            Self::Y => "y",
            Self::Demand => "demand",
            Self::Capacity => "capacity",
            Self::DepotMark => "depot",
            Self::Other => "",
        }
    }
}

pub(super) fn apply(edits: &[SheetEdit], table: &mut Table) -> Result<(), Refusal> {
    let (Place::Row(mut number) | Place::Line(mut number)) = table.rows.last().unwrap_or(&table.header).place;
    let width = table.header.cells.len();
    for edit in edits {
        match edit {
            &SheetEdit::Set { row, column, ref text } if row < table.rows.len() && column < width => {
                let row = &mut table.rows[row];
                let cell = |at| if at == column { text } else { row.cells.get(at).unwrap_or_default() };
                row.cells = (0..width.max(row.cells.len())).map(cell).collect();
                row.is_number.iter_mut().skip(column).take(1).for_each(|is_number| *is_number = false);
            }
            &SheetEdit::Remove { row } if row < table.rows.len() => drop(table.rows.remove(row)),
            SheetEdit::Add { cells } => {
                number += 1;
                table.rows.push(Row {
                    place: Place::Row(number),
                    cells: StringRecord::from(cells.clone()),
                    is_number: Vec::new(),
                });
            }
            _ => return Err(Refusal::new("an edit is for a cell that the sheet lacks", "Undo it")),
        }
    }
    Ok(())
}
