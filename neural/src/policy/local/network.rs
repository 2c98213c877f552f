//! The network: every slot through the same layers, each layer told the slots' mean.

use burn::module::Module;
use burn::nn::Linear;
use burn::tensor::activation::{log_softmax, relu};
use burn::tensor::{Device, Tensor, TensorData};
use serde::{Deserialize, Serialize};

use super::features::{CONTEXT_FEATURES, Observations, SLOT_FEATURES};
use super::slots::SLOTS;
use crate::parameters::Parameters;
use crate::policy::CLOSED_SCORE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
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
    pub(crate) fn build<E>(
        Shape { width, layers }: Shape,
        parameters: &mut Parameters<'_, E>,
    ) -> Result<Self, E> {
        let mut layer = |name: &str, own: usize, common: usize| {
            Ok(Layer {
                own: parameters.linear(&format!("{name}.own"), own, width)?,
                common: parameters.affine(&format!("{name}.common"), common, width)?,
            })
        };
        let input = layer("input", SLOT_FEATURES, CONTEXT_FEATURES)?;
        let hidden = (0..layers)
            .map(|index| layer(&format!("hidden.{index}"), width, width))
            .collect::<Result<_, _>>()?;
        Ok(Self { input, hidden, score: parameters.linear("score", width, 1)? })
    }

    pub(super) fn device(&self) -> Device {
        self.score.weight.val().device()
    }

    /// Scores of shape [steps, SLOTS]. Those of unused slots mean nothing.
    pub(super) fn scores(&self, observations: &Observations) -> Tensor<2> {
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

    /// The log-probability of each step's chosen slot.
    pub(super) fn log_probabilities(&self, observations: &Observations, chosen: &[usize]) -> Tensor<1> {
        let (steps, device) = (observations.len(), self.device());
        let mask = observations.slots.as_flattened().iter().map(|slot| (1.0 - slot[0]) * CLOSED_SCORE);
        let mask = Tensor::from_data(TensorData::new(mask.collect(), [steps, SLOTS]), &device);
        let chosen = TensorData::new(chosen.iter().map(|&slot| slot as i32).collect(), [steps, 1]);
        log_softmax(self.scores(observations) + mask, 1)
            .gather(1, Tensor::from_data(chosen, &device))
            .reshape([steps])
    }
}
