//! Tests of what `scripts/test` has built: `target/release/routeloom`, and the site in `dist/`.

mod bench;
mod browser;
mod command_line;
mod conformance;
mod elites;
#[cfg(unix)]
mod manual;
mod page;
mod program;
#[cfg(unix)]
mod segments;
mod site;
mod training;
