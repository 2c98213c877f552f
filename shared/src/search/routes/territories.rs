//! How a team shares a plan: each round, every seat anneals its own sector of the routes.

use serde::{Deserialize, Serialize};

use super::Stops;
use super::penalty::FIRST_PRICE;
use super::record::Feasible;
use crate::instance::{Instance, Node};
use crate::random::{below, seeded};
use crate::search::sectors::bearing;
use crate::search::team::Seat;

/// Fewer routes have too little to exchange.
const LEAST_ROUTES: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PricedRoute {
    pub stops: Stops,
    /// Of breaking its limits.
    pub price: f32,
}

impl From<Stops> for PricedRoute {
    fn from(stops: Stops) -> Self {
        Self { stops, price: FIRST_PRICE }
    }
}

/// The state of some routes after annealing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survey {
    pub routes: Vec<PricedRoute>,
    /// Their length and their penalties.
    pub cost: f64,
    /// The shortest feasible routes that were passed for the same stops.
    pub best: Option<Feasible>,
}

pub struct Territory {
    pub routes: Vec<PricedRoute>,
    /// Its share of a limited fleet.
    pub vehicles: Option<usize>,
    /// How many territories the plan was cut into.
    pub count: usize,
}

/// The seat's part of the plan in this round. Seats beyond the number of territories repeat them.
pub fn territory(instance: &Instance, mut routes: Vec<PricedRoute>, seat: Seat, round: u64) -> Territory {
    let count = seat.count.min(routes.len() / LEAST_ROUTES).max(1);
    let index = seat.index % count;
    routes.sort_by_cached_key(|route| bearing(instance, route.stops.iter().map(|&stop| stop as Node)));
    // The borders move each round, so that any two neighbouring routes often meet.
    let first = below(&mut seeded(round, 0), routes.len());
    routes.rotate_left(first);

    let spare = instance.limits().vehicles.map(|vehicles| vehicles - routes.len());
    let mut passed = 0;
    routes.retain(|route| {
        let middle = (2 * passed + route.stops.len()) as u64;
        passed += route.stops.len();
        middle * count as u64 / (2 * instance.stops().len() as u64) == index as u64
    });
    let vehicles = spare.map(|spare| routes.len() + spare / count + usize::from(index < spare % count));
    Territory { routes, vehicles, count }
}

/// The whole plan, from the seats' surveys of `count` territories.
pub fn unite(surveys: &[&Survey], count: usize) -> Survey {
    let mut whole = Survey { routes: Vec::new(), cost: 0.0, best: Some(Feasible::default()) };
    for index in 0..count {
        let rivals = || surveys.iter().skip(index).step_by(count);
        if let Some(cheapest) = rivals().min_by(|a, b| a.cost.total_cmp(&b.cost)) {
            whole.routes.extend_from_slice(&cheapest.routes);
            whole.cost += cheapest.cost;
        }
        let best = rivals().filter_map(|survey| survey.best.as_ref()).min_by_key(|best| best.length);
        whole.best = whole.best.zip(best).map(|(mut whole, best)| {
            whole.routes.extend_from_slice(&best.routes);
            Feasible { length: whole.length + best.length, ..whole }
        });
    }
    whole
}
