//! `routeloom check`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use shared::checker::check;
use shared::formats::{read_plan, short};

use crate::files::Contents;
use crate::instance_args::{InstanceArgs, describe_cost};

/// Check a plan against an instance, and print its true cost
#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    instance: InstanceArgs,
    /// A .sol or .tour file, or any of Routeloom's exports
    plan_file: PathBuf,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let loaded = self.instance.load()?;
        let read = read_plan(Contents::of(&self.plan_file)?.as_file(), &loaded.instance)?;
        let report = check(&loaded.instance, &read.plan);
        let violations: Vec<_> = read
            .unknown_faults()
            .chain(report.violations.iter().map(|violation| violation.describe(&loaded.instance).to_string()))
            .collect();

        let verdict = if violations.is_empty() {
            format!("feasible: {}", describe_cost(&loaded, report.cost))
        } else {
            format!("infeasible: cost {}", short(report.cost))
        };
        let printed =
            violations.iter().chain([&verdict]).try_for_each(|line| writeln!(io::stdout(), "{line}"));
        // A closed pipe must not turn a failed check into a success.
        ensure!(violations.is_empty(), "the plan fails its check");
        Ok(printed?)
    }
}
