//! Where a network runs.

pub use burn::tensor::Device;
use burn::tensor::Tensor;

#[derive(Clone, Debug, thiserror::Error)]
pub enum DeviceError {
    #[error("no GPU could be opened: {0}")]
    Unavailable(String),
    #[error("the device failed: {0}")]
    Failed(String),
}

pub fn cpu() -> Device {
    Device::flex()
}

/// A tensor's values. Asynchronous, because WebGPU offers no other way.
pub async fn read_back<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>, DeviceError> {
    let data = tensor.into_data_async().await.map_err(|error| DeviceError::Failed(error.to_string()))?;
    data.try_into_vec().map_err(|error| DeviceError::Failed(error.to_string()))
}
