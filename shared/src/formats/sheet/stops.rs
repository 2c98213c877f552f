//! From a table of stops to a draft instance.

use std::collections::{HashMap, HashSet};

use super::columns::{self, Columns};
use super::notation::Notation;
use super::stops_table::stops_table;
use super::table::{Row, Table, Tables};
use super::vocabulary::{DEPOT_KINDS, NO, PICKUP_KINDS, YES, is_one_of, names_a_demand, words};
use crate::formats::names::find_depot;
use crate::formats::number::{parse_amount, parse_either_mark, parse_finite};
use crate::formats::{Amount, InstanceOptions, without_controls};
use crate::instance::{
    Column, Deliveries, Draft, Geometry, Label, MOST_NODES, Metric, Rounding, too_many_nodes,
};
use crate::refusal::{Question, Refusal, quote};

/// With `has_matrix` the coordinates may be missing. The draft's matrix is then empty, for the
/// caller to replace.
pub fn read_stops(
    tables: Tables<'_>,
    name: &str,
    has_matrix: bool,
    options: &InstanceOptions,
    notes: &mut Vec<String>,
) -> Result<Draft, Refusal> {
    let table = stops_table(tables, has_matrix, !options.column_uses.is_empty(), options, notes)?;
    if table.rows.is_empty() {
        return Err(
            Refusal::new("there are no stops under the header", "Add a row for each").at(table.header.place)
        );
    }
    if options.rounding.is_some_and(|rule| rule != Rounding::None) {
        return Err(Refusal::new(
            "a spreadsheet's distances are always exact",
            "Leave the rounding option out",
        ));
    }
    let columns = Columns::of(&table, options)?;
    if columns.position.is_none() && !has_matrix {
        return Err(columns::no_header());
    }
    if table.rows.len() > MOST_NODES {
        return Err(too_many_nodes(MOST_NODES));
    }

    let numeric = columns.axes().chain(columns.demand).chain(columns.capacity);
    let notation =
        Notation::shown_by(numeric.flat_map(|column| table.rows.iter().map(move |row| (row, column))));
    let sheet = Sheet { table: &table, columns: &columns, notation };
    let geometry = match columns.position {
        Some((metric, axes)) => Geometry::Coordinates(metric, sheet.coordinates(metric, axes)?),
        None => Geometry::Matrix { size: table.rows.len(), entries: Vec::new() },
    };
    let mut draft = Draft::new(name, geometry, Rounding::None);
    let name_column = sheet.name_column()?;
    if let Some(column) = name_column {
        draft.labels = table.rows.iter().map(|row| Label::Name(row.cell(column).into())).collect();
    }
    draft.places = table.rows.iter().map(|row| row.place).collect();
    let chosen = match &options.depot {
        Some(depot) => Some(find_depot(&draft.labels, depot)?),
        None => sheet.marked_depot()?,
    };
    draft.depot = chosen.unwrap_or(0);
    if let Some(column) = columns.demand {
        draft.deliveries = Some(sheet.deliveries(column, chosen, options)?);
    }
    sheet.check_no_pickups()?;

    let others = [name_column, columns.demand, columns.capacity, columns.depot_mark];
    let read: Vec<_> = columns.axes().chain(others.into_iter().flatten()).collect();
    draft.columns = sheet.carried(&read);
    notes.extend(sheet.name_note(name_column));
    notes.extend(sheet.demand_note(&draft.columns));
    Ok(draft)
}

struct Sheet<'a> {
    table: &'a Table,
    columns: &'a Columns,
    /// What the numeric columns show together.
    notation: Notation,
}

impl Sheet<'_> {
    /// A reader for the numbers of one column.
    fn numbers<T>(&self, column: usize, parse: fn(&str) -> Option<T>) -> impl Fn(&Row) -> Result<T, Refusal> {
        let Table { header, rows, separator, .. } = self.table;
        let mut notation = Notation::shown_by(rows.iter().map(|row| (row, column))).or(self.notation);
        // Thousands marks on every value of both axes would be a rare accident.
        let has_points = |row: &Row| self.columns.axes().all(|axis| row.cell(axis).contains('.'));
        if self.columns.position.is_some() && rows.iter().all(has_points) {
            notation = notation.or(Notation::decimals_in("."));
        }
        let is_angle = self
            .columns
            .position
            .is_some_and(|(metric, axes)| metric.is_spherical() && axes.contains(&column));
        move |row| {
            let notation = if is_angle { Notation::decimals_in(row.cell(column)) } else { notation };
            notation.read(
                Notation::usual_with(*separator),
                row,
                column,
                || format!("the value under {}", quote(header.cell(column))),
                parse,
            )
        }
    }

    fn coordinates(&self, metric: Metric, axes: [usize; 2]) -> Result<Vec<[f64; 3]>, Refusal> {
        let [read_x, read_y] = axes.map(|column| self.numbers(column, parse_finite));
        let point = |row: &Row| {
            let (x, y) = (read_x(row)?, read_y(row)?);
            let fault = match metric {
                Metric::GreatCircle if y.abs() > 90.0 => format!("the latitude {y} is past 90"),
                Metric::GreatCircle if x.abs() > 180.0 => format!("the longitude {x} is past 180"),
                _ => return Ok([x, y, 0.0]),
            };
            Err(Refusal::new(
                fault,
                "Write decimal degrees, and check that latitude and longitude are not swapped",
            )
            .at(row.place))
        };
        self.table.rows.iter().map(point).collect()
    }

    /// The first candidate that tells every stop apart. `None` if there is no candidate.
    fn name_column(&self) -> Result<Option<usize>, Refusal> {
        let check = |column: usize| {
            let mut seen = HashMap::with_capacity(self.table.rows.len());
            for row in &self.table.rows {
                let name = without_controls(row.cell(column));
                let cause = match seen.insert(name.clone(), row.place) {
                    _ if name.is_empty() => {
                        format!("the value under {} is missing", quote(self.table.header.cell(column)))
                    }
                    Some(first) => format!("the name {} is already used in {first}", quote(&name)),
                    None => continue,
                };
                return Err(
                    Refusal::new(cause, "Give each stop its own name, or add an ID column").at(row.place)
                );
            }
            Ok(column)
        };
        let mut checked = self.columns.names.iter().map(|&column| check(column));
        checked
            .next()
            .map(|best| best.or_else(|refusal| checked.find_map(Result::ok).ok_or(refusal)))
            .transpose()
    }

    fn marked_depot(&self) -> Result<Option<usize>, Refusal> {
        let mut depot: Option<usize> = None;
        for (position, row) in self.table.rows.iter().enumerate() {
            let [mark, kind] = [self.columns.depot_mark, self.columns.kind]
                .map(|column| column.map_or("", |column| row.cell(column)));
            if !is_one_of(mark, YES) && !is_one_of(mark, NO) {
                let header = self.table.header.cell(self.columns.depot_mark.unwrap_or_default());
                let refusal = Refusal::new(
                    format!("the mark {} under {} is neither yes nor no", quote(mark), quote(header)),
                    "Write yes in the depot's row and nothing in the others",
                );
                return Err(refusal.at(row.place).asking(Question::IgnoreColumn(header.into())));
            }
            if (is_one_of(mark, YES) || is_one_of(kind, DEPOT_KINDS))
                && let Some(first) = depot.replace(position)
            {
                let cause = format!(
                    "a second depot is marked, after {}, and several depots are not supported",
                    self.table.rows[first].place
                );
                return Err(
                    Refusal::new(cause, "Mark one depot, and make another file for the other").at(row.place)
                );
            }
        }
        Ok(depot)
    }

    fn check_no_pickups(&self) -> Result<(), Refusal> {
        let Some(column) = self.columns.kind.filter(|_| self.columns.demand.is_some()) else { return Ok(()) };
        let Some(row) = self.table.rows.iter().find(|row| is_one_of(row.cell(column), PICKUP_KINDS)) else {
            return Ok(());
        };
        let refusal = Refusal::new(
            "the stop is a pickup, and pickups are not supported",
            "Plan the pickups separately, or ignore the column",
        );
        Err(refusal.at(row.place).asking(Question::IgnoreColumn(self.table.header.cell(column).into())))
    }

    fn deliveries(
        &self,
        column: usize,
        depot: Option<usize>,
        options: &InstanceOptions,
    ) -> Result<Deliveries, Refusal> {
        let (rows, read) = (&self.table.rows, self.numbers(column, parse_amount));
        let demand = |(position, row): (usize, &Row)| {
            let may_be_blank = depot.is_none_or(|depot| depot == position);
            if may_be_blank && matches!(row.cell(column), "" | "-") { Ok(None) } else { read(row).map(Some) }
        };
        let demands: Vec<Option<Amount>> = rows.iter().enumerate().map(demand).collect::<Result<_, _>>()?;
        if depot.is_none() {
            if demands.first().copied().flatten().is_some_and(|demand| !demand.is_zero()) {
                let refusal = Refusal::new(
                    "no depot is marked, and the first stop has a demand",
                    "Name the depot, or mark it with yes in a Depot column",
                );
                return Err(refusal.at(rows[0].place).asking(Question::Depot));
            }
            return self.deliveries(column, Some(0), options);
        }
        let capacity = options.capacity.map_or_else(|| self.capacity(column), Ok)?;
        Ok(Deliveries {
            demands: demands.into_iter().map(Option::unwrap_or_default).collect(),
            capacity,
            vehicles: None,
            route_length: None,
        })
    }

    /// The one value of the capacity column.
    fn capacity(&self, demand_column: usize) -> Result<Amount, Refusal> {
        let mut capacity = None;
        if let Some(column) = self.columns.capacity {
            let read = self.numbers(column, parse_amount);
            for row in self.table.rows.iter().filter(|row| !row.cell(column).is_empty()) {
                let value = read(row)?;
                if capacity.replace(value).is_some_and(|earlier| earlier != value) {
                    return Err(Refusal::new(
                        "the capacities differ, and mixed fleets are not supported",
                        "Give one capacity",
                    )
                    .at(row.place)
                    .asking(Question::Capacity));
                }
            }
        }
        let cause = format!(
            "there are demands, under {}, but no capacity",
            quote(self.table.header.cell(demand_column))
        );
        capacity.ok_or_else(|| {
            Refusal::new(cause, "Say how much one vehicle carries")
                .at(self.table.header.place)
                .asking(Question::Capacity)
        })
    }

    fn name_note(&self, chosen: Option<usize>) -> Option<String> {
        let (best, chosen) =
            self.columns.names.first().copied().zip(chosen).filter(|(best, chosen)| best != chosen)?;
        let [best, chosen] = [best, chosen].map(|column| quote(self.table.header.cell(column)));
        Some(format!("The stops are named by {chosen}, because {best} does not tell them apart."))
    }

    /// Says what was taken for the demands, wherever the user may have meant something else.
    fn demand_note(&self, carried: &[Column]) -> Option<String> {
        let header = &self.table.header;
        if let Some(column) = self.columns.demand {
            let is_plain = words(header.cell(column)) == "demand";
            return (!is_plain).then(|| format!("The demands are under {}.", quote(header.cell(column))));
        }
        let is_numeric = |column: &Column| {
            column.cells.iter().all(|cell| cell.is_empty() || parse_either_mark(cell).is_some())
        };
        let is_in_doubt =
            carried.iter().any(is_numeric) || header.trimmed().any(|cell| names_a_demand(&words(cell)));
        is_in_doubt.then(|| {
            "No demands were read, so the plan is one tour. For several routes, fill in a Demand column."
                .into()
        })
    }

    /// The columns that hold something and were not `read`.
    fn carried(&self, read: &[usize]) -> Vec<Column> {
        let Table { header, rows, .. } = self.table;
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let mut seen = HashSet::new();
        let carry = |column: usize| Column {
            // Exports key the cells by header, so each must be its own.
            header: match header.cell(column) {
                "" => format!("Column {}", column + 1),
                own if seen.insert(own) => own.into(),
                own => format!("{own} (column {})", column + 1),
            },
            cells: rows.iter().map(|row| row.cell(column).into()).collect(),
        };
        let is_used =
            |&column: &usize| !read.contains(&column) && rows.iter().any(|row| !row.cell(column).is_empty());
        (0..width).filter(is_used).map(carry).collect()
    }
}
