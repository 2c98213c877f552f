//! The encoder: post-norm transformer layers over the nodes.

use burn::module::{Module, Param};
use burn::nn::Linear;
use burn::tensor::{Tensor, s};
use shared::instance::Problem;

use super::layers::{FeedForward, attend, split_heads};
use super::scene::Scene;
use super::{Shape, Variant};
use crate::parameters::{Initial, Parameters};

const NORM_EPSILON: f32 = 1e-5;

/// Each channel is normalised over a view's nodes, or over those of all views. Nothing is tracked.
#[derive(Module, Debug)]
struct Norm {
    scale: Param<Tensor<1>>,
    shift: Param<Tensor<1>>,
    #[module(skip)]
    spans_views: bool,
}

impl Norm {
    fn forward(&self, nodes: Tensor<3>) -> Tensor<3> {
        let mean = |tensor: Tensor<3>| {
            if self.spans_views { tensor.mean_dim(1).mean_dim(0) } else { tensor.mean_dim(1) }
        };
        let centred = nodes.clone() - mean(nodes);
        let deviation = (mean(centred.clone() * centred.clone()) + NORM_EPSILON).sqrt();
        centred * (self.scale.val().unsqueeze() / deviation) + self.shift.val().unsqueeze()
    }
}

#[derive(Module, Debug)]
struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
    first_norm: Norm,
    feed_forward: FeedForward,
    second_norm: Norm,
}

impl Layer {
    fn build<E>(
        name: &str,
        variant: Variant,
        shape: Shape,
        parameters: &mut Parameters<'_, E>,
    ) -> Result<Self, E> {
        let width = shape.width;
        let mut norm = |part: &str| {
            Ok(Norm {
                scale: parameters.tensor(&format!("{name}.{part}.scale"), [width], Initial::Exactly(1.0))?,
                shift: parameters.tensor(&format!("{name}.{part}.shift"), [width], Initial::Exactly(0.0))?,
                spans_views: variant == Variant::Omni,
            })
        };
        Ok(Self {
            first_norm: norm("first_norm")?,
            second_norm: norm("second_norm")?,
            query: parameters.linear(&format!("{name}.query"), width, width)?,
            key: parameters.linear(&format!("{name}.key"), width, width)?,
            value: parameters.linear(&format!("{name}.value"), width, width)?,
            output: parameters.affine(&format!("{name}.output"), width, width)?,
            feed_forward: FeedForward::build(
                &format!("{name}.feed_forward"),
                width,
                shape.feed_forward,
                parameters,
            )?,
        })
    }

    fn forward(&self, nodes: Tensor<3>, heads: usize) -> Tensor<3> {
        let [queries, keys, values] =
            [&self.query, &self.key, &self.value].map(|map| split_heads(map.forward(nodes.clone()), heads));
        let nodes = self.first_norm.forward(self.output.forward(attend(queries, keys, values, None)) + nodes);
        self.second_norm.forward(self.feed_forward.forward(nodes.clone()) + nodes)
    }
}

#[derive(Module, Debug)]
pub struct Encoder {
    depot: Option<Linear>,
    stops: Linear,
    layers: Vec<Layer>,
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
        Ok(Self {
            depot: has_loads.then(|| parameters.affine("encoder.depot", 2, shape.width)).transpose()?,
            stops: parameters.affine("encoder.stops", 2 + usize::from(has_loads), shape.width)?,
            layers: (0..shape.layers)
                .map(|index| Layer::build(&format!("encoder.layers.{index}"), variant, shape, parameters))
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
