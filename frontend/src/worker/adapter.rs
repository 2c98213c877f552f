//! The browser's WebGPU adapter, in the build that has it.

use neural::device::{Device, DeviceError};

#[derive(Clone)]
pub struct Adapter {
    pub device: Device,
    pub is_software: bool,
}

#[cfg(feature = "gpu")]
pub async fn open() -> Result<Adapter, DeviceError> {
    let gpu = neural::gpu::open(neural::gpu::DeviceKind::DefaultDevice).await?;
    gpu.on_loss(|cause| super::reply(&crate::Reply::DeviceLost(cause)));
    Ok(Adapter { device: gpu.device, is_software: gpu.is_software })
}

#[cfg(not(feature = "gpu"))]
pub async fn open() -> Result<Adapter, DeviceError> {
    Err(DeviceError::Unavailable("this worker is built without WebGPU".into()))
}
