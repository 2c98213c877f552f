//! Numbers as files and messages write them.

use rust_decimal::Decimal;

use crate::refusal::{Refusal, quote};

/// An exact quantity: a demand or a capacity.
pub type Amount = Decimal;

pub fn parse_amount(text: &str) -> Option<Amount> {
    // The decimal parser would take Rust's digit separators.
    text.parse::<f64>().ok()?;
    text.parse().ok().or_else(|| Decimal::from_scientific(text).ok())
}

pub(super) fn parse_finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

pub(super) fn not_a_number(what: &str, text: &str) -> Refusal {
    if text.is_empty() {
        return Refusal::new(format!("{what} is missing"), "Fill it in");
    }
    Refusal::new(
        format!("{what} is {}, which is not a finite number in range", quote(text)),
        "Write a plain number",
    )
}

/// A whole length as it is, and any other to ten digits, which hides the noise of adding floats.
pub fn short(length: f64) -> f64 {
    if length.fract() == 0.0 { length } else { format!("{length:.9e}").parse().unwrap_or(length) }
}

/// Whichever of the two decimal marks it has.
pub(super) fn parse_either_mark(text: &str) -> Option<f64> {
    parse_finite(&text.trim().replace(',', "."))
}
