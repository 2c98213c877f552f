//! Any of our networks, as training and the weights file see it.

use std::convert::Infallible;

use burn::module::Module;
use burn::tensor::Device;
use rand::RngExt;
use shared::instance::Problem;
use shared::random::Random;

use crate::architecture::Architecture;
use crate::guide::{Segmenter, Selector};
use crate::parameters::{Initial, Parameters};
use crate::policy::attention::{self, Variant};
use crate::policy::{Policy, local};

#[derive(Module, Debug)]
#[allow(clippy::large_enum_variant, reason = "there are only ever a few")]
pub enum Network {
    Policy(Policy),
    Segmenter(Segmenter),
    Selector(Selector),
}

impl Network {
    pub(crate) fn build<E>(
        architecture: Architecture,
        problem: Problem,
        parameters: &mut Parameters<'_, E>,
    ) -> Result<Self, E> {
        let mut attending = |variant, shape| {
            attention::Network::build(variant, shape, problem, parameters)
                .map(Policy::Attention)
                .map(Self::Policy)
        };
        match architecture {
            Architecture::Pomo(shape) => attending(Variant::Plain, shape),
            Architecture::SymPomo(shape) => attending(Variant::Sym, shape),
            Architecture::OmniPomo(shape) => attending(Variant::Omni, shape),
            Architecture::ElgPomo(shape) => attending(Variant::Elg, shape),
            Architecture::Local(shape) => {
                local::Network::build(shape, parameters).map(Policy::Local).map(Self::Policy)
            }
            Architecture::Segmenter(shape) => Segmenter::build(shape, parameters).map(Self::Segmenter),
            Architecture::Selector(shape) => Selector::build(shape, parameters).map(Self::Selector),
        }
    }

    /// The same on every device, for one state of `random`.
    pub fn untrained(
        architecture: Architecture,
        problem: Problem,
        device: &Device,
        random: &mut Random,
    ) -> Self {
        let mut draw = |_: &str, shape: &[usize], initial| {
            let value = |_| match initial {
                Initial::Within(bound) => random.random_range(-bound..bound),
                Initial::Exactly(value) => value,
            };
            Ok::<_, Infallible>((0..shape.iter().product()).map(value).collect())
        };
        let Ok(network) = Self::build(architecture, problem, &mut Parameters::new(device, &mut draw));
        network
    }

    pub fn policy(self) -> Option<Policy> {
        if let Self::Policy(policy) = self { Some(policy) } else { None }
    }

    pub fn segmenter(self) -> Option<Segmenter> {
        if let Self::Segmenter(segmenter) = self { Some(segmenter) } else { None }
    }

    pub fn selector(self) -> Option<Selector> {
        if let Self::Selector(selector) = self { Some(selector) } else { None }
    }
}
