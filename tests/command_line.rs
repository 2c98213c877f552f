//! `solve`, `check` and `generate`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::program::{Scratch, root};

const SQUARE: &str = "Name,X,Y,Demand\nYard,0,0,0\nA,3,0,2\nB,3,4,3\nC,0,4,4\n";

fn with_instances() -> Scratch {
    let scratch = Scratch::new();
    scratch.succeed("generate --stops 80 --seed 5 --output a.vrp");
    scratch.succeed("generate --problem tsp --distribution uniform --stops 80 --output a.tsp");
    scratch.write("square.csv", SQUARE);
    scratch
}

#[test]
fn every_start_gives_a_plan_that_check_accepts_at_its_cost_and_the_search_improves() {
    let scratch = with_instances();
    for (file, plan) in [("a.vrp", "a.sol"), ("a.tsp", "a.tour")] {
        for start in [
            "savings",
            "policy --decode greedy",
            "policy --decode sampled",
            "policy --decode multi-start",
            "policy --decode augmented --rollouts 4",
            "policy --decode beam --rollouts 8",
            "policy --rollouts 40",
        ] {
            let built = scratch.solved_cost(&format!("{file} --search none --output {plan} --start {start}"));
            assert_eq!(scratch.checked_cost(&format!("{file} {plan}")), built);
            assert_eq!(scratch.solved_cost(&format!("{file} --search none --start {plan}")), built);
            assert!(
                scratch.solved_cost(&format!("{file} --iterations 20000 --start {plan}")) < built,
                "{file} from {start}"
            );
        }
    }
}

#[test]
fn json_lists_the_files_own_ids() {
    let scratch = with_instances();
    let sorted_ids = |plan: &Value| {
        let routes: Vec<Vec<u64>> = serde_json::from_value(plan["routes"].clone()).unwrap();
        let mut ids = routes.concat();
        ids.sort_unstable();
        ids
    };
    assert_eq!(sorted_ids(&scratch.solve("a.vrp --time 0.1")), (2..=81).collect::<Vec<_>>());
    assert_eq!(sorted_ids(&scratch.solve("a.tsp --time 0.1")), (1..=80).collect::<Vec<_>>());
    let plan = scratch.solve("square.csv --capacity 5");
    assert_eq!(
        (&plan["cost"], &plan["depot"], plan["seconds"].is_number()),
        (&json!(20), &json!("Yard"), true)
    );
}

#[test]
fn a_seed_and_an_iteration_count_fix_the_plan_on_any_number_of_threads() {
    let scratch = with_instances();
    scratch.succeed("generate --stops 1500 --output large.vrp");
    let [alone, shared] = [1, 3].map(|threads| {
        let [a, b, c] = [1, 1, 2].map(|seed| {
            scratch.solve(&format!("large.vrp --iterations 30000 --seed {seed} --threads {threads}"))
        });
        assert_eq!(a["routes"], b["routes"]);
        assert_ne!(a["routes"], c["routes"]);
        a["cost"].as_f64().unwrap()
    });
    assert!(shared < alone);
}

#[test]
fn a_tiny_instance_does_not_use_up_its_time() {
    assert_eq!(with_instances().solved_cost("square.csv --capacity 5 --time 1000000"), 20.0);
}

#[test]
fn a_late_order_joins_yesterdays_plan_in_any_format() {
    let scratch = Scratch::new();
    let template = scratch.copy(&root().join("docs/template.csv"));
    scratch.write("today.csv", &format!("{}Late,52.53,13.41,2,,\n", scratch.read(&template)));
    for format in ["sol", "tour", "json", "csv", "geojson", "gpx", "svg"] {
        let cost = scratch.solved_cost(&format!("{template} --capacity 35 --output plan.{format}"));
        assert_eq!(scratch.checked_cost(&format!("{template} plan.{format} --capacity 35")), cost);
        let today = scratch.solve(&format!("today.csv --capacity 35 --start plan.{format} --search none"));
        assert!(
            today["routes"].to_string().contains("\"Late\"") && today["cost"].as_f64().unwrap() < cost + 1.0,
            "{today}"
        );
    }
}

#[test]
fn check_lists_every_violation_and_the_true_cost() {
    let scratch = with_instances();
    scratch.write("bad.json", r#"{"routes": [["B", "C"], ["B", "Z"]]}"#);
    let outcome = scratch.run("check square.csv bad.json --capacity 5");
    let expected = "route 2 lists \"Z\", which the instance lacks
route 1 carries 7, and passes the capacity 5 at stop \"C\"
route 2 visits stop \"B\" again
stop \"A\" is on no route
infeasible: cost 22
";
    assert_eq!((outcome.code, outcome.stdout.as_str()), (1, expected));
}

#[test]
fn bad_input_exits_with_2_before_any_search_and_loses_nothing() {
    let scratch = with_instances();
    scratch.write("junk", "not weights");
    scratch.write("yesterday.sol", "Route #1: 1");
    let tsp_weights = scratch.copy(&root().join("models/tsp.safetensors"));
    let refusals = [
        ("missing.vrp", "cannot read missing.vrp"),
        ("square.csv", "(--capacity Q)"),
        ("square.csv --capacity 5 --vehicles 1", "Allow at least 2 vehicles"),
        ("square.csv --capacity 5 --output ./square.csv", "it is one of the input files"),
        ("a.vrp --output nowhere/a.sol", "cannot write nowhere/a.sol"),
        ("a.vrp --output a.pdf", "no export format \".pdf\""),
        ("a.vrp --output a.gpx", "needs latitude and longitude"),
        ("a.vrp --start yesterday.sol --output yesterday.sol", "it is one of the input files"),
        ("a.vrp --decode greedy --rollouts 9", "greedy decoding makes one rollout"),
        ("a.vrp --start savings --device gpu", "this solve uses none"),
        ("a.vrp --start junk", "junk: the file is not a plan"),
        ("a.vrp --model junk", "junk: this is not a weights file"),
        (&format!("a.vrp --model {tsp_weights}"), "the weights are a TSP policy"),
    ];
    for (arguments, cause) in refusals {
        scratch.refuse(&format!("solve {arguments} --time 100000"), cause);
    }
    assert_eq!(scratch.read("square.csv"), SQUARE);
}

#[test]
fn a_fleet_that_cannot_be_met_exits_with_1_and_keeps_the_old_output() {
    let scratch = Scratch::new();
    scratch.write("tight.csv", "x,y,demand\n0,0,0\n1,0,6\n2,0,6\n3,0,6\n");
    scratch.write("plan.sol", "yesterday");
    let outcome = scratch.run("solve tight.csv --capacity 10 --vehicles 2 --output plan.sol");
    assert!(outcome.code == 1 && outcome.stderr.contains("at most 2 vehicles"), "{}", outcome.stderr);
    assert_eq!(scratch.read("plan.sol"), "yesterday");
}

#[test]
#[cfg(unix)]
fn a_signal_ends_the_search_with_its_best_plan() {
    let scratch = with_instances();
    let mut solving = scratch
        .command("solve square.csv --capacity 5 --time 100000 --output plan.sol")
        .stderr(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    // Once it has spoken, it is listening for signals.
    let mut stderr = BufReader::new(solving.stderr.take().unwrap());
    stderr.read_line(&mut String::new()).unwrap();
    Command::new("sh").args(["-c", &format!("kill -TERM {}", solving.id())]).status().unwrap();
    assert!(solving.wait().unwrap().success());
    assert_eq!(scratch.checked_cost("square.csv plan.sol --capacity 5"), 20.0);
}
