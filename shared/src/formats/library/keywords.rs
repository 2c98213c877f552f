//! A library file split by keyword. The order of its parts does not matter.

use std::collections::HashMap;

use crate::formats::{numbered_lines, opening_lines};
use crate::instance::{MOST_MATRIX_NODES, too_many_nodes};
use crate::refusal::{Place, Refusal, quote};

const HEADERS: [&str; 12] = [
    "NAME",
    "COMMENT",
    "TYPE",
    "DIMENSION",
    "CAPACITY",
    "VEHICLES",
    "DISTANCE",
    "SERVICE_TIME",
    "EDGE_WEIGHT_TYPE",
    "EDGE_WEIGHT_FORMAT",
    "NODE_COORD_TYPE",
    "DISPLAY_DATA_TYPE",
];
const SECTIONS: [&str; 6] = [
    "NODE_COORD_SECTION",
    "EDGE_WEIGHT_SECTION",
    "DISPLAY_DATA_SECTION",
    "DEMAND_SECTION",
    "DEPOT_SECTION",
    "FIXED_EDGES_SECTION",
];

/// A header's value or a section's data.
pub struct Part<'a> {
    pub keyword: &'static str,
    pub place: Place,
    pub value: &'a str,
    pub lines: Vec<(Place, &'a str)>,
}

pub struct Parts<'a> {
    parts: HashMap<&'static str, Part<'a>>,
    /// The section in which the text stops, if there is no EOF line.
    pub unfinished: Option<&'static str>,
    pub after_end: Option<Place>,
}

fn split_keyword(line: &str) -> (&str, &str) {
    let (keyword, value) =
        line.split_at(line.find(|c: char| c == ':' || c.is_whitespace()).unwrap_or(line.len()));
    (keyword, value.trim_start().trim_start_matches(':').trim())
}

fn known(keyword: &str, among: &[&'static str]) -> Option<&'static str> {
    among.iter().copied().find(|known| known.eq_ignore_ascii_case(keyword))
}

pub fn is_library_file(text: &str) -> bool {
    opening_lines(text).map(split_keyword).any(|(keyword, value)| {
        known(keyword, &SECTIONS).is_some()
            || known(keyword, &["EDGE_WEIGHT_TYPE", "TOUR_SECTION"]).is_some()
            || (keyword.eq_ignore_ascii_case("DIMENSION") && value.parse::<u64>().is_ok())
    })
}

/// The line of the customers' heading, in Solomon's layout.
pub fn is_solomon_file(text: &str) -> Option<Place> {
    let is_heading =
        |line: &str| line.starts_with("CUST") && line.contains("READY TIME") && !line.contains([',', ';']);
    numbered_lines(text)
        .take(20)
        .find(|(_, line)| is_heading(&line.to_uppercase()))
        .map(|(number, _)| Place::Line(number))
}

/// Names the constraint behind a keyword or a type, where it is a well-known one.
pub fn unsupported(what: &str, word: &str) -> Refusal {
    let upper = word.to_uppercase();
    let meanings = [
        ("TIME_WINDOW", "time windows"),
        ("PTW", "time windows"),
        ("PICKUP", "pickups"),
        ("BACKHAUL", "pickups"),
        ("PDP", "pickups"),
        ("VRPSPD", "pickups"),
        ("VRPB", "pickups"),
        ("MDVRP", "several depots"),
    ];
    let meaning =
        meanings.iter().find(|(mark, _)| upper.contains(mark)).map(|(_, meaning)| format!(" ({meaning})"));
    Refusal::new(
        format!("{what} {}{} is not supported", quote(word), meaning.unwrap_or_default()),
        "Routeloom solves TSP, ATSP and CVRP files; remove what it cannot honour",
    )
}

/// Spares listing the lines of a matrix that will be refused.
fn claims_too_large_a_matrix(parts: &[Part<'_>]) -> bool {
    // Only the opening parts, so that a file of repeated keywords stays linear.
    let dimension = parts.iter().take(100).find(|part| part.keyword == "DIMENSION");
    dimension.is_some_and(|part| part.value.parse().is_ok_and(|size: usize| size > MOST_MATRIX_NODES))
}

impl<'a> Parts<'a> {
    pub fn split(text: &'a str) -> Result<Self, Refusal> {
        let mut found: Vec<Part<'a>> = Vec::new();
        let (mut has_ended, mut after_end) = (false, None);
        for (number, line) in numbered_lines(text).filter(|(_, line)| !line.starts_with('#')) {
            let place = Place::Line(number);
            if has_ended {
                after_end = Some(place);
                break;
            }
            let (keyword, value) = split_keyword(line);
            // "NaN" and "inf" are data, to be refused with their meaning.
            if !line.starts_with(char::is_alphabetic) || keyword.parse::<f64>().is_ok() {
                let section = found.last_mut().filter(|part| SECTIONS.contains(&part.keyword));
                let outside = || {
                    Refusal::new(
                        format!("{} is in no section", quote(line)),
                        "Put its section's keyword above it, or remove it",
                    )
                    .at(place)
                };
                section.ok_or_else(outside)?.lines.push((place, line));
            } else if keyword.eq_ignore_ascii_case("EOF") {
                has_ended = true;
            } else {
                let name = known(keyword, &HEADERS)
                    .or(known(keyword, &SECTIONS))
                    .ok_or_else(|| unsupported("the keyword", keyword).at(place))?;
                if name == "EDGE_WEIGHT_SECTION" && claims_too_large_a_matrix(&found) {
                    return Err(too_many_nodes(MOST_MATRIX_NODES).at(place));
                }
                let lines = if value.is_empty() { Vec::new() } else { vec![(place, value)] };
                found.push(Part { keyword: name, place, value, lines });
            }
        }

        let unfinished = found.last().map(|part| part.keyword).filter(|_| !has_ended);
        let mut parts: HashMap<_, Part<'a>> = HashMap::new();
        for part in found.into_iter().filter(|part| part.keyword != "COMMENT") {
            if let Some(first) = parts
                .get(part.keyword)
                .filter(|first| first.value != part.value || SECTIONS.contains(&part.keyword))
            {
                return Err(Refusal::new(
                    format!("{} was already given on {}", part.keyword, first.place),
                    "Keep one of them",
                )
                .at(part.place));
            }
            parts.insert(part.keyword, part);
        }
        Ok(Self { parts, unfinished, after_end })
    }

    pub fn get(&self, keyword: &str) -> Option<&Part<'a>> {
        self.parts.get(keyword)
    }

    pub fn require(&self, keyword: &str) -> Result<&Part<'a>, Refusal> {
        let remedy = if self.unfinished.is_some() {
            "Add it, or copy the file again if it was cut short"
        } else {
            "Add it"
        };
        self.get(keyword).ok_or_else(|| Refusal::new(format!("the file has no {keyword}"), remedy))
    }

    /// Says that a section holds `found` of the `expected` things that DIMENSION calls for.
    pub fn miscounted(&self, section: &Part<'_>, found: usize, expected: usize, things: &str) -> Refusal {
        let keyword = section.keyword;
        let refusal = if self.unfinished == Some(keyword) && found < expected {
            Refusal::new(
                format!("the file ends inside {keyword}, after {found} of {expected} {things}"),
                "It was cut short: copy it again",
            )
        } else {
            Refusal::new(
                format!("{keyword} has {found} {things}, and DIMENSION calls for {expected}"),
                "Correct DIMENSION or the section",
            )
        };
        refusal.at(section.lines.last().map_or(section.place, |line| line.0))
    }
}

impl<'a> Part<'a> {
    /// The value without any remark after it, in capitals.
    pub fn word(&self) -> String {
        self.value.split_whitespace().next().unwrap_or_default().trim_matches('"').to_uppercase()
    }

    /// The data, wherever its lines break.
    pub fn tokens(&self) -> impl Iterator<Item = (Place, &'a str)> + '_ {
        self.lines.iter().flat_map(|&(place, line)| line.split_whitespace().map(move |token| (place, token)))
    }
}
