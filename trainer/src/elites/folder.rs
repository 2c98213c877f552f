//! A folder of the user's instances, and the plans that another solver left beside them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use shared::checker::{CheckedPlan, certify};
use shared::formats::{InstanceOptions, read_instance, read_plan};
use shared::instance::{Instance, Rounding};
use shared::refusal::Refusal;

use super::{Elite, check_plain};
use crate::files::{Contents, instance_paths};

const PLAN_EXTENSIONS: [&str; 3] = ["sol", "tour", "opt.tour"];

/// In the order of their names, and at least one.
pub fn instances_in(folder: &Path) -> Result<Vec<(PathBuf, Instance)>> {
    let read = |path: PathBuf| read_rounded(&path, None).map(|instance| (path, instance));
    instance_paths(folder)?.into_iter().map(read).collect()
}

/// Each instance with its plan. They are all of one problem, and all fit a pool.
pub fn elites_in(folder: &Path, rounding: Option<Rounding>) -> Result<Vec<Elite>> {
    let paths = instance_paths(folder)?;
    let mut elites: Vec<Elite> = Vec::new();
    for path in &paths {
        let instance = read_rounded(path, rounding)?;
        check_plain(&instance).map_err(|refusal| refusal.within(&name_of(path)))?;
        let problem = instance.problem();
        if let Some(other) =
            elites.first().map(|first| first.instance.problem()).filter(|&other| other != problem)
        {
            let cause = format!("it is a {problem}, and {} is a {other}", name_of(&paths[0]));
            let refusal = Refusal::new(cause, "Import each problem from a folder of its own");
            return Err(refusal.within(&name_of(path)).into());
        }
        elites.push(Elite { plan: best_plan_beside(path, &instance)?, instance: Arc::new(instance) });
    }
    Ok(elites)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn read_rounded(path: &Path, rounding: Option<Rounding>) -> Result<Instance> {
    let options = InstanceOptions { rounding, ..InstanceOptions::default() };
    let loaded = read_instance(Contents::of(path)?.as_file(), None, &options)?;
    loaded.notes.iter().for_each(|note| eprintln!("{}: {note}", name_of(path)));
    Ok(loaded.instance)
}

/// Where several solvers left plans, each must pass.
fn best_plan_beside(path: &Path, instance: &Instance) -> Result<CheckedPlan> {
    let candidates = PLAN_EXTENSIONS.map(|extension| path.with_extension(extension));
    let found = candidates.iter().filter(|candidate| candidate.exists());
    let plans = found.map(|plan| checked_plan(plan, instance)).collect::<Result<Vec<_>>>()?;
    plans.into_iter().min_by(|a, b| a.cost().total_cmp(&b.cost())).ok_or_else(|| {
        let [sol, tour, optimal] = candidates.each_ref().map(|candidate| name_of(candidate));
        let remedy = format!("Put {sol}, {tour} or {optimal} beside it, or move it out of the folder");
        Refusal::new("it has no plan", remedy).within(&name_of(path)).into()
    })
}

fn checked_plan(path: &Path, instance: &Instance) -> Result<CheckedPlan> {
    let read = read_plan(Contents::of(path)?.as_file(), instance)?;
    let unknown = read.unknown_faults().next();
    let fault = match (unknown, certify(instance, read.plan)) {
        (None, Ok(plan)) => return Ok(plan),
        (None, Err(report)) => report.violations[0].describe(instance).to_string(),
        (Some(fault), _) => fault,
    };
    let remedy = "Correct or replace it; `routeloom check` lists every fault";
    Err(Refusal::new(format!("the plan fails its check: {fault}"), remedy).within(&name_of(path)).into())
}
