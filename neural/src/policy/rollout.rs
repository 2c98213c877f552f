//! One plan under construction.

use std::sync::Arc;

use rand::RngExt;
use shared::event::Event;
use shared::instance::{Cost, DEPOT, Load, Node, Piece, Problem, RouteTotals};
use shared::plan::Plan;
use shared::random::{Random, below};
use shared::spatial::Remaining;

use super::terrain::{Terrain, Vector};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Leg {
    /// The next stop opens a route.
    Opening,
    /// The route grows at its start, against the direction of travel.
    Backward,
    /// The route, or the tour, grows at its end.
    Forward,
}

#[derive(Clone)]
pub struct Rollout {
    pub(super) terrain: Arc<Terrain>,
    /// Whether the network sees the instance's mirror image.
    pub mirrored: bool,
    pub(super) remaining: Remaining,
    pub(super) remaining_load: Load,
    remaining_sum: [f64; 2],
    /// How many of the farthest stops are known to be visited.
    farthest_done: usize,
    pub(super) leg: Leg,
    /// The open route, without its arcs at the depot.
    pub(super) route: Piece,
    /// The stop beside the growing end.
    pub(super) behind: Node,
    /// The routes in a row, each closed one followed by the depot.
    order: Vec<Node>,
    choices: Vec<Node>,
    cost: Cost,
}

impl Rollout {
    pub fn new(terrain: Arc<Terrain>, mirrored: bool) -> Self {
        let stops = terrain.instance.stops();
        let mut remaining = terrain.tree.all_remaining();
        (0..stops.start).for_each(|depot| terrain.tree.remove(&mut remaining, depot));
        Self {
            mirrored,
            remaining,
            remaining_load: stops.clone().map(|stop| terrain.instance.demand(stop)).sum(),
            remaining_sum: [0, 1]
                .map(|axis| stops.clone().map(|stop| terrain.point(stop).widened()[axis]).sum()),
            farthest_done: 0,
            leg: Leg::Opening,
            route: NO_ROUTE,
            behind: DEPOT,
            order: Vec::new(),
            choices: Vec::new(),
            cost: 0,
            terrain,
        }
    }

    pub fn is_done(&self) -> bool {
        self.remaining.count() == 0 && self.leg == Leg::Opening
    }

    /// The cost of the closed routes.
    pub fn cost(&self) -> Cost {
        self.cost
    }

    pub fn choices(&self) -> &[Node] {
        &self.choices
    }

    pub fn plan(&self) -> Plan {
        match self.problem() {
            Problem::Tsp => Plan::tour(self.order.clone()),
            Problem::Cvrp => Plan {
                routes: self
                    .order
                    .split(|&node| node == DEPOT)
                    .filter(|route| !route.is_empty())
                    .map(<[_]>::to_vec)
                    .collect(),
            },
        }
    }

    pub(super) fn problem(&self) -> Problem {
        self.terrain.instance.problem()
    }

    /// Where the next stop is looked for.
    pub(super) fn here(&self) -> Node {
        match self.leg {
            Leg::Opening => self.terrain.farthest_first[self.farthest_done],
            Leg::Backward => self.route.first,
            Leg::Forward => self.route.last,
        }
    }

    /// Where the growing end must arrive.
    pub(super) fn home(&self) -> Node {
        if self.problem() == Problem::Tsp { self.route.first } else { DEPOT }
    }

    pub(super) fn centre_of_remaining(&self) -> Vector {
        let [x, y] = self.remaining_sum.map(|sum| (sum / self.remaining.count().max(1) as f64) as f32);
        Vector(x, y)
    }

    /// The piece of `stop`, turned for this leg, and the route that it would make.
    #[inline]
    fn extended(&self, stop: Node) -> (Piece, Piece) {
        let instance = &self.terrain.instance;
        let piece = instance.piece(stop);
        match self.leg {
            Leg::Opening => (piece, piece),
            Leg::Forward => (piece, instance.join(self.route, piece)),
            Leg::Backward => {
                let piece = if instance.is_symmetric() { piece.reversed() } else { piece };
                (piece, instance.join(piece, self.route))
            }
        }
    }

    /// Whether the route could take `stop` next, and then close within its limits.
    #[inline]
    pub(super) fn fits(&self, stop: Node) -> bool {
        let instance = &self.terrain.instance;
        instance.limits().allows(instance.round_trip(self.extended(stop).1))
    }

    /// Whether the step to `node` has a road. The network sees only positions, and cannot tell.
    pub(super) fn has_road_to(&self, node: Node) -> bool {
        let distances = self.terrain.instance.distances();
        match self.leg {
            Leg::Opening => true,
            Leg::Backward => !distances.is_roadless(node, self.route.first),
            Leg::Forward => !distances.is_roadless(self.route.last, node),
        }
    }

    /// Takes a stop that fits, or in a CVRP the depot, which ends the leg.
    pub fn advance(&mut self, choice: Node, mut report: impl FnMut(Event)) {
        self.choices.push(choice);
        if self.problem() == Problem::Cvrp && choice == DEPOT {
            return self.end_leg(&mut report);
        }
        let (piece, route) = self.extended(choice);
        let terrain = self.terrain.clone();
        let mut from = (self.leg != Leg::Opening).then(|| self.here());
        if self.leg == Leg::Opening {
            self.leg = if self.problem() == Problem::Tsp { Leg::Forward } else { Leg::Backward };
        }
        // A chain is listed from the end given to `stops_of`, so this is right for any distances.
        for stop in
            terrain.instance.stops_of(if self.leg == Leg::Backward { piece.reversed() } else { piece })
        {
            terrain.tree.remove(&mut self.remaining, stop);
            self.remaining_load -= terrain.instance.demand(stop);
            let [x, y] = terrain.point(stop).widened();
            self.remaining_sum = [self.remaining_sum[0] - x, self.remaining_sum[1] - y];
            self.order.push(stop);
            report(Event::StopChosen { from, to: stop });
            self.behind = from.replace(stop).unwrap_or(stop);
        }
        self.route = route;
        while self.remaining.count() == 0 && self.leg != Leg::Opening {
            self.end_leg(&mut report);
        }
    }

    fn end_leg(&mut self, report: &mut impl FnMut(Event)) {
        report(Event::StopChosen { from: Some(self.here()), to: self.home() });
        let instance = &self.terrain.instance;
        if self.leg == Leg::Backward {
            let start = self.order.len() - self.route.totals.stops as usize;
            self.behind = *self.order.get(start + 1).unwrap_or(&DEPOT);
            self.order[start..].reverse();
            self.leg = Leg::Forward;
            return;
        }
        if instance.problem() == Problem::Tsp {
            self.cost = self.route.totals.length + instance.cost(self.route.last, self.route.first);
        } else {
            self.cost += instance.round_trip(self.route).length;
            self.order.push(DEPOT);
        }
        (self.leg, self.route) = (Leg::Opening, NO_ROUTE);
        let unvisited = self.terrain.farthest_first[self.farthest_done..]
            .iter()
            .position(|&stop| self.remaining.contains(stop));
        self.farthest_done += unvisited.unwrap_or(0);
    }
}

const NO_ROUTE: Piece =
    Piece { first: DEPOT, last: DEPOT, totals: RouteTotals { load: 0, length: 0, stops: 0 } };

/// Choices that build `plan`, with each route in a random direction. The instance must be
/// symmetric and have no fixed edges. A rollout may be done before the last few, which are depots.
pub fn choices_of(terrain: &Terrain, plan: &Plan, random: &mut Random) -> Vec<Node> {
    let mut routes = plan.routes.clone();
    routes.iter_mut().filter(|_| random.random()).for_each(|route| route.reverse());
    if terrain.instance.problem() == Problem::Tsp {
        let mut tour = routes.concat();
        let start = below(random, tour.len());
        tour.rotate_left(start);
        return tour;
    }
    let mut place = vec![(0, 0); terrain.instance.node_count()];
    for (route, stops) in routes.iter().enumerate() {
        stops.iter().enumerate().for_each(|(position, &stop)| place[stop] = (route, position));
    }
    let mut choices = Vec::new();
    for (route, position) in terrain.farthest_first.iter().map(|&stop| place[stop]) {
        let stops = std::mem::take(&mut routes[route]);
        if let Some((backward, forward)) = stops.split_at_checked(position + 1) {
            choices.extend(backward.iter().rev().chain(&[DEPOT]).chain(forward).chain(&[DEPOT]));
        }
    }
    choices
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use shared::checker::certify;
    use shared::generate::{Distribution, Sample};
    use shared::instance::Problem;
    use shared::random::seeded;
    use shared::savings::savings;

    use super::{Rollout, Terrain, choices_of};

    #[test]
    fn the_choices_of_a_plan_rebuild_it() {
        for (seed, problem) in (0..20).zip([Problem::Cvrp, Problem::Tsp].into_iter().cycle()) {
            let sample = Sample { problem, distribution: Distribution::X, stops: 40, capacity: None, seed };
            let instance = Arc::new(sample.generate().unwrap());
            let plan = certify(&instance, savings(&instance)).unwrap();
            let terrain = Arc::new(Terrain::new(instance.clone()));
            let mut rollout = Rollout::new(terrain.clone(), false);
            for choice in choices_of(&terrain, plan.plan(), &mut seeded(seed, 1)) {
                if !rollout.is_done() {
                    rollout.advance(choice, |_| ());
                }
            }
            assert_eq!(rollout.cost() as f64, plan.cost());
            assert_eq!(certify(&instance, rollout.plan()).unwrap().cost(), plan.cost());
        }
    }
}
