//! One plan under construction.

use std::sync::Arc;

use rand::{Rng, SeedableRng};
use shared::event::Event;
use shared::instance::{Cost, DEPOT, Load, Node, Piece, Problem, RouteTotals};
use shared::plan::Plan;
use shared::random::Random;
use shared::spatial::Remaining;

use super::terrain::{Terrain, Vector};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Leg {
    /// The next stop opens a route.
    Opening,
    /// The route grows at its start, against the direction of travel.
    Backward,
    /// The route, or the tour, grows at its end.
    Forward,
}

/// Rollouts that agree in this, and make the same choice, have the same choices from then on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Position {
    served: u64,
    leg: Leg,
    resting_end: Node,
    load: Load,
}

#[derive(Clone)]
pub struct Rollout {
    pub(super) terrain: Arc<Terrain>,
    /// Whether the network sees the instance's mirror image.
    pub mirrored: bool,
    pub(super) remaining: Remaining,
    pub(super) remaining_load: Load,
    remaining_sum: [f64; 2],
    /// A fingerprint of the set of visited stops.
    served: u64,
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
            served: 0,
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

    /// Number `index` of `count` different beginnings. The first is left to the network.
    pub fn from_start(terrain: Arc<Terrain>, mirrored: bool, index: usize, count: usize) -> Self {
        let mut rollout = Self::new(terrain.clone(), mirrored);
        let stops = &terrain.farthest_first;
        if index > 0 {
            // A route is meant to open far out, and a tour may start anywhere.
            let stride = if rollout.problem() == Problem::Tsp { stops.len().div_ceil(count) } else { 1 };
            rollout.advance(stops[index * stride % stops.len()], |_| ());
        }
        rollout
    }

    /// Follows `leader`, which began as this one has, for up to `count` more choices.
    pub fn follow(&mut self, leader: &Self, count: usize, mut report: impl FnMut(Event)) {
        for &choice in leader.choices[self.choices.len()..].iter().take(count) {
            self.advance(choice, &mut report);
        }
    }

    pub(super) fn position(&self) -> Position {
        let resting_end = if self.leg == Leg::Backward { self.route.last } else { self.route.first };
        Position { served: self.served, leg: self.leg, resting_end, load: self.route.totals.load }
    }

    /// The length of every arc that is settled once the growing end has gone to `choice`.
    pub(super) fn length_with(&self, choice: Node) -> Cost {
        let (instance, route) = (&self.terrain.instance, self.route);
        let arc = match self.leg {
            Leg::Opening => 0,
            Leg::Backward => instance.cost(choice, route.first),
            Leg::Forward if self.problem() == Problem::Tsp => instance.cost(route.last, choice),
            Leg::Forward => instance.cost(DEPOT, route.first) + instance.cost(route.last, choice),
        };
        self.cost + route.totals.length + arc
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
        Plan::from_sequence(self.problem(), &self.order)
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

    /// The stop that the next choice is joined to, unless it opens a route.
    pub(super) fn growing_end(&self) -> Option<Node> {
        (self.leg != Leg::Opening).then(|| self.here())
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
        let mut from = self.growing_end();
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
            self.served ^= Random::seed_from_u64(stop as u64).next_u64();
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
