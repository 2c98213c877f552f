//! Numbers, for people to read.

/// With thousands marks, and at most three decimals.
pub fn localised(number: f64) -> String {
    js_sys::Number::from(number).to_locale_string("en").into()
}

/// As `localised`, with one decimal from 10 up and none from 1,000 up.
pub fn rough(number: f64) -> String {
    let unit = match number.abs() {
        1000.0.. => 1.0,
        10.0.. => 10.0,
        _ => 1000.0,
    };
    localised((number * unit).round() / unit)
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", localised(count as f64), if count == 1 { "" } else { "s" })
}
