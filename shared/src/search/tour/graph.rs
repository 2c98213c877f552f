//! The instance as a symmetric graph with short candidate lists.
//!
//! An asymmetric instance is doubled (Jonker and Volgenant, 1983): node `i` becomes an entrance
//! `i` and an exit `i + n`, joined by a fixed edge, and each arc runs from an exit to an entrance.

use std::sync::Arc;

use super::array_tour::Edge;
use crate::instance::{Cost, Geometry, Instance, Node};
use crate::random::{Random, below};
use crate::spatial::{Neighbours, delaunay_neighbours};

pub type City = usize;

const NEIGHBOURS: usize = 8;
const NEIGHBOURS_BESIDE_DELAUNAY: usize = 2;
/// Generous, because a corner of a cluster needs its longest edges.
const MOST_CANDIDATES: usize = 24;
/// Above any gain that a chain of moves can gather.
const FORBIDDEN: Cost = 1 << 52;

pub struct Graph {
    pub instance: Arc<Instance>,
    /// The number of nodes if doubled, else 0.
    exits_from: usize,
    /// Every city's list, end to end.
    candidates: Vec<(u32, Cost)>,
    list_starts: Vec<u32>,
    has_fixed_edges: bool,
}

impl Graph {
    pub fn new(instance: Arc<Instance>) -> Self {
        let size = instance.node_count();
        let exits_from = if instance.is_symmetric() { 0 } else { size };
        let has_fixed_edges = exits_from > 0 || !instance.fixed_edges().is_empty();
        let neighbours = Neighbours::new(&instance, NEIGHBOURS);
        let around = delaunay_neighbours(instance.points());
        let mut graph =
            Self { instance, exits_from, candidates: Vec::new(), list_starts: vec![0], has_fixed_edges };
        for city in 0..size + exits_from {
            let chosen = graph.choose_candidates(city, &neighbours, &around[city % size]);
            graph.candidates.extend(chosen);
            graph.list_starts.push(graph.candidates.len() as u32);
        }
        graph
    }

    /// The nearest few, and those `around` the city in every direction.
    fn choose_candidates(&self, city: City, neighbours: &Neighbours, around: &[Node]) -> Vec<(u32, Cost)> {
        let cheapest = |others: &mut dyn Iterator<Item = City>, count: usize| {
            let mut chosen: Vec<_> = others.map(|other| (other as u32, self.cost(city, other))).collect();
            chosen.sort_unstable_by_key(|&(other, cost)| (cost, other));
            chosen.dedup();
            chosen.truncate(count);
            chosen
        };
        let size = self.instance.node_count();
        if self.exits_from > 0 {
            let far_side = if city < size { size } else { 0 };
            return cheapest(
                &mut (0..size).filter(|&node| node != city % size).map(|node| node + far_side),
                NEIGHBOURS,
            );
        }
        // A matrix's points are only a sketch, and cannot be trusted to find its near pairs.
        let is_sketch = matches!(self.instance.distances().geometry(), Geometry::Matrix { .. });
        let nearest = neighbours.of(city).iter().take(if is_sketch || around.is_empty() {
            NEIGHBOURS
        } else {
            NEIGHBOURS_BESIDE_DELAUNAY
        });
        cheapest(&mut nearest.map(|&other| other as City).chain(around.iter().copied()), MOST_CANDIDATES)
    }

    pub fn size(&self) -> usize {
        self.list_starts.len() - 1
    }

    /// Cheapest first.
    #[inline]
    pub fn candidates(&self, city: City) -> impl ExactSizeIterator<Item = (City, Cost)> + '_ {
        self.candidates[self.list_starts[city] as usize..self.list_starts[city + 1] as usize]
            .iter()
            .map(|&(other, cost)| (other as City, cost))
    }

    pub fn random_candidate(&self, city: City, random: &mut Random) -> City {
        let mut candidates = self.candidates(city);
        candidates.nth(below(random, candidates.len())).map_or(city, |(other, _)| other)
    }

    /// The candidates to follow a node, cheapest first.
    pub fn successors(&self, node: Node) -> impl Iterator<Item = Node> + '_ {
        self.candidates(node + self.exits_from).map(|(next, _)| next)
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

    pub fn length(&self, edges: impl IntoIterator<Item = Edge>) -> Cost {
        edges.into_iter().map(|[a, b]| self.cost(a, b)).sum()
    }

    /// Whether an edge of the tour must stay in it.
    #[inline(always)]
    pub fn is_fixed(&self, a: City, b: City) -> bool {
        self.has_fixed_edges && self.is_required(a, b)
    }

    fn is_required(&self, a: City, b: City) -> bool {
        let fixed = self.instance.fixed_edges();
        if self.exits_from == 0 {
            return fixed.joins(a, b);
        }
        self.arc(a, b).is_some_and(|(from, to)| from == to || fixed.requires(from, to, true))
    }

    pub fn cities_of(&self, nodes: &[Node]) -> Vec<City> {
        let copies = if self.exits_from == 0 { 1 } else { 2 };
        nodes.iter().flat_map(|&node| [node, node + self.exits_from].into_iter().take(copies)).collect()
    }

    pub fn nodes_of(&self, mut cities: Vec<City>) -> Vec<Node> {
        if self.exits_from > 0 {
            let entrance = cities.iter().position(|&city| city == 0).unwrap_or(0);
            if cities[(entrance + 1) % cities.len()] != self.exits_from {
                cities.reverse();
            }
            cities.retain(|&city| city < self.exits_from);
        }
        cities
    }
}
