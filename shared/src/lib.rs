//! Routeloom's domain: instances, file formats, the checker, generators and search.
//!
//! Nothing here touches a neural network, a file, a clock, a thread or the DOM, so the
//! program and the page run the same code.

pub mod checker;
pub mod delegation;
pub mod drawing;
pub mod event;
pub mod formats;
pub mod generate;
pub mod instance;
pub mod patterns;
pub mod plan;
pub mod random;
pub mod refusal;
pub mod savings;
pub mod search;
pub mod segments;
pub mod spatial;
#[doc(hidden)]
pub mod testing;
