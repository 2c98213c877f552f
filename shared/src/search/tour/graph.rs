//! The instance as a symmetric graph with short candidate lists.
//!
//! An asymmetric instance is doubled (Jonker and Volgenant, 1983): node `i` becomes an entrance
//! `i` and an exit `i + n`, joined by a fixed edge, and each arc runs from an exit to an entrance.

use std::sync::Arc;

use crate::instance::{Cost, Instance, Node};
use crate::plan::Plan;
use crate::spatial::Neighbours;

pub type City = usize;

const NEIGHBOURS: usize = 24;
const NEAREST_CANDIDATES: usize = 4;
/// Above any gain that a chain of moves can gather.
const FORBIDDEN: Cost = 1 << 52;

pub struct Graph {
    pub instance: Arc<Instance>,
    /// The number of nodes if doubled, else 0.
    exits_from: usize,
    candidates: Vec<Vec<(u32, Cost)>>,
}

impl Graph {
    pub fn new(instance: Arc<Instance>, neighbours: &Neighbours) -> Self {
        let size = instance.node_count();
        let exits_from = if instance.is_symmetric() { 0 } else { size };
        let mut graph = Self { instance, exits_from, candidates: Vec::new() };
        graph.candidates =
            (0..size + exits_from).map(|city| graph.choose_candidates(city, neighbours)).collect();
        graph
    }

    pub fn neighbours(instance: &Instance) -> Neighbours {
        Neighbours::new(instance, NEIGHBOURS)
    }

    /// The nearest few, and the others that no nearer candidate stands in the way of. Those
    /// lead out of a cluster or a row, where the nearest alone would not.
    fn choose_candidates(&self, city: City, neighbours: &Neighbours) -> Vec<(u32, Cost)> {
        let size = self.instance.node_count();
        let is_doubled = self.exits_from > 0;
        let with_cost = |other: City| (other as u32, self.cost(city, other));
        let mut others: Vec<_> = if is_doubled {
            let far_side = if city < size { size } else { 0 };
            (0..size).filter(|&node| node != city % size).map(|node| with_cost(node + far_side)).collect()
        } else {
            neighbours.of(city).iter().map(|&other| with_cost(other as City)).collect()
        };
        others.sort_by_key(|&(_, cost)| cost);
        let mut chosen: Vec<(u32, Cost)> = Vec::new();
        for (rank, (other, cost)) in
            others.into_iter().enumerate().take(if is_doubled { 8 } else { NEIGHBOURS })
        {
            let in_the_way = |&(nearer, reach): &(u32, Cost)| {
                (reach as f64).hypot(self.cost(nearer as City, other as City) as f64) < 1.1 * cost as f64
                    && reach > 0
            };
            if rank < NEAREST_CANDIDATES || (chosen.len() < 8 && !chosen.iter().any(in_the_way)) {
                chosen.push((other, cost));
            }
        }
        chosen
    }

    pub fn size(&self) -> usize {
        self.candidates.len()
    }

    /// Cheapest first.
    #[inline]
    pub fn candidates(&self, city: City) -> impl Iterator<Item = (City, Cost)> + '_ {
        self.candidates[city].iter().map(|&(other, cost)| (other as City, cost))
    }

    /// The arc that an edge of the doubled graph stands for, if it joins an exit and an entrance.
    #[inline]
    fn arc(&self, a: City, b: City) -> Option<(Node, Node)> {
        let entrance = a.min(b);
        a.max(b)
            .checked_sub(self.exits_from)
            .filter(|_| entrance < self.exits_from)
            .map(|exit| (exit, entrance))
    }

    #[inline(always)]
    pub fn cost(&self, a: City, b: City) -> Cost {
        if self.exits_from == 0 {
            return self.instance.cost(a, b);
        }
        self.arc(a, b).map_or(FORBIDDEN, |(from, to)| self.instance.cost(from, to))
    }

    /// Whether an edge of the tour must stay in it.
    #[inline]
    pub fn is_fixed(&self, a: City, b: City) -> bool {
        let fixed = self.instance.fixed_edges();
        if self.exits_from == 0 {
            return !fixed.is_empty() && fixed.requires(a, b, false);
        }
        self.arc(a, b).is_some_and(|(from, to)| from == to || fixed.requires(from, to, true))
    }

    pub fn cities_of(&self, nodes: &[Node]) -> Vec<City> {
        let copies = if self.exits_from == 0 { 1 } else { 2 };
        nodes.iter().flat_map(|&node| [node, node + self.exits_from].into_iter().take(copies)).collect()
    }

    pub fn plan_of(&self, mut cities: Vec<City>) -> Plan {
        if self.exits_from > 0 {
            let entrance = cities.iter().position(|&city| city == 0).unwrap_or(0);
            if cities[(entrance + 1) % cities.len()] != self.exits_from {
                cities.reverse();
            }
            cities.retain(|&city| city < self.exits_from);
        }
        Plan::tour(cities)
    }
}
