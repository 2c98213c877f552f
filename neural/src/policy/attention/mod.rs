//! POMO (Kwon et al., 2020) and its three variants: an encoder sees the whole instance once, and a
//! pointer chooses each next node.
//!
//! Shapes are written with V views, N nodes, R rollouts or steps a view, and the width W.

mod decoder;
mod encoder;
mod exploration;
mod neighbourhood;
mod neighbourhood_policy;
mod network;
mod pointer;
mod scene;
mod walk;

pub use decoder::Decoder;
pub(super) use decoder::{check, thorough_decoding};
pub(super) use exploration::explore;
pub(crate) use network::Variant;
pub use network::{Network, Shape};

/// Any change to the scene, the neighbourhood or the situation needs a new name.
pub(crate) const FEATURE_SET: &str = "unit-square-1";
/// An encoder's attention over this many, with eight heads, is WebGPU's largest portable tensor.
pub const MOST_STOPS: usize = 2000;
