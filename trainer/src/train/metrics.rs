//! A run's figures at each checkpoint, as a table and as a plot.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::chart::{Chart, Line};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub step: u64,
    /// Those rolled out so far.
    pub instances: u64,
    /// Spent on steps so far, without the elites and the validation.
    pub seconds: f64,
    /// The mean since the row before.
    pub loss: Option<f32>,
    pub gap: f64,
    pub best_gap: f64,
    /// Those learned from. A pool that has since grown must not change a resumed run.
    pub elites: usize,
}

pub fn to_csv(rows: &[Row]) -> Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| table.serialize(row))?;
    Ok(table.into_inner()?)
}

pub fn from_csv(bytes: &[u8]) -> Result<Vec<Row>> {
    Ok(csv::Reader::from_reader(bytes).deserialize().collect::<Result<_, _>>()?)
}

pub fn plot(rows: &[Row]) -> Result<String> {
    let line = |name: &str, gap: fn(&Row) -> f64| Line {
        name: name.into(),
        points: rows.iter().filter(|row| row.step > 0).map(|row| (row.step as f64, gap(row))).collect(),
    };
    let lines = vec![line("checkpoint", |row| row.gap), line("best so far", |row| row.best_gap)];
    Chart { title: "Validation gap of one greedy rollout", x_label: "steps", y_label: "mean gap, %", lines }
        .to_svg()
}
