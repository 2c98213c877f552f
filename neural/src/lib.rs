//! Routeloom's networks, their weights format, and the solve pipeline.
//!
//! One definition serves training, the program and the page. The caller picks the device, and
//! owns the clock.

pub mod device;
mod parameters;
pub mod pipeline;
pub mod policy;
pub mod weights;
