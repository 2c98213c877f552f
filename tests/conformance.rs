//! Public benchmarks and awkward cases, which are not in the repository.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::program::Scratch;

/// The folder that the variable names. Without it, says that the test is skipped.
pub fn folder(variable: &str) -> Option<PathBuf> {
    let folder = env::var_os(variable).map(PathBuf::from);
    if folder.is_none() {
        #[expect(clippy::explicit_write, reason = "the test runner would hide eprint")]
        write!(io::stderr(), "SKIPPED, because {variable} is not set: ").unwrap();
    }
    folder
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn rows(table: &Path) -> Vec<Vec<String>> {
    fs::read_to_string(table)
        .unwrap()
        .lines()
        .skip(1)
        .map(|line| line.split(',').map(String::from).collect())
        .collect()
}

fn best_known(instances: &Path) -> HashMap<String, String> {
    rows(&instances.join("best-known.csv")).into_iter().map(|row| (row[1].clone(), row[4].clone())).collect()
}

/// Whether the cost is the listed one, to the digits listed.
fn is_listed(cost: f64, listed: &str) -> bool {
    listed.split_once('.').map_or(cost.to_string(), |(_, fraction)| format!("{cost:.*}", fraction.len()))
        == listed
}

#[test]
fn each_published_solution_costs_what_is_listed() {
    let Some(instances) = folder("ROUTELOOM_INSTANCES") else { return };
    let (scratch, mut listed, mut checked) = (Scratch::new(), best_known(&instances), 0);
    // The published file is not the best-known solution.
    listed.insert("E-n30-k3".into(), "537".into());
    for plan in files_under(&instances) {
        let path = plan.to_str().unwrap();
        let instance = path
            .strip_suffix(".sol")
            .map(|stem| format!("{stem}.vrp"))
            .or(path.strip_suffix(".opt.tour").map(|stem| format!("{stem}.tsp")));
        let Some(instance) = instance.map(PathBuf::from) else { continue };
        let cost = scratch.checked_cost(&format!("{} {}", scratch.copy(&instance), scratch.copy(&plan)));
        assert!(
            is_listed(cost, &listed[instance.file_stem().unwrap().to_str().unwrap()]),
            "{path} costs {cost}"
        );
        checked += 1;
    }
    assert!(checked > 150, "only {checked} solutions were found");
}

#[test]
fn each_instance_is_solved_and_recognised_under_another_name_or_refused_for_its_time_windows() {
    let Some(instances) = folder("ROUTELOOM_INSTANCES") else { return };
    let (scratch, listed, mut solved) = (Scratch::new(), best_known(&instances), 0);
    for path in files_under(&instances).iter().filter(|path| {
        path.extension().is_some_and(|kind| ["vrp", "tsp", "atsp", "txt"].iter().any(|known| kind == *known))
    }) {
        let text = fs::read_to_string(path).unwrap();
        let is_anonymous = |line: &&str| !line.starts_with("NAME") && !line.starts_with("COMMENT");
        scratch.write("unnamed", &text.lines().filter(is_anonymous).collect::<Vec<_>>().join("\n"));
        if path.parent().unwrap().ends_with("time-windows") {
            scratch.refuse("solve unnamed", "time windows");
            continue;
        }
        let name = path.file_stem().unwrap().to_str().unwrap();
        for start in ["savings", "policy"] {
            let plan = scratch.solve(&format!("unnamed --start {start} --iterations 100 --output plan.sol"));
            assert_eq!(scratch.checked_cost("unnamed plan.sol"), plan["cost"], "{name}");
            // M-n200-k17 is M-n200-k16 under another name.
            let expected =
                listed.get(&name.replace("M-n200-k17", "M-n200-k16")).map(|cost| cost.parse().unwrap());
            assert_eq!(plan["best_known"].as_f64(), expected, "{name}");
        }
        solved += 1;
    }
    assert!(solved >= listed.len(), "only {solved} instances were found");
}

#[test]
fn each_awkward_case_has_its_expected_outcome() {
    let Some(cases) = folder("ROUTELOOM_CASES") else { return };
    let (scratch, expected) = (Scratch::new(), rows(&cases.join("expected.csv")));
    assert!(!expected.is_empty());
    for row in expected {
        let name = scratch.copy(&cases.join(&row[0]));
        for start in ["savings", "policy"] {
            if row[1] == "refuse" {
                scratch.refuse(&format!("solve {name} --start {start}"), &name);
            } else {
                let cost = scratch.solved_cost(&format!("{name} --start {start}"));
                assert!(is_listed(cost, &row[2]), "{name} costs {cost} from {start}");
            }
        }
    }
}
