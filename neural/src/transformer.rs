//! One post-norm transformer layer.

use burn::module::{Module, Param};
use burn::nn::Linear;
use burn::tensor::Tensor;

use crate::layers::{FeedForward, attend, split_heads};
use crate::parameters::{Initial, Parameters};

const NORM_EPSILON: f32 = 1e-5;

/// What a norm's mean and deviation are taken over. Nothing is tracked between passes.
#[derive(Clone, Copy, Debug)]
pub enum Span {
    /// Each channel over a view's nodes.
    Nodes,
    /// Each channel over the nodes of all views.
    Views,
    /// Each node over its channels: the layer norm.
    Channels,
}

#[derive(Module, Debug)]
struct Norm {
    scale: Param<Tensor<1>>,
    shift: Param<Tensor<1>>,
    #[module(skip)]
    span: Span,
}

impl Norm {
    fn forward(&self, nodes: Tensor<3>) -> Tensor<3> {
        let mean = |tensor: Tensor<3>| match self.span {
            Span::Nodes => tensor.mean_dim(1),
            Span::Views => tensor.mean_dim(1).mean_dim(0),
            Span::Channels => tensor.mean_dim(2),
        };
        let centred = nodes.clone() - mean(nodes);
        let deviation = (mean(centred.clone() * centred.clone()) + NORM_EPSILON).sqrt();
        centred * (self.scale.val().unsqueeze() / deviation) + self.shift.val().unsqueeze()
    }
}

#[derive(Module, Debug)]
pub struct Transformer {
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
    first_norm: Norm,
    feed_forward: FeedForward,
    second_norm: Norm,
}

impl Transformer {
    pub fn build<E>(
        name: &str,
        width: usize,
        feed_forward: usize,
        span: Span,
        parameters: &mut Parameters<'_, E>,
    ) -> Result<Self, E> {
        let mut norm = |part: &str| {
            Ok(Norm {
                scale: parameters.tensor(&format!("{name}.{part}.scale"), [width], Initial::Exactly(1.0))?,
                shift: parameters.tensor(&format!("{name}.{part}.shift"), [width], Initial::Exactly(0.0))?,
                span,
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
                feed_forward,
                parameters,
            )?,
        })
    }

    /// [V, N, W]. Each node attends to those of its view.
    pub fn forward(&self, nodes: Tensor<3>, heads: usize) -> Tensor<3> {
        let [queries, keys, values] =
            [&self.query, &self.key, &self.value].map(|map| split_heads(map.forward(nodes.clone()), heads));
        let nodes = self.first_norm.forward(self.output.forward(attend(queries, keys, values, None)) + nodes);
        self.second_norm.forward(self.feed_forward.forward(nodes.clone()) + nodes)
    }
}
