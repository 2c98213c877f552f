//! The runs in brief: a line for each solver and time limit.

use super::Run;

pub fn table(runs: &[Run]) -> String {
    let mut groups: Vec<Vec<&Run>> = Vec::new();
    for run in runs {
        match groups.iter_mut().find(|group| (&group[0].solver, group[0].limit) == (&run.solver, run.limit)) {
            Some(group) => group.push(run),
            None => groups.push(vec![run]),
        }
    }
    let header = ["solver", "limit", "runs", "failed", "mean gap %", "worst gap %", "mean s", "longest s"]
        .map(String::from);
    [header]
        .into_iter()
        .chain(groups.iter().map(|group| cells(group)))
        .map(|[solver, rest @ ..]| {
            format!("{solver:<12}{}\n", rest.map(|cell| format!("{cell:>12}")).concat())
        })
        .collect()
}

fn cells(group: &[&Run]) -> [String; 8] {
    let mean_and_most = |measure: fn(&Run) -> Option<f64>| {
        let values: Vec<_> = group.iter().filter_map(|run| measure(run)).collect();
        let most = values.iter().copied().reduce(f64::max);
        [most.map(|_| values.iter().sum::<f64>() / values.len() as f64), most]
            .map(|value| value.map_or("-".into(), |value| format!("{value:.3}")))
    };
    let ([mean_gap, worst_gap], [mean_time, longest]) =
        (mean_and_most(|run| run.gap), mean_and_most(|run| run.seconds));
    let failed = group.iter().filter(|run| run.cost.is_none()).count();
    [
        group[0].solver.clone(),
        group[0].limit.to_string(),
        group.len().to_string(),
        failed.to_string(),
        mean_gap,
        worst_gap,
        mean_time,
        longest,
    ]
}
