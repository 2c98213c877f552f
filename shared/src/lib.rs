//! Routeloom's domain: instances, file formats, the checker, generators and search.
//!
//! Nothing here touches a network of weights, a file, a clock, a thread or the DOM, so the
//! program and the page run the same code.

pub mod checker;
pub mod drawing;
pub mod event;
pub mod formats;
pub mod generate;
pub mod instance;
pub mod plan;
pub mod random;
pub mod refusal;
pub mod savings;
pub mod search;
pub mod spatial;
#[doc(hidden)]
pub mod testing;

#[macro_export]
macro_rules! tune {
    ($name:literal, $default:expr) => {{
        static V: std::sync::OnceLock<f64> = std::sync::OnceLock::new();
        *V.get_or_init(|| std::env::var($name).ok().map_or($default, |v| v.parse().unwrap()))
    }};
}
