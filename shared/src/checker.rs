//! The judge of every plan that is shown or written.
//!
//! It reads only the instance's data, and works in the file's own units. It must never call the
//! feasibility rules or the integer costs that construction and search rely on.

use std::collections::HashSet;
use std::fmt;

use crate::instance::{DEPOT, Instance, Load, Node, Problem, RouteLength};
use crate::plan::{Plan, arcs, route_length};

/// The error of summing a route's arcs as floats.
const LENGTH_TOLERANCE: f64 = 1e-9;

/// Routes are numbered from 0 here, and from 1 in messages.
#[derive(Clone, Debug, PartialEq)]
pub enum Violation {
    Missing {
        stop: Node,
    },
    Repeated {
        route: usize,
        stop: Node,
    },
    NotAStop {
        route: usize,
        node: Node,
    },
    /// `stop` is the first that no longer fits.
    Overloaded {
        route: usize,
        stop: Node,
        load: Load,
    },
    TooLong {
        route: usize,
        length: f64,
    },
    TooManyRoutes {
        routes: usize,
        vehicles: usize,
    },
    FixedEdgeUnused {
        from: Node,
        to: Node,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// The length of the routes as given, feasible or not.
    pub cost: f64,
    pub violations: Vec<Violation>,
}

/// A plan with no violation. Only [`certify`] makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct CheckedPlan {
    plan: Plan,
    cost: f64,
}

impl CheckedPlan {
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn routes(&self) -> &[Vec<Node>] {
        &self.plan.routes
    }

    /// The order of the routes is nothing to the check.
    pub fn sorted_by_key(mut self, key: impl Fn(&[Node]) -> i64) -> Self {
        self.plan.routes.sort_by_cached_key(|route| key(route));
        self
    }

    pub fn cost(&self) -> f64 {
        self.cost
    }
}

pub fn certify(instance: &Instance, mut plan: Plan) -> Result<CheckedPlan, Report> {
    let report = check(instance, &plan);
    plan.routes.retain(|route| !route.is_empty());
    if report.violations.is_empty() { Ok(CheckedPlan { plan, cost: report.cost }) } else { Err(report) }
}

pub fn check(instance: &Instance, plan: &Plan) -> Report {
    let mut report = Report { cost: 0.0, violations: Vec::new() };
    let mut visited = vec![false; instance.node_count()];
    let mut unused: HashSet<_> = instance.fixed_edges().edges().iter().copied().collect();

    for (route, listed) in plan.routes.iter().enumerate() {
        for &node in listed {
            if !instance.stops().contains(&node) {
                report.violations.push(Violation::NotAStop { route, node });
            } else if std::mem::replace(&mut visited[node], true) {
                report.violations.push(Violation::Repeated { route, stop: node });
            }
        }
        let stops: Vec<_> = listed.iter().copied().filter(|&node| node < instance.node_count()).collect();
        let travel = route_length(instance, &stops);
        report.cost += travel;
        report.violations.extend(overload(instance, route, &stops));
        if let Some(RouteLength { longest, service_time }) = instance.limits().route_length {
            let length = travel + service_time * stops.len() as f64;
            if length > longest * (1.0 + LENGTH_TOLERANCE) {
                report.violations.push(Violation::TooLong { route, length });
            }
        }
        if !unused.is_empty() {
            for (from, to) in arcs(instance, &stops) {
                unused.remove(&(from, to));
                if instance.is_symmetric() {
                    unused.remove(&(to, from));
                }
            }
        }
    }

    let missing = instance.stops().filter(|&stop| !visited[stop]);
    report.violations.extend(missing.map(|stop| Violation::Missing { stop }));
    let fixed = instance.fixed_edges().edges().iter().filter(|edge| unused.contains(edge));
    report.violations.extend(fixed.map(|&(from, to)| Violation::FixedEdgeUnused { from, to }));
    let routes = plan.routes.iter().filter(|route| !route.is_empty()).count();
    if let Some(vehicles) = instance.limits().vehicles.filter(|&vehicles| routes > vehicles) {
        report.violations.push(Violation::TooManyRoutes { routes, vehicles });
    }
    report
}

fn overload(instance: &Instance, route: usize, stops: &[Node]) -> Option<Violation> {
    let mut load: Load = 0;
    let mut first_over = None;
    for &stop in stops {
        load = load.saturating_add(instance.demand(stop));
        if load > instance.limits().capacity {
            first_over.get_or_insert(stop);
        }
    }
    first_over.map(|stop| Violation::Overloaded { route, stop, load })
}

impl Violation {
    /// What is wrong, without any names.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Missing { .. } => "a stop is missing",
            Self::Repeated { .. } => "a stop is served twice",
            Self::NotAStop { .. } => "a route holds a node that is no stop",
            Self::Overloaded { .. } => "a vehicle is overloaded",
            Self::TooLong { .. } => "a route is too long",
            Self::TooManyRoutes { .. } => "it needs too many vehicles",
            Self::FixedEdgeUnused { .. } => "a fixed edge is not used",
        }
    }

    /// The violation in the file's own names and units.
    pub fn describe<'a>(&'a self, instance: &'a Instance) -> impl fmt::Display + 'a {
        let name = |node: Node| instance.label(node).described();
        fmt::from_fn(move |f| match *self {
            Self::Missing { stop } => write!(f, "{} is on no route", name(stop)),
            Self::Repeated { route, stop } => write!(f, "route {} visits {} again", route + 1, name(stop)),
            Self::NotAStop { route, node: DEPOT } => {
                write!(f, "route {} lists the depot as a stop", route + 1)
            }
            Self::NotAStop { route, node } => {
                write!(f, "route {} lists index {node}, which the instance lacks", route + 1)
            }
            Self::Overloaded { route, stop, load } => write!(
                f,
                "route {} carries {}, and passes the capacity {} at {}",
                route + 1,
                instance.amount(load),
                instance.amount(instance.limits().capacity),
                name(stop)
            ),
            Self::TooLong { route, length } => {
                let longest = instance.limits().route_length.map_or(f64::INFINITY, |limit| limit.longest);
                write!(
                    f,
                    "route {} takes {length} with its service times, above the limit {longest}",
                    route + 1
                )
            }
            Self::TooManyRoutes { routes, .. } if instance.problem() == Problem::Tsp => {
                write!(f, "the plan has {routes} routes, and a tour is one")
            }
            Self::TooManyRoutes { routes, vehicles } => {
                write!(f, "the plan has {routes} routes for {vehicles} vehicles")
            }
            Self::FixedEdgeUnused { from, to } => {
                write!(f, "the fixed edge from {} to {} is not used", name(from), name(to))
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Violation, check};
    use crate::instance::{Draft, Rounding, RouteLength};
    use crate::plan::Plan;

    /// The corners of a 3 by 4 rectangle, whose diagonals are 5.
    fn rectangle() -> Draft {
        Draft::in_plane("rectangle", &[[0.0, 0.0], [3.0, 0.0], [3.0, 4.0], [0.0, 4.0]], Rounding::Nearest)
    }

    fn judge(draft: Draft, routes: &[&[usize]]) -> (f64, Vec<Violation>) {
        let plan = Plan { routes: routes.iter().map(|route| route.to_vec()).collect() };
        let report = check(&draft.validate().unwrap(), &plan);
        (report.cost, report.violations)
    }

    #[test]
    fn feasible_plans_cost_their_arcs() {
        assert_eq!(judge(rectangle(), &[&[2, 3, 0, 1]]), (14.0, vec![]));
        assert_eq!(judge(rectangle().with_demands(&[0, 2, 3, 4], 5), &[&[1, 2], &[], &[3]]), (20.0, vec![]));
    }

    #[test]
    fn every_violation_is_listed_with_the_true_cost() {
        let mut draft = rectangle().with_demands(&[0, 2, 3, 4], 5);
        draft.fixed_edges = vec![(1, 2)];
        let deliveries = draft.deliveries.as_mut().unwrap();
        deliveries.vehicles = Some(2);
        deliveries.route_length = Some(RouteLength { longest: 14.0, service_time: 1.0 });
        let expected = vec![
            Violation::Repeated { route: 0, stop: 2 },
            Violation::Overloaded { route: 0, stop: 3, load: 10 },
            Violation::TooLong { route: 0, length: 19.0 },
            Violation::NotAStop { route: 1, node: 0 },
            Violation::NotAStop { route: 2, node: 9 },
            Violation::Missing { stop: 1 },
            Violation::FixedEdgeUnused { from: 1, to: 2 },
            Violation::TooManyRoutes { routes: 3, vehicles: 2 },
        ];
        assert_eq!(judge(draft, &[&[2, 3, 2], &[0], &[9]]), (16.0, expected));
    }

    #[test]
    fn a_tour_in_two_parts_is_no_tour() {
        let (_, violations) = judge(rectangle(), &[&[0, 1], &[2, 3]]);
        assert_eq!(violations, [Violation::TooManyRoutes { routes: 2, vehicles: 1 }]);
    }
}
