//! The four backbones, from the same layers.

use burn::module::Module;
use burn::tensor::activation::sigmoid;
use burn::tensor::{Device, Tensor};
use serde::{Deserialize, Serialize};
use shared::instance::{Node, Problem};

use super::encoder::Encoder;
use super::neighbourhood::Atlas;
use super::neighbourhood_policy::{NeighbourhoodPolicy, Tables};
use super::pointer::{Memory, Pointer};
use super::scene::Scene;
use super::walk::{Situation, Walk};
use crate::layers::FeedForward;
use crate::parameters::Parameters;
use crate::policy::View;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    pub width: usize,
    pub layers: usize,
    pub heads: usize,
    pub feed_forward: usize,
    /// The stops in ELG's neighbourhood.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub neighbours: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Plain,
    /// The nodes' mean joins the query, and a projection of the nodes serves the loss.
    Sym,
    /// Norms span the batch.
    Omni,
    /// A local policy and a distance penalty join the scores.
    Elg,
}

#[derive(Module, Debug)]
pub struct Network {
    encoder: Encoder,
    pointer: Pointer,
    neighbourhood: Option<NeighbourhoodPolicy>,
    pub(super) projection: Option<FeedForward>,
    #[module(skip)]
    neighbours: Option<usize>,
    /// The papers' C: scores lie within this distance of their middle.
    #[module(skip)]
    clip: f32,
}

/// What the network has worked out about a scene before the first step.
pub struct Encoding {
    pub nodes: Tensor<3>,
    memory: Memory,
    tables: Option<Tables>,
}

impl Network {
    pub(crate) fn build<E>(
        variant: Variant,
        shape: Shape,
        problem: Problem,
        parameters: &mut Parameters<'_, E>,
    ) -> Result<Self, E> {
        Ok(Self {
            encoder: Encoder::build(variant, shape, problem, parameters)?,
            pointer: Pointer::build(variant, shape, problem, parameters)?,
            neighbourhood: shape
                .neighbours
                .map(|count| NeighbourhoodPolicy::build(count, problem, parameters))
                .transpose()?,
            projection: (variant == Variant::Sym)
                .then(|| FeedForward::build("projection", shape.width, shape.width, parameters))
                .transpose()?,
            neighbours: shape.neighbours,
            clip: if variant == Variant::Elg { 50.0 } else { 10.0 },
        })
    }

    fn device(&self) -> Device {
        self.devices().swap_remove(0)
    }

    /// Rollouts that have made their first, forced choice.
    pub(super) fn begin(&self, views: &[View], starts: &[Node]) -> Walk {
        let device = self.device().without_autodiff();
        let atlas = self.neighbours.map(|count| Atlas::new(views, count, &device));
        Walk::new(Scene::new(views, &device), atlas, starts)
    }

    pub(super) fn encode(&self, scene: &Scene) -> Encoding {
        self.prepare(self.encoder.forward(scene))
    }

    pub(super) fn prepare(&self, nodes: Tensor<3>) -> Encoding {
        Encoding {
            memory: self.pointer.remember(nodes.clone()),
            tables: self.neighbourhood.as_ref().map(NeighbourhoodPolicy::tables),
            nodes,
        }
    }

    /// [V, R, N]. Their softmax is the policy.
    pub(super) fn scores(&self, encoding: &Encoding, situation: &Situation) -> Tensor<3> {
        let mut scores = self.pointer.scores(&encoding.memory, situation);
        if let (Some(policy), Some(tables), Some(neighbourhood)) =
            (&self.neighbourhood, &encoding.tables, &situation.neighbourhood)
        {
            scores = policy.adjust(tables, neighbourhood, scores);
        }
        // This is C tanh(u) + C, which has the same softmax, and is quicker on a CPU.
        sigmoid(scores * 2.0) * (2.0 * self.clip) + situation.mask.clone()
    }
}
