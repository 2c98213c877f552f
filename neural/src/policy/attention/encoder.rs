//! The encoder: post-norm transformer layers over the nodes.

use burn::module::Module;
use burn::nn::Linear;
use burn::tensor::{Tensor, s};
use shared::instance::Problem;

use super::scene::Scene;
use super::{Shape, Variant};
use crate::parameters::Parameters;
use crate::transformer::{Span, Transformer};

#[derive(Module, Debug)]
pub struct Encoder {
    depot: Option<Linear>,
    stops: Linear,
    layers: Vec<Transformer>,
    #[module(skip)]
    heads: usize,
}

impl Encoder {
    pub fn build<E>(
        variant: Variant,
        shape: Shape,
        problem: Problem,
        parameters: &mut Parameters<'_, E>,
    ) -> Result<Self, E> {
        let has_loads = problem == Problem::Cvrp;
        let span = if variant == Variant::Omni { Span::Views } else { Span::Nodes };
        Ok(Self {
            depot: has_loads.then(|| parameters.affine("encoder.depot", 2, shape.width)).transpose()?,
            stops: parameters.affine("encoder.stops", 2 + usize::from(has_loads), shape.width)?,
            layers: (0..shape.layers)
                .map(|index| {
                    Transformer::build(
                        &format!("encoder.layers.{index}"),
                        shape.width,
                        shape.feed_forward,
                        span,
                        parameters,
                    )
                })
                .collect::<Result<_, _>>()?,
            heads: shape.heads,
        })
    }

    /// [V, N, W].
    pub fn forward(&self, scene: &Scene) -> Tensor<3> {
        let points = scene.points.clone();
        let nodes = match (&self.depot, &scene.loads) {
            (Some(depot), Some(loads)) => {
                let shares = (loads.demands.clone() / loads.capacity.clone()).transpose();
                let stops = Tensor::cat(vec![points.clone(), shares], 2).slice(s![.., 1..]);
                Tensor::cat(vec![depot.forward(points.slice(s![.., ..1])), self.stops.forward(stops)], 1)
            }
            _ => self.stops.forward(points),
        };
        self.layers.iter().fold(nodes, |nodes, layer| layer.forward(nodes, self.heads))
    }
}
