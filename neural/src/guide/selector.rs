//! Learning to Delegate's selector (Li, Yan and Wu, 2021): a transformer over a sub-problem, whose
//! mean output says what solving it would gain.

use burn::module::Module;
use burn::nn::Linear;
use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use super::group_features::{GroupFeatures, ROUTE_FEATURES};
use super::{Shape, rows};
use crate::parameters::Parameters;
use crate::transformer::{Span, Transformer};

#[derive(Module, Debug)]
pub struct Selector {
    input: Linear,
    layers: Vec<Transformer>,
    output: Linear,
    #[module(skip)]
    heads: usize,
}

impl Selector {
    pub(crate) fn build<E>(
        Shape { width, layers, heads }: Shape,
        parameters: &mut Parameters<'_, E>,
    ) -> Result<Self, E> {
        Ok(Self {
            input: parameters.affine("input", ROUTE_FEATURES, width)?,
            layers: (0..layers)
                .map(|index| {
                    Transformer::build(
                        &format!("layers.{index}"),
                        width,
                        2 * width,
                        Span::Channels,
                        parameters,
                    )
                })
                .collect::<Result<_, _>>()?,
            output: parameters.affine("output", width, 1)?,
            heads,
        })
    }

    /// What `promise` should give for a gain of so many mean spacings a stop. The root keeps the
    /// large gains of a search's first steps from drowning the later ones.
    pub fn target(gain: f32) -> f32 {
        10.0 * gain.sqrt()
    }

    /// A number for each group. The highest is the best to solve.
    pub fn promise(&self, features: &GroupFeatures) -> Tensor<1> {
        let routes = relu(self.input.forward(rows(&features.rows, &self.output.weight.val().device())));
        let [count, width] = routes.dims();
        let groups = routes.reshape([features.groups, count / features.groups, width]);
        let groups = self.layers.iter().fold(groups, |groups, layer| layer.forward(groups, self.heads));
        self.output.forward(groups).mean_dim(1).reshape([features.groups])
    }
}
