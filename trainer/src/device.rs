//! Choosing the device that a network runs on.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result};
use burn::tensor::Device;
use neural::device::cpu;
use neural::gpu::{self, DeviceKind, Gpu};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceChoice {
    /// A hardware GPU if there is one, else the CPU.
    Auto,
    Cpu,
    /// wgpu's default adapter, even a software one.
    Gpu,
    /// A graphics card, counted from 0.
    Card(usize),
}

impl DeviceChoice {
    /// The device, and how to name it to the user. A GPU can be opened only once.
    pub fn open(self) -> Result<(Device, String)> {
        let open = |kind| pollster::block_on(gpu::open(kind));
        let insist = |kind| {
            open(kind).with_context(|| format!("--device {self} cannot be honoured; try --device cpu"))
        };
        let gpu = match self {
            Self::Cpu => None,
            Self::Auto => open(DeviceKind::DefaultDevice).ok().filter(|gpu| !gpu.is_software),
            Self::Gpu => Some(insist(DeviceKind::DefaultDevice)?),
            Self::Card(index) => Some(insist(DeviceKind::DiscreteGpu(index))?),
        };
        Ok(match gpu {
            Some(Gpu { device, name, is_software: true, .. }) => {
                (device, format!("gpu ({name}, a software driver)"))
            }
            Some(Gpu { device, name, .. }) => (device, format!("gpu ({name})")),
            None => (cpu(), "cpu".into()),
        })
    }
}

impl FromStr for DeviceChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let card = text.strip_prefix("gpu:").and_then(|index| index.parse().ok()).map(Self::Card);
        let named = [Self::Auto, Self::Cpu, Self::Gpu].into_iter().find(|choice| choice.to_string() == text);
        named.or(card).ok_or("write auto, cpu, gpu, or a card such as gpu:1")
    }
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Cpu => f.write_str("cpu"),
            Self::Gpu => f.write_str("gpu"),
            Self::Card(index) => write!(f, "gpu:{index}"),
        }
    }
}
