//! The searches that take steps, LKH's failures, and training their guides.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::program::{Outcome, Scratch, root};

fn with_instance() -> Scratch {
    let scratch = Scratch::new();
    scratch.succeed("generate --distribution clustered --stops 400 --capacity 100 --seed 5 --output a.vrp");
    scratch
}

fn cost(outcome: &Outcome) -> f64 {
    serde_json::from_str::<Value>(&outcome.stdout).unwrap()["cost"].as_f64().unwrap()
}

/// A stand-in for LKH, which runs in the folder of its files.
fn install(scratch: &Scratch, body: &str) {
    let path = scratch.write("lkh", &format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn each_search_improves_the_plan_with_and_without_segments_on_one_thread_or_two() {
    let scratch = with_instance();
    let first = scratch.solved_cost("a.vrp --start savings --search none");
    for search in ["anneal", "lns", "l2d"] {
        for options in ["--segment none", "--segment learned", "--segment learned --threads 2"] {
            let arguments = format!("a.vrp --start savings --iterations 60000 --search {search} {options}");
            let plan = scratch.solve(&format!("{arguments} --output a.sol"));
            assert!(scratch.checked_cost("a.vrp a.sol") < 0.99 * first, "{arguments}");
            assert_eq!(plan["routes"], scratch.solve(&arguments)["routes"], "{arguments}");
        }
    }
}

#[test]
fn a_trace_falls_from_the_first_plan_to_the_last() {
    let scratch = with_instance();
    let first = scratch.solved_cost("a.vrp --start savings --search none");
    let last = scratch.solved_cost("a.vrp --start savings --search lns --iterations 50000 --trace t.csv");
    let trace = scratch.read("t.csv");
    let costs: Vec<f64> =
        trace.lines().skip(1).map(|row| row.split(',').nth(1).unwrap().parse().unwrap()).collect();
    assert!(trace.starts_with("seconds,cost,steps,edges,changed_edges,guiding_seconds\n"));
    assert!(costs.is_sorted_by(|a, b| a >= b));
    assert_eq!([costs[0], costs[costs.len() - 1]], [first, last]);
}

#[test]
fn options_that_would_be_ignored_are_refused() {
    let scratch = with_instance();
    let [segmenter, selector] = ["segmenter", "selector"]
        .map(|name| scratch.copy(&root().join(format!("models/{name}.safetensors"))));
    scratch.refuse("solve a.vrp --search lkh", "Give its path with --lkh");
    scratch.refuse("solve a.vrp --search lkh --lkh ./missing", "there is no program at ./missing");
    scratch.refuse("solve a.vrp --lkh ./missing", "--lkh is for --search lkh");
    scratch.refuse("solve a.vrp --search none --segment learned", "--search is none");
    scratch.refuse(&format!("solve a.vrp --segment none --model {segmenter}"), "--segment does not use one");
    scratch.refuse(&format!("solve a.vrp --search lns --model {selector}"), "--search does not use one");
    scratch.refuse("solve a.vrp --trace a.vrp", "one of the input files");
    scratch.refuse("solve a.vrp --trace a.csv --output a.csv", "the same file");
    scratch.succeed(&format!(
        "solve a.vrp --search l2d --model {selector} --model {segmenter} --iterations 9000"
    ));
}

#[test]
fn lkh_is_given_the_reduced_instance_and_its_answer_is_taken() {
    let scratch = with_instance();
    // Our own program reads LKH's files and writes a tour, so it can stand in.
    let program = scratch.command("").get_program().to_str().unwrap().to_owned();
    let solve =
        format!("{program} solve problem.vrp --start start.tour --iterations 20000 --output answer.tour");
    install(&scratch, &format!("cp problem.vrp {}; exec {solve}", scratch.path("seen.vrp").display()));
    let first = scratch.solved_cost("a.vrp --start savings --search none");
    for (segment, is_whole) in [("none", true), ("learned", false)] {
        let found = scratch.solved_cost(&format!(
            "a.vrp --start savings --search lkh --lkh ./lkh --segment {segment} --iterations 1"
        ));
        assert!(found < first, "{segment}");
        assert_eq!(scratch.read("seen.vrp").contains("DIMENSION : 401\n"), is_whole);
    }
}

#[test]
fn lkhs_files_describe_tours_and_one_way_roads_too() {
    let scratch = Scratch::new();
    let program = scratch.command("").get_program().to_str().unwrap().to_owned();
    install(&scratch, &format!("exec {program} solve problem.vrp --output answer.tour"));
    let roads = "EDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n0 1 9 9\n9 0 1 9\n9 9 0 1\n1 9 9 0\n";
    let loads = "CAPACITY: 3\nDEMAND_SECTION\n1 0\n2 1\n3 1\n4 1\nDEPOT_SECTION\n1\n-1\n";
    scratch.write("a.atsp", &format!("TYPE: ATSP\nDIMENSION: 4\n{roads}"));
    scratch.write("a.vrp", &format!("TYPE: ACVRP\nDIMENSION: 4\n{roads}{loads}"));
    scratch.write("a.csv", "x,y\n0,0\n0.4,0\n0.4,0.3\n0,0.3\n");
    scratch.write("crossed.tour", "TOUR_SECTION\n1\n3\n2\n4\n-1\n");
    for (file, best) in [("a.atsp", 4.0), ("a.vrp --vehicles 1", 4.0), ("a.csv", 1.4)] {
        assert_eq!(
            scratch
                .solved_cost(&format!("{file} --start crossed.tour --search lkh --lkh ./lkh --iterations 1")),
            best,
            "{file}"
        );
    }
}

#[test]
fn a_failing_lkh_gives_a_clear_error_and_the_best_plan() {
    let scratch = with_instance();
    let first = scratch.solved_cost("a.vrp --start savings --search none");
    for (body, cause) in [
        ("echo out of memory; exit 3", "ended with exit status: 3, after printing \"out of memory\""),
        ("kill -SEGV $$", "SIGSEGV"),
        ("sleep 600", "hangs"),
        ("true", "wrote no tour"),
        ("printf 'TOUR_SECTION\\nx\\nEOF\\n' > answer.tour", "wrote no tour"),
        (
            "(echo TOUR_SECTION; seq 1 401; echo -1; echo EOF) > answer.tour",
            "not feasible: a vehicle is overloaded",
        ),
    ] {
        install(&scratch, body);
        let outcome = scratch
            .run("solve a.vrp --start savings --search lkh --lkh ./lkh --segment none --json --output a.sol");
        assert!(outcome.code == 1 && outcome.stderr.contains(cause), "{body}: {}", outcome.stderr);
        assert_eq!([cost(&outcome), scratch.checked_cost("a.vrp a.sol")], [first; 2]);
    }
    install(&scratch, "exec sleep 600");
    let outcome = scratch.run("solve a.vrp --start savings --search lkh --lkh ./lkh --time 1 --json");
    assert!(
        outcome.code == 1 && outcome.stderr.contains("printed nothing") && cost(&outcome) == first,
        "{}",
        outcome.stderr
    );
}

fn measures(log: &str, word: &str) -> Vec<f64> {
    log.lines().filter_map(|line| line.split_once(word)?.1.split_once('%')?.0.parse().ok()).collect()
}

#[test]
fn the_guides_learn_from_one_resumable_set_of_labels() {
    let scratch = Scratch::new();
    let small = "--device cpu --set labels.stops=[200,300] --set labels.route_stops=[10,20] --set labels.states=12 \
                 --set labels.set=set.jsonl --set imitation.steps=60 --set checkpoint_every=30";
    let train = |name: &str, count: usize, output: &str| {
        let recipe = scratch.copy(&root().join(format!("models/{name}.toml")));
        scratch.run(&format!("train {recipe} {small} --set labels.count={count} --output {output}"))
    };
    let missed = measures(&train("segmenter", 4, "one").stderr, "missed ");
    assert!(missed[2] < missed[0] - 5.0, "{missed:?}");
    let log = train("selector", 6, "two").stderr;
    assert!(log.contains("already holds 4 of the 6") && measures(&log, "misranked ").len() == 3, "{log}");
    assert!(scratch.read("set.jsonl").starts_with(r#"{"format":"routeloom-labels","version":1,"#));

    scratch.succeed("generate --stops 100 --output a.vrp");
    scratch.succeed("solve a.vrp --search l2d --model one/segmenter.safetensors --model two/selector.safetensors --iterations 5000");
    let before = fs::read(scratch.path("one/last.safetensors")).unwrap();
    scratch.succeed("train one/recipe.toml --device cpu --output one --resume");
    assert_eq!(fs::read(scratch.path("one/last.safetensors")).unwrap(), before);

    scratch.write("set.jsonl", &scratch.read("set.jsonl").replacen(r#""group":["#, r#""group":[999,"#, 1));
    let damaged = train("segmenter", 4, "three");
    assert!(damaged.code == 2 && damaged.stderr.contains("line 2: the set is damaged"), "{}", damaged.stderr);
}
