//! A route's feasibility.

use std::ops::{Add, Sub};

use super::{Cost, Load};

/// All that feasibility needs to know of a route, or of a part of one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RouteTotals {
    pub load: Load,
    pub length: Cost,
    pub stops: i64,
}

impl RouteTotals {
    #[inline]
    pub fn longer_by(self, length: Cost) -> Self {
        Self { length: self.length + length, ..self }
    }
}

impl Add for RouteTotals {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            load: self.load + other.load,
            length: self.length + other.length,
            stops: self.stops + other.stops,
        }
    }
}

impl Sub for RouteTotals {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self {
            load: self.load - other.load,
            length: self.length - other.length,
            stops: self.stops - other.stops,
        }
    }
}

/// A bound on a route's travel plus its service times, in the file's units of length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RouteLength {
    pub longest: f64,
    pub service_time: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub capacity: Load,
    pub vehicles: Option<usize>,
    pub route_length: Option<RouteLength>,
    pub(super) cost_scale: f64,
}

impl Limits {
    /// A route may pass its length limit by this share, which is only the error of summing floats.
    const LENGTH_TOLERANCE: f64 = 1e-10;

    #[inline]
    pub fn allows(&self, route: RouteTotals) -> bool {
        self.overload(route) == 0 && self.overrun(route) == 0
    }

    #[inline]
    pub fn overload(&self, route: RouteTotals) -> Load {
        (route.load - self.capacity).max(0)
    }

    /// By how much the route is too long, in cost units.
    #[inline]
    pub fn overrun(&self, route: RouteTotals) -> Cost {
        self.slack(route).map_or(0, |slack| slack.saturating_neg().max(0))
    }

    /// How much longer the route may get, in cost units, if there is a limit.
    #[inline]
    pub fn slack(&self, route: RouteTotals) -> Option<Cost> {
        let RouteLength { longest, service_time } = self.route_length?;
        let travel = longest * (1.0 + Self::LENGTH_TOLERANCE) - service_time * route.stops as f64;
        Some(((travel * self.cost_scale).floor() as Cost).saturating_sub(route.length))
    }

    /// What a stop takes of the length limit, in cost units, if there is one.
    #[inline]
    pub fn service_cost(&self) -> Option<f64> {
        self.route_length.map(|limit| limit.service_time * self.cost_scale)
    }
}
