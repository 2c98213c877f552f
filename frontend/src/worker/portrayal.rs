//! Instances and plans, in the form that the page draws them from.

use crate::{Edge, Figures, Model, NamedBytes, Patterns, Rival, Shown};
use neural::weights::{Header, Role};
use shared::checker::{CheckedPlan, check};
use shared::formats::read_plan;
use shared::instance::{Instance, Load};
use shared::patterns::{ElitePatterns, Standing, Window};
use shared::plan::{Plan, arcs, route_length};
use shared::refusal::Refusal;

use super::networks::Own;

const MOST_FAULTS: usize = 5;

pub fn amount(instance: &Instance, load: Load) -> f64 {
    instance.amount(load).try_into().unwrap_or_default()
}

pub fn shown(instance: &Instance, plan: &CheckedPlan) -> Shown {
    let figures = |stops: &Vec<_>| Figures {
        load: amount(instance, stops.iter().map(|&stop| instance.demand(stop)).sum()),
        length: route_length(instance, stops),
    };
    Shown {
        plan: plan.plan().clone(),
        cost: plan.cost(),
        figures: plan.routes().iter().map(figures).collect(),
    }
}

pub fn model(Own { file, weights, .. }: &Own) -> Model {
    let Header { role, architecture, provenance, .. } = &weights.header;
    Model {
        file: file.clone(),
        is_policy: matches!(role, Role::Policy { .. }),
        provenance: format!(
            "{} holds {architecture}, trained for {} steps from seed {}.",
            file.name, provenance.steps, provenance.seed
        ),
        recipe: provenance.recipe.clone(),
    }
}

pub fn rival(file: &NamedBytes, instance: &Instance) -> Result<Rival, Refusal> {
    let read = read_plan(file.as_file(), instance)?;
    let report = check(instance, &read.plan);
    let faults = read
        .unknown_faults()
        .chain(report.violations.iter().map(|violation| violation.describe(instance).to_string()));
    Ok(Rival {
        name: file.name.clone(),
        cost: report.cost,
        faults: faults.take(MOST_FAULTS).collect(),
        plan: read.plan,
    })
}

/// `length` is the paper's K.
pub fn patterns(instance: &Instance, rollout: &Plan, elite: &Plan, length: usize) -> Patterns {
    let length = length.max(2);
    let elite = ElitePatterns::new(instance, elite, length, instance.is_symmetric());
    let routes: Vec<Vec<Edge>> = rollout.routes.iter().map(|stops| arcs(instance, stops).collect()).collect();
    let marks = [Standing::Superior, Standing::Inferior].map(|standing| elite.mark(rollout, standing));
    let marked = marks.each_ref().map(|marks| {
        // Each once, and in the order of the routes, which is the quickest to draw.
        let (mut edges, mut covered_until) = (Vec::new(), (0, 0));
        for &Window { route, start } in marks.windows() {
            let (first, end) = (covered_until.max((route, start)).1, start + length - 1);
            edges.extend((first..end).map(|at| routes[route][at % routes[route].len()]));
            covered_until = (route, end);
        }
        edges
    });
    Patterns { rollout: rollout.clone(), marked, windows: marks.map(|marks| marks.windows().len()) }
}
