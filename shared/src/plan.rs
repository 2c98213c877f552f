//! A proposed solution. Nothing is known of it until the checker has seen it.

use serde::{Deserialize, Serialize};

use crate::instance::{Cost, DEPOT, Instance, Node, Problem};

/// A CVRP route omits the depot. A TSP has one route, with every node.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub routes: Vec<Vec<Node>>,
}

impl Plan {
    /// A TSP plan, turned to start at the depot.
    pub fn tour(mut nodes: Vec<Node>) -> Self {
        let start = nodes.iter().position(|&node| node == DEPOT).unwrap_or(0);
        nodes.rotate_left(start);
        Self { routes: vec![nodes] }
    }

    /// A tour's one route is turned to start at the depot.
    pub fn of(problem: Problem, routes: Vec<Vec<Node>>) -> Self {
        match problem {
            Problem::Cvrp => Self { routes },
            Problem::Tsp => Self::tour(routes.concat()),
        }
    }

    /// From the nodes in a row. A CVRP has the depot between its routes.
    pub fn from_sequence(problem: Problem, nodes: &[Node]) -> Self {
        if problem == Problem::Tsp {
            return Self::tour(nodes.to_vec());
        }
        let routes = nodes.split(|&node| node == DEPOT).filter(|route| !route.is_empty());
        Self { routes: routes.map(<[_]>::to_vec).collect() }
    }

    /// In the instance's integer units, whether or not the plan is feasible.
    pub fn cost(&self, instance: &Instance) -> Cost {
        self.routes
            .iter()
            .flat_map(|route| arcs(instance, route))
            .map(|(from, to)| instance.cost(from, to))
            .sum()
    }
}

/// The nodes that a vehicle passes, from its start until it is back there.
pub fn closed_walk<'a>(problem: Problem, route: &'a [Node]) -> impl Iterator<Item = Node> + Clone + 'a {
    let (start, end) = match problem {
        Problem::Cvrp => (Some(DEPOT), Some(DEPOT)),
        Problem::Tsp => (None, route.first().copied()),
    };
    start.into_iter().chain(route.iter().copied()).chain(end)
}

/// The arcs that a vehicle travels, in order.
pub fn arcs<'a>(instance: &Instance, route: &'a [Node]) -> impl Iterator<Item = (Node, Node)> + 'a {
    let walk = closed_walk(instance.problem(), route);
    walk.clone().zip(walk.skip(1))
}

/// In the file's units.
pub fn route_length(instance: &Instance, route: &[Node]) -> f64 {
    arcs(instance, route).map(|(from, to)| instance.distances().length(from, to)).sum()
}
