//! The rules that say which edges of a plan are unstable.

use rand::RngExt;
use shared::delegation::BackboneError;
use shared::event::Segmentation;
use shared::instance::{Instance, Node};
use shared::plan::Plan;
use shared::random::Random;
use shared::segments::{Cutting, Instability, edge_lengths, partition, successors};

use super::SolveError;
use crate::guide::{PlanGraph, Segmenter};

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a solve makes only one")]
pub enum Rule {
    /// Those with the highest predicted chance of changing.
    Learned(Segmenter),
    /// Both edges of the stops with the highest chance, as in the paper.
    LearnedStops(Segmenter),
    Random,
    Longest,
    /// Those whose ends were changed the fewest steps ago.
    Recent,
    /// Those that the look-ahead expert changes. It bounds what a network can gain.
    Oracle,
}

/// A plan, and all that any rule may want to know of it.
pub struct Situation<'a> {
    pub instance: &'a Instance,
    pub plan: &'a Plan,
    /// The stops in question. The scores of the others mean nothing.
    pub open: &'a [Node],
    /// The search's iterations so far for each stop.
    pub experience: f64,
    /// The steps since one of a stop's edges changed.
    pub age: &'a dyn Fn(Node) -> u32,
    /// Takes a plain step with this seed, and returns the edges that it changed.
    pub look_ahead: &'a dyn Fn(u64) -> Result<Vec<(Node, Node)>, BackboneError>,
}

impl Rule {
    /// Only a network's scores are probabilities.
    pub(super) async fn score(
        &self,
        situation: &Situation<'_>,
        random: &mut Random,
    ) -> Result<Instability, SolveError> {
        let &Situation { instance, plan, open, experience, age, look_ahead } = situation;
        let (nodes, next) = (0..instance.node_count(), successors(instance, plan));
        let of_stops = |stops: Vec<f32>| Instability {
            edges: nodes.clone().map(|from| stops[from].max(stops[next[from]])).collect(),
            stops,
        };
        let of_edges = |edges: Vec<f32>| {
            let mut stops = edges.clone();
            instance.stops().for_each(|from| stops[next[from]] = stops[next[from]].max(edges[from]));
            Instability { stops, edges }
        };
        Ok(match self {
            Self::Learned(segmenter) => {
                segmenter.predict(&PlanGraph::new(instance, plan, open, experience)).await?
            }
            Self::LearnedStops(segmenter) => {
                of_stops(segmenter.predict(&PlanGraph::new(instance, plan, open, experience)).await?.stops)
            }
            Self::Random => of_edges(nodes.clone().map(|_| random.random()).collect()),
            Self::Longest => of_edges(edge_lengths(instance, plan)),
            Self::Recent => {
                let recency = |node: Node| {
                    if instance.stops().contains(&node) { 1.0 / (1.0 + age(node) as f32) } else { 0.0 }
                };
                of_stops(nodes.clone().map(recency).collect())
            }
            Self::Oracle => {
                let mut edges = vec![0.0; nodes.len()];
                look_ahead(random.random())?.into_iter().for_each(|(from, _)| edges[from] = 1.0);
                of_edges(edges)
            }
        })
    }

    /// For each node whether the edge after it may change, and the segments that this leaves.
    pub(super) async fn cut(
        &self,
        situation: &Situation<'_>,
        cutting: Cutting,
        random: &mut Random,
    ) -> Result<(Vec<bool>, Segmentation), SolveError> {
        let Instability { stops, edges } = self.score(situation, random).await?;
        let cuts = match self {
            Self::Oracle => edges.into_iter().map(|score| score > 0.0).collect(),
            _ => cutting.apply(&edges, situation.open, random),
        };
        let routes = partition(situation.instance, situation.plan, &cuts);
        let is_learned = matches!(self, Self::Learned(_) | Self::LearnedStops(_));
        let probabilities =
            routes.iter().flatten().flatten().filter(|_| is_learned).map(|&stop| stops[stop]).collect();
        Ok((cuts, Segmentation { routes, probabilities }))
    }
}
