//! Routeloom's networks, their weights format, and the solve pipeline.
//!
//! One definition serves training, the program and the page. The caller picks the device, and
//! owns the clock.

pub mod architecture;
pub mod device;
#[cfg(feature = "gpu")]
pub mod gpu;
pub mod guide;
mod layers;
pub mod network;
mod parameters;
pub mod pipeline;
pub mod policy;
mod transformer;
pub mod weights;
