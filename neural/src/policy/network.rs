//! The network: every slot through the same layers, each layer told the slots' mean.

use std::convert::Infallible;
use std::ops::RangeFrom;

use burn::module::{Module, Param, ParamId};
use burn::nn::Linear;
use burn::tensor::activation::{log_softmax, relu};
use burn::tensor::{Device, Tensor, TensorData};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use shared::random::Random;

use super::features::{CONTEXT_FEATURES, Observations, SLOT_FEATURES};
use super::slots::SLOTS;

/// Finite, because WGSL has no infinity.
const UNUSED_SLOT_SCORE: f32 = -1e4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Architecture {
    pub width: usize,
    pub layers: usize,
}

/// relu(each slot through `own`, plus one vector for the whole step through `common`).
#[derive(Module, Debug)]
struct Layer {
    own: Linear,
    common: Linear,
}

#[derive(Module, Debug)]
pub struct Network {
    input: Layer,
    hidden: Vec<Layer>,
    score: Linear,
}

/// The ids are counted and not random, because an optimiser's saved state finds its parameters by them.
fn parameter<const D: usize>(
    ids: &mut RangeFrom<u64>,
    values: Vec<f32>,
    shape: [usize; D],
    device: &Device,
) -> Param<Tensor<D>> {
    let tensor = Tensor::from_data(TensorData::new(values, shape), device);
    let id = ParamId::from(ids.next().unwrap_or_default());
    Param::initialized(id, if device.is_autodiff() { tensor.require_grad() } else { tensor })
}

impl Layer {
    /// `slots` is [steps * SLOTS, inputs], and `common` is [steps, inputs].
    fn forward(&self, slots: Tensor<2>, common: Tensor<2>) -> Tensor<2> {
        let common = self.common.forward(common);
        let [steps, width] = common.dims();
        let own = self.own.forward(slots).reshape([steps, SLOTS, width]);
        relu(own + common.reshape([steps, 1, width])).reshape([steps * SLOTS, width])
    }
}

impl Network {
    /// Builds the network from its named parameters, which `values` gives for a name and a shape.
    pub fn build<E>(
        Architecture { width, layers }: Architecture,
        device: &Device,
        mut values: impl FnMut(&str, &[usize]) -> Result<Vec<f32>, E>,
    ) -> Result<Self, E> {
        let mut ids = 1..;
        let mut linear = |name: &str, inputs: usize, outputs: usize, has_bias: bool| {
            let weight = values(&format!("{name}.weight"), &[inputs, outputs])?;
            let bias = has_bias.then(|| values(&format!("{name}.bias"), &[outputs])).transpose()?;
            Ok(Linear {
                weight: parameter(&mut ids, weight, [inputs, outputs], device),
                bias: bias.map(|bias| parameter(&mut ids, bias, [outputs], device)),
            })
        };
        let mut layer = |name: &str, own: usize, common: usize| {
            Ok(Layer {
                own: linear(&format!("{name}.own"), own, width, false)?,
                common: linear(&format!("{name}.common"), common, width, true)?,
            })
        };
        let input = layer("input", SLOT_FEATURES, CONTEXT_FEATURES)?;
        let hidden = (0..layers)
            .map(|index| layer(&format!("hidden.{index}"), width, width))
            .collect::<Result<_, _>>()?;
        Ok(Self { input, hidden, score: linear("score", width, 1, false)? })
    }

    /// The same on every device, for one state of `random`.
    pub fn untrained(architecture: Architecture, device: &Device, random: &mut Random) -> Self {
        let Ok(network) = Self::build::<Infallible>(architecture, device, |_, shape| {
            let bound = (shape[0] as f32).sqrt().recip();
            Ok((0..shape.iter().product()).map(|_| random.random_range(-bound..bound)).collect())
        });
        network
    }

    pub fn device(&self) -> Device {
        self.score.weight.val().device()
    }

    /// Scores of shape [steps, SLOTS]. Those of unused slots mean nothing.
    pub fn scores(&self, observations: &Observations) -> Tensor<2> {
        let (steps, device) = (observations.len(), self.device());
        let tensor = |values: &[f32], rows: usize| {
            Tensor::<2>::from_data(TensorData::new(values.to_vec(), [rows, values.len() / rows]), &device)
        };
        let slots = tensor(observations.slots.as_flattened().as_flattened(), steps * SLOTS);
        let mut slots = self.input.forward(slots, tensor(observations.contexts.as_flattened(), steps));
        for layer in &self.hidden {
            let [_, width] = slots.dims();
            let mean = slots.clone().reshape([steps, SLOTS, width]).mean_dim(1).reshape([steps, width]);
            slots = layer.forward(slots.clone(), mean) + slots;
        }
        self.score.forward(slots).reshape([steps, SLOTS])
    }

    /// Minus the sum, over the steps, of each one's weight times the log-probability of its slot.
    /// With equal weights this imitates; with advantages it is REINFORCE.
    pub fn loss(&self, observations: &Observations, weighted_slots: &[(usize, f32)]) -> Tensor<1> {
        let tensor = |values: Vec<f32>| {
            Tensor::<2>::from_data(TensorData::new(values, [observations.len(), SLOTS]), &self.device())
        };
        let mask = observations.slots.as_flattened().iter().map(|slot| (1.0 - slot[0]) * UNUSED_SLOT_SCORE);
        let weights = weighted_slots.iter().flat_map(|&(chosen, weight)| {
            (0..SLOTS).map(move |slot| if slot == chosen { -weight } else { 0.0 })
        });
        (log_softmax(self.scores(observations) + tensor(mask.collect()), 1) * tensor(weights.collect())).sum()
    }
}
