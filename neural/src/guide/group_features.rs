//! What the selector sees of a group: for each route, means over its stops.

use shared::delegation::{Group, Ledger, centroid};
use shared::instance::{DEPOT, Instance, Node, Point};
use shared::plan::arcs;
use shared::spatial::Neighbours;

use super::plan_graph::{between, mean_demand, mean_spacing};
use super::{maturity, squashed};

const NEAREST: usize = 5;
pub const ROUTE_FEATURES: usize = 18;
const OWN_FEATURES: usize = 14;

/// A row for each route of each group. The groups are of one size.
pub struct GroupFeatures {
    pub(super) rows: Vec<[f32; ROUTE_FEATURES]>,
    pub(super) groups: usize,
}

/// Holds what stays the same from one plan of an instance to the next.
pub struct Surveyor {
    neighbours: Neighbours,
    /// The stops' mean spacing, in cost units.
    pub unit: f32,
    mean_demand: f32,
}

struct RouteSurvey {
    features: [f32; OWN_FEATURES],
    centroid: Point,
    /// The stops' mean distance from it.
    radius: f64,
    /// The route of each near stop that is on another.
    contacts: Vec<usize>,
}

impl Surveyor {
    pub fn new(instance: &Instance) -> Self {
        let neighbours = Neighbours::new(instance, NEAREST);
        Self {
            unit: mean_spacing(instance, &neighbours, &Vec::from_iter(0..instance.node_count())),
            mean_demand: mean_demand(instance),
            neighbours,
        }
    }

    pub fn features(&self, instance: &Instance, ledger: &Ledger, groups: &[Group]) -> GroupFeatures {
        let mut route_of = vec![0; instance.node_count()];
        for (route, stops) in ledger.routes().iter().enumerate() {
            stops.iter().for_each(|&stop| route_of[stop] = route);
        }
        let surveys: Vec<_> =
            ledger.routes().iter().map(|stops| self.survey(instance, ledger, stops, &route_of)).collect();
        let row = |group: &Group, route: usize| {
            let (survey, stops) = (&surveys[route], ledger.routes()[route].len() as f32);
            let within = survey.contacts.iter().filter(|other| group.contains(other)).count() as f32;
            let others = group.iter().filter(|&&other| other != route).map(|&other| &surveys[other]);
            let apart = |other: &RouteSurvey| {
                (between(survey.centroid, other.centroid)
                    / (survey.radius + other.radius).max(f64::MIN_POSITIVE)) as f32
            };
            let relative = [
                squashed(2.0 * within / stops),
                within / survey.contacts.len().max(1) as f32,
                squashed(others.clone().map(apart).fold(100.0, f32::min)),
                squashed(others.map(apart).fold(0.0, f32::max).min(100.0)),
            ];
            std::array::from_fn(|at| {
                if at < OWN_FEATURES { survey.features[at] } else { relative[at - OWN_FEATURES] }
            })
        };
        let rows = groups.iter().flat_map(|group| group.iter().map(|&route| row(group, route))).collect();
        GroupFeatures { rows, groups: groups.len() }
    }

    fn survey(
        &self,
        instance: &Instance,
        ledger: &Ledger,
        stops: &[Node],
        route_of: &[usize],
    ) -> RouteSurvey {
        let (points, centroid) = (instance.points(), centroid(instance, stops));
        let mean = |value: &dyn Fn(Node) -> f32| {
            stops.iter().map(|&stop| value(stop)).sum::<f32>() / stops.len() as f32
        };
        let length = |from: Node, to: Node| instance.cost(from, to) as f32 / self.unit;
        let lengths: Vec<_> = arcs(instance, stops).map(|(from, to)| length(from, to)).collect();
        let per_stop = |value: fn(&f32) -> f32| lengths.iter().map(value).sum::<f32>() / stops.len() as f32;
        let nearest = |stop: Node| self.neighbours.of(stop).iter().map(|&other| other as Node);
        let spacing = mean(&|stop| nearest(stop).take(2).map(|other| length(stop, other)).sum());
        let contacts: Vec<_> = (stops.iter().flat_map(|&stop| nearest(stop)))
            .map(|other| route_of[other])
            .filter(|&route| route != route_of[stops[0]])
            .collect();
        let radius = f64::from(mean(&|stop| between(points[stop], centroid) as f32));
        let load = mean(&|stop| instance.demand(stop) as f32) * stops.len() as f32;
        let all_steps = mean(&|stop| ledger.history(stop).steps as f32);
        let features = [
            squashed(stops.len() as f32 / 50.0),
            squashed((instance.limits().capacity as f32 - load) / self.mean_demand),
            squashed(per_stop(|&length| length)),
            squashed(4.0 * per_stop(|&length| (length - 2.0).max(0.0))),
            squashed(4.0 * per_stop(|&length| length.min(2.0)) - 2.0 * spacing),
            squashed(spacing),
            squashed(
                (between(centroid, points[DEPOT]) / radius.max(f64::MIN_POSITIVE)).min(100.0) as f32 / 3.0,
            ),
            squashed(2.0 * contacts.len() as f32 / stops.len() as f32),
            squashed(all_steps),
            squashed(all_steps / 10.0),
            squashed(mean(&|stop| ledger.history(stop).fruitless as f32)),
            squashed(mean(&|stop| ledger.history(stop).unchanged as f32) / 3.0),
            squashed(10.0 * mean(&|stop| ledger.history(stop).last_gain / self.unit).sqrt()),
            maturity(ledger.experience()),
        ];
        RouteSurvey { features, centroid, radius, contacts }
    }
}

impl GroupFeatures {
    pub fn routes_per_group(&self) -> usize {
        self.rows.len() / self.groups
    }

    /// The groups of all of them, which must be of one size.
    pub fn joined<'a>(all: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self {
            groups: all.clone().map(|one| one.groups).sum(),
            rows: all.flat_map(|one| one.rows.clone()).collect(),
        }
    }
}
