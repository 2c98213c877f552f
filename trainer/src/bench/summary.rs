//! The runs in brief: a line of a table, or a point of a plot, for each solver and time limit.

use anyhow::Result;

use super::Run;
use crate::chart::{Chart, Line};

/// Wall times are kept to the millisecond, and a logarithmic axis has no 0.
const LEAST_SECONDS: f64 = 1e-3;

pub fn table(runs: &[Run]) -> String {
    let header = ["solver", "limit", "runs", "failed", "mean gap %", "worst gap %", "mean s", "longest s"]
        .map(String::from);
    let width = runs.iter().map(|run| run.solver.chars().count()).fold(header[0].len(), usize::max);
    let mut table: String = [header]
        .into_iter()
        .chain(grouped(runs, |run| (&run.solver, run.limit)).iter().map(|group| cells(group)))
        .map(|[solver, rest @ ..]| {
            format!("{solver:<width$}{}\n", rest.map(|cell| format!("{cell:>12}")).concat())
        })
        .collect();
    if has_gaps_to_best_runs(runs) {
        table += "Where an instance has no best-known cost, the gap is to its best run in this benchmark.\n";
    }
    table
}

pub fn plot(runs: &[Run]) -> Result<String> {
    // A mean that lacks the failed runs would flatter its solver.
    let point = |group: &[&Run]| {
        let seconds = mean(group, |run| run.seconds).filter(|_| failures(group) == 0)?;
        Some((seconds.max(LEAST_SECONDS), mean(group, Run::summary_gap)?))
    };
    let line = |own: Vec<&Run>| {
        let by_limit = grouped(own.iter().copied(), |run| run.limit);
        let mut points: Vec<_> = by_limit.iter().filter_map(|group| point(group)).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        Line { name: own[0].solver.clone(), points }
    };
    let title = if has_gaps_to_best_runs(runs) {
        "Gap to the best-known cost or, where there is none, to the best run here"
    } else {
        "Gap to the best-known cost"
    };
    let lines = grouped(runs, |run| &run.solver).into_iter().map(line).collect();
    Chart { title, x_label: "mean wall seconds", y_label: "mean gap, %", lines }.to_svg()
}

fn has_gaps_to_best_runs(runs: &[Run]) -> bool {
    runs.iter().any(|run| run.gap.is_none() && run.gap_to_best_run.is_some())
}

/// In the order of each group's first run.
fn grouped<'a, K: PartialEq>(
    runs: impl IntoIterator<Item = &'a Run>,
    key: impl Fn(&'a Run) -> K,
) -> Vec<Vec<&'a Run>> {
    let mut groups: Vec<Vec<&Run>> = Vec::new();
    for run in runs {
        match groups.iter_mut().find(|group| key(group[0]) == key(run)) {
            Some(group) => group.push(run),
            None => groups.push(vec![run]),
        }
    }
    groups
}

fn failures(group: &[&Run]) -> usize {
    group.iter().filter(|run| run.cost.is_none()).count()
}

fn mean(group: &[&Run], measure: fn(&Run) -> Option<f64>) -> Option<f64> {
    let values: Vec<_> = group.iter().filter_map(|run| measure(run)).collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn cells(group: &[&Run]) -> [String; 8] {
    let mean_and_most = |measure: fn(&Run) -> Option<f64>| {
        [mean(group, measure), group.iter().filter_map(|run| measure(run)).reduce(f64::max)]
            .map(|value| value.map_or("-".into(), |value| format!("{value:.3}")))
    };
    let ([mean_gap, worst_gap], [mean_time, longest]) =
        (mean_and_most(Run::summary_gap), mean_and_most(|run| run.seconds));
    [
        group[0].solver.clone(),
        group[0].limit.to_string(),
        group.len().to_string(),
        failures(group).to_string(),
        mean_gap,
        worst_gap,
        mean_time,
        longest,
    ]
}
