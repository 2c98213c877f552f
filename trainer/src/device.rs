//! Choosing the device that a network runs on.

use anyhow::{Context, Result};
use burn::tensor::Device;
use clap::ValueEnum;
use neural::device::{Gpu, cpu, open_gpu};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DeviceChoice {
    /// A hardware GPU if there is one, else the CPU
    Auto,
    Cpu,
    /// wgpu's default adapter, even a software one; an error if there is none
    Gpu,
}

impl DeviceChoice {
    /// The device, and how to name it to the user.
    pub fn open(self) -> Result<(Device, String)> {
        let gpu = match self {
            Self::Cpu => None,
            Self::Auto => pollster::block_on(open_gpu()).ok().filter(|gpu| !gpu.is_software),
            Self::Gpu => Some(
                pollster::block_on(open_gpu())
                    .context("--device gpu cannot be honoured; try --device cpu")?,
            ),
        };
        Ok(match gpu {
            Some(Gpu { device, name, is_software: true }) => {
                (device, format!("gpu ({name}, a software driver)"))
            }
            Some(Gpu { device, name, .. }) => (device, format!("gpu ({name})")),
            None => (cpu(), "cpu".into()),
        })
    }
}
