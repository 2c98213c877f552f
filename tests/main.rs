//! Tests of what `scripts/test` has built: `target/release/routeloom`, and the site in `dist/`.

mod bench;
mod browser;
mod command_line;
mod conformance;
mod elites;
mod page;
mod program;
#[cfg(unix)]
mod segments;
mod training;
