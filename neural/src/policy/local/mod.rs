//! The local policy: a small network that picks the next stop among a few near candidates.
//!
//! It sees no absolute position, scale or size, so a step costs the same on any instance.
//!
//! A tour grows from one end. A route opens near the farthest unvisited customer, and grows
//! two legs from there to the depot, so that the awkward stops are served first and the last
//! of the capacity is filled near the depot.

mod beam;
mod beam_decoder;
pub mod budget;
mod decoder;
mod exploration;
mod features;
mod imitation;
mod network;
mod outlook;
mod rollout;
mod slots;
mod stepping;
mod terrain;

pub use beam_decoder::BeamDecoder;
pub use decoder::Decoder;
pub(super) use exploration::explore;
pub(crate) use features::FEATURE_SET;
pub use imitation::{Example, imitation_loss};
pub use network::{Network, Shape};
pub use slots::SLOTS;
