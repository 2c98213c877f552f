//! What each column of a sheet of stops means, from its header.

use super::table::{Row, Table};
use crate::instance::Metric;
use crate::refusal::{Question, Refusal, quote};

/// Best first.
const NAMES: &[&str] = &[
    "name",
    "stop name",
    "customer name",
    "stop",
    "customer",
    "client",
    "location",
    "site",
    "place",
    "city",
    "town",
    "store",
    "shop",
    "label",
    "nom",
    "nombre",
    "kunde",
    "id",
    "stop id",
    "customer id",
    "node",
    "no",
    "number",
    "address",
];
const LATITUDES: &[&str] = &["lat", "latitude", "latitud", "breitengrad"];
const LONGITUDES: &[&str] = &["lon", "lng", "long", "longitude", "longitud", "längengrad"];
const XS: &[&str] = &["x", "xcoord", "coordx", "easting"];
const YS: &[&str] = &["y", "ycoord", "coordy", "northing"];
const DEMANDS: &[&str] = &[
    "demand", "demands", "load", "quantity", "qty", "weight", "kg", "volume", "pallets", "parcels",
    "packages", "boxes", "crates", "units", "demande", "demanda", "menge", "bedarf", "gewicht",
];
/// These mean a demand only as the whole header, and only if nothing else does.
const VAGUE_DEMANDS: &[&str] = &["amount", "size", "order size", "items", "orders", "delivery", "deliveries"];
const DEPOT_MARKS: &[&str] = &["depot", "dépôt", "is depot", "warehouse", "is warehouse"];
const KINDS: &[&str] = &["type", "kind", "role", "stop type", "node type"];
const CAPACITIES: &[&str] = &["capacity", "vehicle capacity"];
/// Words and phrases that mark a constraint, and its name.
const CONSTRAINTS: &[(&[&str], &str)] = &[
    (&["service time", "service", "duration", "dwell"], "service times"),
    (
        &[
            "window",
            "windows",
            "timewindow",
            "tw",
            "time",
            "times",
            "ready",
            "due",
            "earliest",
            "latest",
            "deadline",
            "open",
            "opens",
            "opening",
            "close",
            "closes",
            "closing",
            "hours",
            "from",
            "until",
            "before",
            "after",
            "slot",
            "appointment",
            "arrival",
            "delivery date",
            "delivery day",
            "zeitfenster",
        ],
        "time windows",
    ),
    (&["pickup", "pickups", "pick up", "collect", "collection", "backhaul", "returns"], "pickups"),
    (&["vehicle", "vehicles", "driver", "truck", "skill", "skills", "capacity"], "rules about vehicles"),
    (&["priority", "precedence", "prize"], "priorities"),
];

pub struct Columns {
    pub metric: Metric,
    /// x and y, or longitude and latitude.
    pub position: [usize; 2],
    /// Those that could name the stops, best first.
    pub names: Vec<usize>,
    pub demand: Option<usize>,
    pub capacity: Option<usize>,
    pub depot_mark: Option<usize>,
    /// It may call a row a depot.
    pub kind: Option<usize>,
}

/// A header's words in lower case, without a unit in brackets. "StopName" is two words.
fn words(header: &str) -> String {
    let header = header.trim_start_matches(['(', '[']).split(['(', '[']).next().unwrap_or_default();
    let mut spaced = String::new();
    for (previous, character) in std::iter::once(' ').chain(header.chars()).zip(header.chars()) {
        if !character.is_alphanumeric() || (previous.is_lowercase() && character.is_uppercase()) {
            spaced.push(' ');
        }
        spaced.extend(character.to_lowercase().filter(|letter| letter.is_alphanumeric()));
    }
    spaced.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn mentions(header: &str, phrases: &[&str]) -> bool {
    let padded = format!(" {header} ");
    phrases.iter().any(|phrase| padded.contains(&format!(" {phrase} ")))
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

impl Columns {
    /// `table` has a header, by [`is_header`].
    pub fn of(table: &Table, ignored: &[String]) -> Result<Self, Refusal> {
        let header = &table.header;
        let mut headers: Vec<_> = header.trimmed().map(words).collect();
        for name in ignored {
            let matching: Vec<_> = (0..headers.len())
                .filter(|&column| header.cell(column).to_lowercase() == name.trim().to_lowercase())
                .collect();
            if matching.is_empty() {
                return Err(Refusal::new(
                    format!("there is no column {} to ignore", quote(name)),
                    "Spell it as in the header",
                )
                .at(header.place));
            }
            matching.into_iter().for_each(|column| headers[column].clear());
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
            if let Some((_, name)) =
                CONSTRAINTS.iter().find(|(phrases, _)| mentions(&headers[column], phrases))
            {
                return Err(refuse(column, format!("looks like {name}, which are not supported")));
            }
        }
        let (metric, axes) = find_position(&headers).ok_or_else(no_header)?;
        let [first, second] = axes.map(|columns| only(columns, "coordinate"));
        let mut demands: Vec<_> = (0..headers.len())
            .filter(|&column| mentions(&headers[column], DEMANDS))
            .filter(is_used)
            .collect();
        if demands.is_empty() {
            demands = called(VAGUE_DEMANDS);
        }
        Ok(Self {
            metric,
            position: [first?.unwrap_or_default(), second?.unwrap_or_default()],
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
        "Put a row such as \"Name, Latitude, Longitude, Demand\" or \"Name, X, Y\" above the stops",
    )
}
