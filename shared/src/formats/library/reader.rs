//! From a library file's parts to a draft instance.

use super::keywords::{Part, Parts, unsupported};
use super::matrix;
use crate::formats::number::{not_a_number, parse_amount, parse_finite};
use crate::formats::{Amount, InstanceOptions};
use crate::instance::{
    Deliveries, Draft, Geometry, Label, MOST_NODES, Metric, Rounding, RouteLength, too_many_nodes,
};
use crate::refusal::{Place, Question, Refusal, quote};

pub struct LibraryFile {
    /// With the file's own rounding rule.
    pub draft: Draft,
    /// Whether coordinates are written as "30.0" and not as "30".
    pub has_decimal_points: bool,
}

/// Options only stand in for what the file lacks. Overriding it is left to the caller.
pub fn read(
    text: &str,
    name: &str,
    options: &InstanceOptions,
    notes: &mut Vec<String>,
) -> Result<LibraryFile, Refusal> {
    let parts = Parts::split(text)?;
    let is_cvrp = is_cvrp(&parts)?;
    let dimension = parts.require("DIMENSION")?;
    let size = count(dimension)?;
    if size > MOST_NODES {
        return Err(too_many_nodes(MOST_NODES).at(dimension.place));
    }
    let mut reader = Reader { parts: &parts, size, ids: Vec::new(), places: Vec::new() };

    let weight_type = parts.require("EDGE_WEIGHT_TYPE")?;
    let mut draft = match metric(weight_type)? {
        Some((metric, axes, rounding)) => {
            if let Some(section) = parts.get("EDGE_WEIGHT_SECTION") {
                let cause = format!("there is a matrix, but EDGE_WEIGHT_TYPE is {}", weight_type.word());
                return Err(
                    Refusal::new(cause, "Set the type to EXPLICIT, or remove the matrix").at(section.place)
                );
            }
            Draft::new(
                name,
                Geometry::Coordinates(
                    metric,
                    reader.coordinates(parts.require("NODE_COORD_SECTION")?, axes)?,
                ),
                rounding,
            )
        }
        None => {
            let geometry = matrix::read(&parts, size)?;
            let mut draft = Draft::new(name, geometry, Rounding::Nearest);
            if let Some(section) = parts.get("DISPLAY_DATA_SECTION").or(parts.get("NODE_COORD_SECTION")) {
                let axes =
                    section.lines.first().map_or(2, |line| line.1.split_whitespace().count().clamp(3, 4) - 1);
                draft.display = Some((Metric::Euclidean, reader.coordinates(section, axes)?));
            }
            draft
        }
    };
    if is_cvrp {
        draft.deliveries = Some(reader.deliveries(options, notes)?);
    }
    if reader.ids.is_empty() {
        reader.ids = (1..=size as u64).collect();
    }
    draft.depot = reader.depot(is_cvrp)?;
    draft.fixed_edges = reader.fixed_edges()?;
    draft.labels = reader.ids.into_iter().map(Label::Id).collect();
    draft.places = reader.places;
    if let Some(own) = parts.get("NAME").filter(|own| !own.value.is_empty()) {
        draft.name = own.value.into();
    }
    notes.extend(parts.after_end.map(|place| format!("The text after EOF, from {place}, was not read.")));
    let has_decimal_points = parts
        .get("NODE_COORD_SECTION")
        .and_then(|section| section.lines.first())
        .is_some_and(|line| line.1.contains('.'));
    Ok(LibraryFile { draft, has_decimal_points })
}

fn is_cvrp(parts: &Parts<'_>) -> Result<bool, Refusal> {
    let cvrp_part = ["DEMAND_SECTION", "CAPACITY", "DISTANCE", "SERVICE_TIME"]
        .into_iter()
        .find_map(|keyword| parts.get(keyword));
    let cvrp_part = cvrp_part.or(parts.get("VEHICLES").filter(|vehicles| vehicles.value != "1"));
    let Some(kind) = parts.get("TYPE") else { return Ok(cvrp_part.is_some()) };
    match (kind.word().as_str(), cvrp_part) {
        ("CVRP" | "ACVRP" | "DCVRP" | "VRP", _) => Ok(true),
        ("TSP" | "ATSP", None) => Ok(false),
        ("TSP" | "ATSP", Some(part)) => Err(Refusal::new(
            format!("{} has no meaning in a TSP", part.keyword),
            "Set TYPE to CVRP, or remove it",
        )
        .at(part.place)),
        _ => Err(unsupported("TYPE", kind.value).at(kind.place)),
    }
}

/// The metric, its number of axes and its rounding rule; or `None` for a matrix.
fn metric(weight_type: &Part<'_>) -> Result<Option<(Metric, usize, Rounding)>, Refusal> {
    Ok(Some(match weight_type.word().as_str() {
        "EXPLICIT" => return Ok(None),
        "EUC_2D" => (Metric::Euclidean, 2, Rounding::Nearest),
        "EUC_3D" => (Metric::Euclidean, 3, Rounding::Nearest),
        "MAN_2D" => (Metric::Manhattan, 2, Rounding::Nearest),
        "MAN_3D" => (Metric::Manhattan, 3, Rounding::Nearest),
        "MAX_2D" => (Metric::Maximum, 2, Rounding::Nearest),
        "MAX_3D" => (Metric::Maximum, 3, Rounding::Nearest),
        "CEIL_2D" => (Metric::Euclidean, 2, Rounding::Up),
        "FLOOR_2D" => (Metric::Euclidean, 2, Rounding::Down),
        "EXACT_2D" => (Metric::Euclidean, 2, Rounding::None),
        "ATT" => (Metric::PseudoEuclidean, 2, Rounding::Up),
        "GEO" => (Metric::Geographical, 2, Rounding::Up),
        _ => {
            let remedy = "Use EUC, MAN or MAX with _2D or _3D, or CEIL_2D, ATT, GEO or EXPLICIT";
            return Err(Refusal::new(
                format!("EDGE_WEIGHT_TYPE {} is unknown", quote(weight_type.value)),
                remedy,
            )
            .at(weight_type.place));
        }
    }))
}

/// A whole number, also when written as "7.0".
fn whole(text: &str) -> Option<u64> {
    text.parse().ok().or_else(|| {
        parse_finite(text)
            .filter(|value| value.fract() == 0.0 && (0.0..1e15).contains(value))
            .map(|value| value as u64)
    })
}

fn count(header: &Part<'_>) -> Result<usize, Refusal> {
    let refusal = || {
        Refusal::new(format!("{} is {}", header.keyword, quote(header.value)), "Write a whole number")
            .at(header.place)
    };
    whole(header.value).map(|count| count.try_into().unwrap_or(usize::MAX)).ok_or_else(refusal)
}

fn length(header: &Part<'_>) -> Result<f64, Refusal> {
    parse_finite(header.value)
        .filter(|&length| length >= 0.0)
        .ok_or_else(|| not_a_number(header.keyword, header.value).at(header.place))
}

struct Reader<'a> {
    parts: &'a Parts<'a>,
    size: usize,
    /// In rising order. The first section with a line for each node sets them.
    ids: Vec<u64>,
    places: Vec<Place>,
}

impl Reader<'_> {
    /// A section with one line for each node: its id, then a value for each of `fields`.
    fn by_node<T: Copy + Default>(
        &mut self,
        section: &Part<'_>,
        fields: &[&str],
        parse: fn(&str) -> Option<T>,
    ) -> Result<Vec<[T; 3]>, Refusal> {
        if section.lines.len() != self.size {
            return Err(self.parts.miscounted(section, section.lines.len(), self.size, "nodes"));
        }
        let mut rows = Vec::with_capacity(self.size);
        for &(place, line) in &section.lines {
            let mut tokens = line.split_whitespace();
            let malformed = || {
                Refusal::new(
                    format!("{} is no line of {}", quote(line), section.keyword),
                    format!("Write a node's number, then its {}", fields.join(", ")),
                )
                .at(place)
            };
            let id = tokens.next().and_then(whole).ok_or_else(malformed)?;
            let mut values = [T::default(); 3];
            for (value, field) in values.iter_mut().zip(fields) {
                let token = tokens.next().unwrap_or_default();
                *value = parse(token)
                    .ok_or_else(|| not_a_number(&format!("the {field} of node {id}"), token).at(place))?;
            }
            if tokens.next().is_some_and(|extra| !extra.starts_with('#')) {
                return Err(malformed());
            }
            rows.push((id, place, values));
        }
        rows.sort_by_key(|row| row.0);
        if let Some([first, second]) = rows.array_windows().find(|[first, second]| first.0 == second.0) {
            return Err(Refusal::new(
                format!("node {} was already given on {}", first.0, first.1),
                "Give each node its own number",
            )
            .at(second.1));
        }
        if self.ids.is_empty() {
            self.ids = rows.iter().map(|row| row.0).collect();
        }
        rows.iter().try_for_each(|&(id, place, _)| self.position(id, place).map(drop))?;
        self.places = rows.iter().map(|row| row.1).collect();
        Ok(rows.into_iter().map(|row| row.2).collect())
    }

    fn position(&self, id: u64, place: Place) -> Result<usize, Refusal> {
        self.ids.binary_search(&id).map_err(|_| {
            Refusal::new(format!("there is no node {id}"), "Number the nodes alike in every section")
                .at(place)
        })
    }

    fn coordinates(&mut self, section: &Part<'_>, axes: usize) -> Result<Vec<[f64; 3]>, Refusal> {
        self.by_node(section, &["x coordinate", "y coordinate", "z coordinate"][..axes], parse_finite)
    }

    fn deliveries(
        &mut self,
        options: &InstanceOptions,
        notes: &mut Vec<String>,
    ) -> Result<Deliveries, Refusal> {
        let parts = self.parts;
        let demands = self.by_node::<Amount>(parts.require("DEMAND_SECTION")?, &["demand"], parse_amount)?;
        let capacity = match parts.get("CAPACITY") {
            Some(header) => parse_amount(header.value)
                .ok_or_else(|| not_a_number("CAPACITY", header.value).at(header.place))?,
            None => options.capacity.ok_or_else(|| {
                Refusal::new("the file has demands but no CAPACITY", "Add it, or give the capacity")
                    .asking(Question::Capacity)
            })?,
        };
        let service_time = parts.get("SERVICE_TIME").map(length).transpose()?.unwrap_or(0.0);
        let route_length = parts
            .get("DISTANCE")
            .map(length)
            .transpose()?
            .map(|longest| RouteLength { longest, service_time });
        if route_length.is_none() && service_time > 0.0 {
            notes.push("SERVICE_TIME limits nothing, because the file has no DISTANCE.".into());
        }
        let vehicles = parts.get("VEHICLES").map(count).transpose()?;
        Ok(Deliveries {
            demands: demands.into_iter().map(|[demand, ..]| demand).collect(),
            capacity,
            vehicles,
            route_length,
        })
    }

    /// The nodes of a section that may end with -1.
    fn listed(&self, section: &Part<'_>) -> Result<Vec<(Place, usize)>, Refusal> {
        let position = |(place, token)| {
            let id = whole(token).ok_or_else(|| {
                Refusal::new(
                    format!("{} in {} is no node", quote(token), section.keyword),
                    "List nodes by number, then -1",
                )
                .at(place)
            })?;
            Ok((place, self.position(id, place)?))
        };
        section.tokens().filter(|&(_, token)| parse_finite(token) != Some(-1.0)).map(position).collect()
    }

    fn depot(&self, is_cvrp: bool) -> Result<usize, Refusal> {
        // With neither this section nor EOF, the last demand may have lost a digit.
        let is_needed = is_cvrp && self.parts.unfinished.is_some();
        let Some(section) = (if is_needed {
            Some(self.parts.require("DEPOT_SECTION")?)
        } else {
            self.parts.get("DEPOT_SECTION")
        }) else {
            return Ok(0);
        };
        match self.listed(section)?.as_slice() {
            &[(_, depot)] => Ok(depot),
            [] if !is_cvrp => Ok(0),
            [] => Err(Refusal::new("DEPOT_SECTION lists no depot", "Write the depot's number under it")
                .at(section.place)),
            depots => Err(Refusal::new(
                format!("{} depots are listed, and several depots are not supported", depots.len()),
                "Make one file for each depot",
            )
            .at(depots[1].0)),
        }
    }

    fn fixed_edges(&self) -> Result<Vec<(usize, usize)>, Refusal> {
        let Some(section) = self.parts.get("FIXED_EDGES_SECTION") else { return Ok(Vec::new()) };
        let edge = |pair: &[(Place, usize)]| match *pair {
            [(_, from), (_, to)] if from != to => Ok((from, to)),
            _ => Err(Refusal::new("a fixed edge needs two different nodes", "Write one pair on each line")
                .at(pair[0].0)),
        };
        self.listed(section)?.chunks(2).map(edge).collect()
    }
}
