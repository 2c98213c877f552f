//! Finding the rows of a sheet that are stops.

use super::table::{Row, Table, Tables, find_table};
use super::vocabulary::{TOTALS, is_one_of};
use super::{columns, edits};
use crate::formats::InstanceOptions;
use crate::formats::number::parse_either_mark;
use crate::refusal::Refusal;

/// The rows of stops, after the user's edits.
/// With `is_lenient`, the header need not name its columns in words that we know.
pub fn stops_table(
    tables: Tables<'_>,
    has_matrix: bool,
    is_lenient: bool,
    options: &InstanceOptions,
    notes: &mut Vec<String>,
) -> Result<Table, Refusal> {
    let tops = tables.tops();
    let has = |test: fn(&Row) -> bool| tops.iter().flatten().any(test);
    let is_header = match (has(columns::names_coordinates), has_matrix && has(columns::names_stops)) {
        (false, true) => columns::names_stops,
        (false, false) if is_lenient => columns::holds_only_words,
        _ => columns::names_coordinates,
    };
    let mut table = find_table(tables, is_header)?.ok_or_else(columns::no_header)?;
    notes.extend(table.note.take());
    // Before the edits, which would change the sums.
    if ends_with_totals(&table, &columns::axes_of(&table.header, options))
        && let Some(total) = table.rows.pop()
    {
        notes.push(format!("The totals in {} are not a stop.", total.place));
    }
    edits::apply(&options.edits, &mut table)?;
    Ok(table)
}

/// A stop may be called Total too, but its coordinates are neither missing nor the sums of the others.
fn ends_with_totals(table: &Table, axes: &[usize]) -> bool {
    let Some((last, stops)) = table.rows.split_last() else { return false };
    let is_missing_or_sum = |axis: usize| {
        let value = |row: &Row| parse_either_mark(row.cell(axis));
        let sum: f64 = stops.iter().filter_map(value).sum();
        value(last).is_none_or(|total| stops.len() > 1 && (total - sum).abs() <= 1e-4 * sum.abs())
    };
    last.filled().next().is_some_and(|(_, label)| is_one_of(label.trim_end_matches(':'), TOTALS))
        && axes.iter().copied().all(is_missing_or_sum)
}
