//! The course of a solve, as a table: for plots of cost against time.

use anyhow::Result;
use serde::Serialize;

/// A row is due once the time has grown by this share since the last, which keeps their cost small.
const SPACING: f64 = 0.01;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Row {
    pub seconds: f64,
    pub cost: f64,
    /// These count from the start: the backbone's steps, the edges given to them, and those that they replaced.
    pub steps: u64,
    pub edges: u64,
    pub changed_edges: u64,
    /// The time spent on choosing routes and cutting them, features and inference included.
    pub guiding_seconds: f64,
}

impl Row {
    pub fn count_step(&mut self, edges: usize, changed: usize) {
        self.steps += 1;
        self.edges += edges as u64;
        self.changed_edges += changed as u64;
    }
}

#[derive(Default)]
pub struct Trace {
    pub latest: Row,
    rows: Vec<Row>,
}

impl Trace {
    pub fn is_due(&self, seconds: f64) -> bool {
        self.rows.last().is_none_or(|last| seconds > (1.0 + SPACING) * last.seconds)
    }

    pub fn note(&mut self, seconds: f64, cost: f64) {
        self.rows.push(Row { seconds, cost, ..self.latest });
    }

    pub fn to_csv(&self) -> Result<Vec<u8>> {
        crate::files::to_csv(&self.rows)
    }
}
