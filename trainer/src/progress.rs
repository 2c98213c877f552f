//! Progress on standard error: a bar on a terminal, and plain lines anywhere.

use indicatif::{ProgressBar, ProgressStyle};

pub fn bar(task: &'static str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix:>13} {bar:30} {percent:>3}% {eta:>4} left  {msg}");
    ProgressBar::new(length)
        .with_prefix(task)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
