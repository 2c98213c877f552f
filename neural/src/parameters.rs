//! Making a network's named parameters, from a file's values or at random.

use burn::module::{Param, ParamId};
use burn::nn::Linear;
use burn::tensor::{Device, Tensor, TensorData};

/// How a parameter starts where there is no file to take it from.
#[derive(Clone, Copy, Debug)]
pub enum Initial {
    /// Uniform within this distance of zero.
    Within(f32),
    Exactly(f32),
}

type Values<'a, E> = dyn FnMut(&str, &[usize], Initial) -> Result<Vec<f32>, E> + 'a;

pub struct Parameters<'a, E> {
    device: &'a Device,
    values: &'a mut Values<'a, E>,
    /// Ids are counted and not random, because an optimiser's saved state finds its parameters by them.
    count: u64,
}

impl<'a, E> Parameters<'a, E> {
    /// `values` is asked for each parameter by its name, which is its path in the module, and its shape.
    pub fn new(device: &'a Device, values: &'a mut Values<'a, E>) -> Self {
        Self { device, values, count: 0 }
    }

    pub fn tensor<const D: usize>(
        &mut self,
        name: &str,
        shape: [usize; D],
        initial: Initial,
    ) -> Result<Param<Tensor<D>>, E> {
        let data = TensorData::new((self.values)(name, &shape, initial)?, shape);
        let tensor = Tensor::from_data(data, self.device);
        self.count += 1;
        let tensor = if self.device.is_autodiff() { tensor.require_grad() } else { tensor };
        Ok(Param::initialized(ParamId::from(self.count), tensor))
    }

    /// A map without a bias.
    pub fn linear(&mut self, name: &str, inputs: usize, outputs: usize) -> Result<Linear, E> {
        let weight = self.tensor(&format!("{name}.weight"), [inputs, outputs], by_fan_in(inputs))?;
        Ok(Linear { weight, bias: None })
    }

    pub fn affine(&mut self, name: &str, inputs: usize, outputs: usize) -> Result<Linear, E> {
        let linear = self.linear(name, inputs, outputs)?;
        let bias = self.tensor(&format!("{name}.bias"), [outputs], by_fan_in(inputs))?;
        Ok(Linear { bias: Some(bias), ..linear })
    }
}

fn by_fan_in(inputs: usize) -> Initial {
    Initial::Within((inputs as f32).sqrt().recip())
}
