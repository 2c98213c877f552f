//! An instance as a reader or a generator describes it, and its validation.

use rust_decimal::Decimal;

use super::fixed_edges::Conflict;
use super::{
    Column, DEPOT, Distances, FixedEdges, Geometry, Instance, Label, Limits, Load, Metric, Node, Point,
    Problem, Rounding, RouteLength, layout, loads,
};
use crate::refusal::{Place, Refusal};

pub const MOST_NODES: usize = 500_000;
pub const MOST_MATRIX_NODES: usize = 5_000;
/// Bounds coordinates and matrix entries, so that no sum of costs overflows.
const LARGEST_MAGNITUDE: f64 = 1e10;

/// What makes an instance a CVRP.
#[derive(Clone, Debug, PartialEq)]
pub struct Deliveries {
    pub demands: Vec<Decimal>,
    pub capacity: Decimal,
    pub vehicles: Option<usize>,
    pub route_length: Option<RouteLength>,
}

/// Every list is in the file's order, with an entry for each node.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub name: String,
    pub labels: Vec<Label>,
    /// Where each node's demand, or else the node, was read. Empty if not from a file.
    pub places: Vec<Place>,
    pub geometry: Geometry,
    /// Coordinates that do not give the costs, because a matrix does.
    pub display: Option<(Metric, Vec<[f64; 3]>)>,
    pub rounding: Rounding,
    pub depot: usize,
    pub deliveries: Option<Deliveries>,
    pub fixed_edges: Vec<(usize, usize)>,
    pub columns: Vec<Column>,
}

pub fn too_many_nodes(most: usize) -> Refusal {
    let kind = if most == MOST_MATRIX_NODES { "a matrix" } else { "an instance" };
    Refusal::new(format!("{kind} may have at most {most} nodes"), "Split the stops by region")
}

pub(super) fn node_at(position: usize, depot: usize) -> Node {
    if position == depot { DEPOT } else { position + usize::from(position < depot) }
}

impl Draft {
    /// A TSP whose nodes are numbered from 1.
    pub fn new(name: impl Into<String>, geometry: Geometry, rounding: Rounding) -> Self {
        Self {
            name: name.into(),
            labels: (1..=geometry.node_count() as u64).map(Label::Id).collect(),
            places: Vec::new(),
            geometry,
            display: None,
            rounding,
            depot: 0,
            deliveries: None,
            fixed_edges: Vec::new(),
            columns: Vec::new(),
        }
    }

    pub fn in_plane(name: impl Into<String>, points: &[Point], rounding: Rounding) -> Self {
        let coordinates = points.iter().map(|&[x, y]| [x, y, 0.0]).collect();
        Self::new(name, Geometry::Coordinates(Metric::Euclidean, coordinates), rounding)
    }

    /// Makes it a CVRP with a free fleet. `demands` includes the depot's zero.
    pub fn with_demands(self, demands: &[Load], capacity: Load) -> Self {
        let demands = demands.iter().map(|&demand| demand.into()).collect();
        Self {
            deliveries: Some(Deliveries {
                demands,
                capacity: capacity.into(),
                vehicles: None,
                route_length: None,
            }),
            ..self
        }
    }

    pub fn validate(mut self) -> Result<Instance, Refusal> {
        self.check_geometry()?;
        self.check_demands()?;
        let depot_position = self.depot;
        self.move_depot_to_front();

        let node_count = self.labels.len();
        let loads = match &self.deliveries {
            Some(deliveries) => {
                loads::to_fixed_point(&deliveries.demands, deliveries.capacity).ok_or_else(|| {
                    Refusal::new(
                        "the demands and the capacity add up to more than 10^18",
                        "Give them in a larger unit",
                    )
                })?
            }
            None => loads::Loads { decimals: 0, demands: vec![0; node_count], capacity: 0 },
        };
        let coordinates = match &self.geometry {
            Geometry::Coordinates(metric, coordinates) => Some((*metric, coordinates.clone())),
            Geometry::Matrix { .. } => self.display,
        };
        let points = match &coordinates {
            Some((metric, coordinates)) => {
                layout::plane_points(&Geometry::Coordinates(*metric, coordinates.clone()))
            }
            None => layout::plane_points(&self.geometry),
        };
        let distances = Distances::new(self.geometry, self.rounding);
        let fixed_edges =
            FixedEdges::new(self.fixed_edges, node_count, !distances.is_symmetric()).map_err(|conflict| {
                let (node, fault) = match conflict {
                    Conflict::Branch(node) => (node, "branch"),
                    Conflict::ShortCycle(node) => (node, "close a cycle"),
                };
                Refusal::new(
                    format!("the fixed edges {fault} at {}", self.labels[node].described()),
                    "Remove one of them",
                )
            })?;
        let instance = Instance {
            name: self.name,
            problem: if self.deliveries.is_some() { Problem::Cvrp } else { Problem::Tsp },
            labels: self.labels,
            depot_position,
            limits: Limits {
                capacity: loads.capacity,
                vehicles: self.deliveries.as_ref().map_or(Some(1), |deliveries| deliveries.vehicles),
                route_length: self.deliveries.and_then(|deliveries| deliveries.route_length),
                cost_scale: distances.scale(),
            },
            distances,
            points,
            coordinates,
            demands: loads.demands,
            load_decimals: loads.decimals,
            fixed_edges,
            columns: self.columns,
        };
        if instance.problem == Problem::Cvrp {
            check_fleet(&instance)?;
            for node in instance.stops() {
                check_servable(&instance, node)
                    .map_err(|refusal| refusal.at(self.places.get(node).copied()))?;
            }
        }
        Ok(instance)
    }

    fn refuse(&self, position: usize, fault: String, remedy: &str) -> Refusal {
        Refusal::new(format!("{} {fault}", self.labels[position].described()), remedy)
            .at(self.places.get(position).copied())
    }

    fn check_geometry(&self) -> Result<(), Refusal> {
        let node_count = self.geometry.node_count();
        if node_count < 2 {
            return Err(Refusal::new(
                "there is nothing to route",
                "Give at least two nodes, the depot included",
            ));
        }
        if node_count > MOST_NODES {
            return Err(too_many_nodes(MOST_NODES));
        }
        let (values, per_node, least) = match &self.geometry {
            Geometry::Coordinates(_, coordinates) => (coordinates.as_flattened(), 3, -LARGEST_MAGNITUDE),
            Geometry::Matrix { size, entries } => (entries.as_slice(), *size, 0.0),
        };
        match values.iter().position(|value| !(least..=LARGEST_MAGNITUDE).contains(value)) {
            None => Ok(()),
            Some(at) => {
                let kind = if least == 0.0 { "distance" } else { "coordinate" };
                let fault = format!("has the {kind} {:?}", values[at]);
                Err(self.refuse(
                    at / per_node,
                    fault,
                    &format!("Keep each {kind} between {least} and {LARGEST_MAGNITUDE}"),
                ))
            }
        }
    }

    fn check_demands(&self) -> Result<(), Refusal> {
        let Some(Deliveries { demands, capacity, .. }) = &self.deliveries else { return Ok(()) };
        if *capacity <= Decimal::ZERO {
            return Err(Refusal::new(format!("the capacity is {capacity}"), "Give a capacity above zero"));
        }
        for (position, &demand) in demands.iter().enumerate() {
            let (fault, remedy) = if demand < Decimal::ZERO {
                (
                    format!("has the negative demand {demand}, and pickups are not supported"),
                    "Plan the pickups separately",
                )
            } else if position == self.depot && !demand.is_zero() {
                (
                    format!("is the depot but has the demand {demand}"),
                    "Set its demand to 0, or choose another depot",
                )
            } else if demand > *capacity {
                (
                    format!("has the demand {demand}, above the capacity {capacity}"),
                    "Raise the capacity, or split the demand between two stops",
                )
            } else {
                continue;
            };
            return Err(self.refuse(position, fault, remedy));
        }
        Ok(())
    }

    fn move_depot_to_front(&mut self) {
        fn rotate<T>(items: &mut [T], depot: usize) {
            if let Some(leading) = items.get_mut(..=depot) {
                leading.rotate_right(1);
            }
        }
        let depot = std::mem::take(&mut self.depot);
        if depot == 0 {
            return;
        }
        let mut order: Vec<_> = (0..self.labels.len()).collect();
        rotate(&mut order, depot);
        self.geometry = self.geometry.reordered(&order);
        rotate(&mut self.labels, depot);
        rotate(&mut self.places, depot);
        self.display.iter_mut().for_each(|(_, coordinates)| rotate(coordinates, depot));
        self.deliveries.iter_mut().for_each(|deliveries| rotate(&mut deliveries.demands, depot));
        self.columns.iter_mut().for_each(|column| rotate(&mut column.cells, depot));
        self.fixed_edges.iter_mut().for_each(|edge| *edge = (node_at(edge.0, depot), node_at(edge.1, depot)));
    }
}

fn check_fleet(instance: &Instance) -> Result<(), Refusal> {
    if instance.fixed_edges.chain_of(DEPOT).is_some() {
        return Err(Refusal::new(
            "a fixed edge at the depot is not supported in a CVRP",
            "Remove it from FIXED_EDGES_SECTION",
        ));
    }
    let Limits { capacity, vehicles: Some(vehicles), .. } = instance.limits else { return Ok(()) };
    let total: Load = instance.demands.iter().sum();
    let needed = (total as u64).div_ceil(capacity.max(1) as u64).max(1);
    if (vehicles as u64) < needed {
        let (total, capacity) = (instance.amount(total), instance.amount(capacity));
        return Err(Refusal::new(
            format!("{vehicles} vehicles of capacity {capacity} cannot carry the total demand {total}"),
            format!("Allow at least {needed} vehicles, or raise the capacity"),
        ));
    }
    Ok(())
}

/// Each piece must fit on a route of its own.
fn check_servable(instance: &Instance, node: Node) -> Result<(), Refusal> {
    if instance.fixed_edges.chain_of(node).is_some_and(|(_, position)| position > 0) {
        return Ok(());
    }
    let alone = instance.round_trip(instance.piece(node));
    let stop = || instance.label(node).described();
    if instance.limits.overload(alone) > 0 {
        let cause = format!(
            "the fixed edges at {} join a load of {}, above the capacity",
            stop(),
            instance.amount(alone.load)
        );
        return Err(Refusal::new(cause, "Raise the capacity, or remove a fixed edge"));
    }
    match instance.limits.route_length {
        Some(RouteLength { longest, service_time }) if instance.limits.overrun(alone) > 0 => {
            let needed = alone.length as f64 / instance.distances.scale() + service_time * alone.stops as f64;
            let cause = format!(
                "{} is out of reach: going straight there and back takes {needed}, and DISTANCE is {longest}",
                stop()
            );
            Err(Refusal::new(cause, "Raise DISTANCE, or remove the stop"))
        }
        _ => Ok(()),
    }
}
