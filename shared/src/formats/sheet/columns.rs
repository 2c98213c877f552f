//! What each column of a sheet of stops means, from its header.

use super::edits::ColumnUse;
use super::table::{Row, SEPARATORS, Table};
use super::vocabulary::{
    CAPACITIES, DEPOT_MARKS, KINDS, LATITUDES, LONGITUDES, NAMES, VAGUE_DEMANDS, XS, YS, constraint_in,
    has_unit_of_demand, mentions, names_a_demand, words,
};
use crate::formats::InstanceOptions;
use crate::formats::number::parse_finite;
use crate::instance::Metric;
use crate::refusal::{Question, Refusal, quote};

pub struct Columns {
    /// x and y, or longitude and latitude. A road matrix makes them optional.
    pub position: Option<(Metric, [usize; 2])>,
    /// Those that could name the stops, best first.
    pub names: Vec<usize>,
    pub demand: Option<usize>,
    pub capacity: Option<usize>,
    pub depot_mark: Option<usize>,
    /// It may call a row a depot.
    pub kind: Option<usize>,
}

/// The columns that are called by one of the words, or else mention one.
fn find(headers: &[String], phrases: &[&str]) -> Vec<usize> {
    let columns = |test: &dyn Fn(&str) -> bool| {
        (0..headers.len()).filter(|&column| test(&headers[column])).collect::<Vec<_>>()
    };
    let exact = columns(&|header| phrases.contains(&header));
    if exact.is_empty() { columns(&|header| mentions(header, phrases)) } else { exact }
}

fn find_position(headers: &[String]) -> Option<(Metric, [Vec<usize>; 2])> {
    let pairs = [(Metric::GreatCircle, [LONGITUDES, LATITUDES]), (Metric::Euclidean, [XS, YS])];
    let mut found =
        pairs.into_iter().map(|(metric, axes)| (metric, axes.map(|phrases| find(headers, phrases))));
    found.find(|(_, [first, second])| !first.is_empty() && !second.is_empty() && first != second)
}

pub fn names_coordinates(row: &Row) -> bool {
    find_position(&row.trimmed().map(words).collect::<Vec<_>>()).is_some()
}

pub fn names_stops(row: &Row) -> bool {
    // Under the wrong separator, "Name (full);Demand" would pass as a name with a unit.
    let is_one_cell = |header: &&str| !header.bytes().any(|byte| SEPARATORS.contains(&byte));
    row.trimmed().filter(is_one_cell).any(|header| NAMES.contains(&words(header).as_str()))
}

/// Whether it can be a header, although none of its words may be known. A row of values never is.
pub fn holds_only_words(row: &Row) -> bool {
    let is_number = |cell: &str| {
        cell.split(|c: char| c.is_whitespace() || ",;|".contains(c)).any(|part| parse_finite(part).is_some())
    };
    row.filled().count() >= 2 && !row.trimmed().any(is_number)
}

fn is_called(cell: &str, name: &str) -> bool {
    cell.to_lowercase() == name.trim().to_lowercase()
}

/// Each header's words, or those for the use that the user has given the column. An ignored one has none.
fn meanings(header: &Row, options: &InstanceOptions) -> Vec<String> {
    let meaning = |(column, cell): (usize, &str)| match options.column_uses.get(&column) {
        Some(given) => given.header().into(),
        None if options.ignored_columns.iter().any(|name| is_called(cell, name)) => String::new(),
        None => Some(words(cell))
            .filter(|own| !options.column_uses.values().any(|given| given.displaces(own)))
            .unwrap_or_default(),
    };
    header.trimmed().enumerate().map(meaning).collect()
}

/// The columns of the coordinates, if there are any.
pub fn axes_of(header: &Row, options: &InstanceOptions) -> Vec<usize> {
    find_position(&meanings(header, options))
        .into_iter()
        .flat_map(|(_, axes)| axes.map(|columns| columns[0]))
        .collect()
}

/// What each column is read as. Of a sheet that is refused, what can be told from the headers alone.
pub fn guessed_uses(table: &Table, options: &InstanceOptions) -> Vec<ColumnUse> {
    let headers = meanings(&table.header, options);
    let first = |phrases: &[&str]| find(&headers, phrases).first().copied();
    let columns = Columns::of(table, options).unwrap_or_else(|_| Columns {
        position: find_position(&headers).map(|(metric, axes)| (metric, axes.map(|columns| columns[0]))),
        names: NAMES.iter().filter_map(|&name| headers.iter().position(|header| header == name)).collect(),
        demand: headers.iter().position(|header| names_a_demand(header)),
        capacity: first(CAPACITIES),
        depot_mark: first(DEPOT_MARKS),
        kind: None,
    });
    let axes = match columns.position {
        Some((Metric::GreatCircle, _)) => [ColumnUse::Longitude, ColumnUse::Latitude],
        _ => [ColumnUse::X, ColumnUse::Y],
    };
    let others = [
        (columns.names.first().copied(), ColumnUse::Name),
        (columns.demand, ColumnUse::Demand),
        (columns.capacity, ColumnUse::Capacity),
        (columns.depot_mark, ColumnUse::DepotMark),
    ];
    let found: Vec<_> = columns.axes().map(Some).zip(axes).chain(others).collect();
    let use_of = |column: usize| {
        let found = found.iter().find(|(at, _)| *at == Some(column)).map(|(_, found)| found);
        options.column_uses.get(&column).or(found).copied().unwrap_or(ColumnUse::Other)
    };
    (0..headers.len()).map(use_of).collect()
}

/// As in "8:00" or "08:00-12:00".
fn opens_with_time_of_day(cell: &str) -> bool {
    cell.split_once(':').is_some_and(|(hour, rest)| {
        hour.parse::<u8>().is_ok_and(|hour| hour <= 24)
            && rest.bytes().take_while(u8::is_ascii_digit).count() == 2
    })
}

impl Columns {
    pub fn axes(&self) -> impl Iterator<Item = usize> + use<> {
        self.position.into_iter().flat_map(|(_, axes)| axes)
    }

    pub fn of(table: &Table, options: &InstanceOptions) -> Result<Self, Refusal> {
        let (header, headers) = (&table.header, meanings(&table.header, options));
        if let Some(name) =
            options.ignored_columns.iter().find(|name| !header.trimmed().any(|cell| is_called(cell, name)))
        {
            let cause = format!("there is no column {} to ignore", quote(name));
            return Err(Refusal::new(cause, "Spell it as in the header").at(header.place));
        }
        let refuse = |column: usize, fault: String| {
            let name = header.cell(column);
            let refusal = Refusal::new(
                format!("the column {} {fault}", quote(name)),
                "Remove the column, or ignore it to plan without it",
            );
            refusal.at(header.place).asking(Question::IgnoreColumn(name.into()))
        };
        let only = |columns: Vec<usize>, what: &str| match columns[..] {
            [first, second, ..] => {
                Err(refuse(second, format!("gives a second {what}, beside {}", quote(header.cell(first)))))
            }
            _ => Ok(columns.first().copied()),
        };
        let is_used = |&column: &usize| table.rows.iter().any(|row| !row.cell(column).is_empty());
        let called = |phrases: &[&str]| {
            (0..headers.len())
                .filter(|&column| phrases.contains(&headers[column].as_str()))
                .filter(is_used)
                .collect::<Vec<_>>()
        };

        let capacity = only(called(CAPACITIES), "capacity")?;
        for column in (0..headers.len()).filter(|&column| Some(column) != capacity).filter(is_used) {
            let mut cells = table.rows.iter().map(|row| row.cell(column)).filter(|cell| !cell.is_empty());
            let holds_times = !headers[column].is_empty() && cells.all(opens_with_time_of_day);
            if let Some(name) = constraint_in(&headers[column]).or(holds_times.then_some("time windows")) {
                return Err(refuse(column, format!("looks like {name}, which are not supported")));
            }
        }
        let position = match find_position(&headers) {
            Some((metric, axes)) => {
                let [first, second] = axes.map(|columns| only(columns, "coordinate"));
                first?.zip(second?).map(|axes| (metric, axes.into()))
            }
            None => None,
        };
        let used = || (0..headers.len()).filter(|&column| !headers[column].is_empty()).filter(is_used);
        let mut demands: Vec<_> = used().filter(|&column| names_a_demand(&headers[column])).collect();
        if demands.is_empty() {
            let is_vague = |&column: &usize| {
                VAGUE_DEMANDS.contains(&headers[column].as_str()) || has_unit_of_demand(header.cell(column))
            };
            demands = used().filter(|&column| Some(column) != capacity).filter(is_vague).collect();
        }
        if let (Some(capacity), []) = (capacity, demands.as_slice()) {
            let refusal = refuse(capacity, "gives a capacity, but no column gives demands".into());
            return Err(Refusal {
                remedy: "Fill in a Demand column, or ignore the capacity to plan one tour".into(),
                ..refusal
            });
        }
        Ok(Self {
            position,
            names: NAMES
                .iter()
                .flat_map(|&name| called(&[name]))
                .chain(find(&headers, &["name"]).into_iter().filter(is_used))
                .collect(),
            demand: only(demands, "demand")?,
            capacity,
            depot_mark: only(called(DEPOT_MARKS), "depot mark")?,
            kind: called(KINDS).first().copied(),
        })
    }
}

pub fn no_header() -> Refusal {
    Refusal::new(
        "the file is no TSPLIB or CVRPLIB file, and has no header row that names two coordinates",
        "Put a row such as \"Name, Latitude, Longitude, Demand\" or \"Name, X, Y\" above the stops, or give a road matrix with them",
    )
}
