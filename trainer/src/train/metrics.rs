//! A run's figures at each checkpoint, as a table and as a plot.

use anyhow::Result;
use neural::weights::Role;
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

/// What a row's gap measures, as a word and as a title.
pub fn measure(role: Role) -> (&'static str, &'static str) {
    match role {
        Role::Policy { .. } => ("gap", "Validation gap of one greedy rollout"),
        Role::Segmenter => ("missed", "Changed edges that would be frozen"),
        Role::Selector => ("misranked", "Pairs of groups in the wrong order"),
    }
}

pub fn from_csv(bytes: &[u8]) -> Result<Vec<Row>> {
    Ok(csv::Reader::from_reader(bytes).deserialize().collect::<Result<_, _>>()?)
}

pub fn plot(rows: &[Row], role: Role) -> Result<String> {
    let line = |name: &str, gap: fn(&Row) -> f64| Line {
        name: name.into(),
        points: rows.iter().filter(|row| row.step > 0).map(|row| (row.step as f64, gap(row))).collect(),
    };
    let lines = vec![line("checkpoint", |row| row.gap), line("best so far", |row| row.best_gap)];
    let (word, title) = measure(role);
    Chart { title, x_label: "steps", y_label: &format!("{word}, %"), lines }.to_svg()
}
