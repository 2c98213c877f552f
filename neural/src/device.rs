//! Where a network runs.

pub use burn::tensor::DeviceKind;
use burn::tensor::wgpu::wgpu::DeviceType;
use burn::tensor::{Device, Tensor};

#[derive(Clone, Debug, thiserror::Error)]
pub enum DeviceError {
    #[error("no GPU could be opened: {0}")]
    Unavailable(String),
    #[error("the device failed: {0}")]
    Failed(String),
}

#[derive(Clone, Debug)]
pub struct Gpu {
    pub device: Device,
    pub name: String,
    /// A driver that computes on the CPU, far more slowly than [`cpu`] does.
    pub is_software: bool,
}

pub fn cpu() -> Device {
    Device::flex()
}

/// Opens one of wgpu's adapters. A process may open each once; clone the result to share it.
pub async fn open_gpu(kind: DeviceKind) -> Result<Gpu, DeviceError> {
    let opened = Device::wgpu_options().device_kind(kind).init_with_setup_async().await;
    let (device, setup) = opened.map_err(|error| DeviceError::Unavailable(error.to_string()))?;
    let adapter = setup.adapter.get_info();
    Ok(Gpu { device, name: adapter.name, is_software: adapter.device_type == DeviceType::Cpu })
}

/// A tensor's values. Asynchronous, because WebGPU offers no other way.
pub async fn read_back<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>, DeviceError> {
    let data = tensor.into_data_async().await.map_err(|error| DeviceError::Failed(error.to_string()))?;
    data.try_into_vec().map_err(|error| DeviceError::Failed(error.to_string()))
}
