//! Opening a GPU, natively or through WebGPU.

use burn::tensor::Device;
pub use burn::tensor::DeviceKind;
use burn::tensor::wgpu::wgpu::{self, DeviceType};

use crate::device::DeviceError;

#[derive(Clone, Debug)]
pub struct Gpu {
    pub device: Device,
    pub name: String,
    /// A driver that computes on the CPU, far more slowly than [`crate::device::cpu`] does.
    pub is_software: bool,
    handle: wgpu::Device,
}

impl Gpu {
    /// `tell` gets the cause if the device is ever lost. Work that is under way on it may then never end.
    pub fn on_loss(&self, tell: fn(String)) {
        self.handle.set_device_lost_callback(move |_, cause| tell(cause));
    }
}

/// Opens one of wgpu's adapters. A process may open each once; clone the result to share it.
pub async fn open(kind: DeviceKind) -> Result<Gpu, DeviceError> {
    let opened = Device::wgpu_options().device_kind(kind).init_with_setup_async().await;
    let (device, setup) = opened.map_err(|error| DeviceError::Unavailable(error.to_string()))?;
    let adapter = setup.adapter.get_info();
    Ok(Gpu {
        device,
        name: adapter.name,
        is_software: adapter.device_type == DeviceType::Cpu,
        handle: setup.device,
    })
}
