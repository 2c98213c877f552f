//! `bench`, with `cp` for a peer.
#![cfg(unix)]

use crate::conformance::folder;
use crate::program::{Outcome, Scratch};

/// A 3 by 4 rectangle, and tours of it: `round` costs 14, `crossed` 18, and `short` lacks two stops.
fn with_tours() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("square.csv", "x,y\n0,0\n3,0\n3,4\n0,4\n");
    scratch.write("round.sol", "Route #1: 1 2 3\nCost 1\n");
    scratch.write("crossed.sol", "Route #1: 2 1 3\nCost 1\n");
    scratch.write("short.sol", "Route #1: 1\nCost 1\n");
    scratch
}

/// Each peer is a name, and the stem of the .sol file that it hands in.
fn bench(scratch: &Scratch, arguments: &str, peers: &[(&str, &str)]) -> Outcome {
    let peers = peers.iter().map(|(name, plan)| format!("--peer={name}=cp {plan}.sol {{output}}"));
    Outcome::of(scratch.command(&format!("bench {arguments}")).args(peers))
}

/// A column of the CSV or of the summary, without its header.
fn column<'a>(rows: impl Iterator<Item = &'a str>, index: usize) -> Vec<&'a str> {
    let cell = |row: &'a str| {
        if row.contains(',') { row.split(',').nth(index) } else { row.split_whitespace().nth(index) }
    };
    rows.skip(1).map(|row| cell(row).unwrap()).collect()
}

/// The heights of each solver's dots, from the top of the picture.
fn dot_heights(svg: &str) -> Vec<Vec<f64>> {
    let paths = svg.split("poloto_imgs poloto_scatter").skip(1).map(|rest| rest.split("/>").next().unwrap());
    let height = |dot: &str| dot.split(' ').nth(1).unwrap().parse().unwrap();
    paths.map(|path| path.split("M ").skip(1).map(height).collect()).collect()
}

#[test]
fn bench_believes_only_its_own_check() {
    let scratch = with_tours();
    let peers = [("crossed", "crossed"), ("short", "short")];
    let outcome = bench(&scratch, "square.csv --time 0.05 --seeds 2 --output runs.csv", &peers);
    assert_eq!(column(scratch.read("runs.csv").lines(), 4), ["14.0", "18.0", "", "14.0", "18.0", ""]);
    assert_eq!(outcome.code, 1);
}

#[test]
fn without_a_best_known_cost_the_summary_compares_each_instances_runs_and_says_so() {
    let scratch = with_tours();
    // Here `crossed` is the better tour, by the same ratio.
    scratch.write("twisted.csv", "x,y\n0,0\n30,40\n30,0\n0,40\n");
    let peers = [("round", "round"), ("crossed", "crossed")];
    let outcome = bench(&scratch, "square.csv twisted.csv --only-peers --output runs.csv", &peers);
    assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    let table = || outcome.stdout.lines().take(3);
    assert_eq!(column(table(), 0), ["round", "crossed"]);
    assert_eq!([column(table(), 4), column(table(), 5)], [["14.286"; 2], ["28.571"; 2]]);
    assert!(outcome.stdout.contains("the gap is to its best run"));
    assert_eq!(column(scratch.read("runs.csv").lines(), 5), [""; 4]);
}

#[test]
fn a_best_known_cost_comes_before_the_best_run() {
    let Some(instances) = folder("ROUTELOOM_INSTANCES") else { return };
    let scratch = Scratch::new();
    let name = scratch.copy(&instances.join("tsplib/eil51.tsp"));
    let cost = scratch.solved_cost(&format!("{name} --start savings --search none --output first.sol"));
    let outcome = bench(&scratch, &format!("{name} --only-peers"), &[("first", "first")]);
    assert!(cost > 426.0);
    assert_eq!(column(outcome.stdout.lines(), 4), [format!("{:.3}", 100.0 * (cost / 426.0 - 1.0))]);
}

#[test]
fn the_plot_has_a_dot_for_each_solver_and_limit_without_failures_and_escapes_names() {
    let scratch = with_tours();
    let peers = [("round", "round"), ("<script>&", "crossed"), ("short", "short")];
    let outcome = bench(&scratch, "square.csv --only-peers --time 1,10 --plot gaps.svg", &peers);
    assert_eq!(outcome.code, 1);
    let svg = scratch.read("gaps.svg");
    assert!(svg.contains(">&lt;script&gt;&amp;<") && svg.contains("to the best run here"), "{svg}");
    let [round, crossed, short] = dot_heights(&svg).try_into().unwrap();
    assert_eq!([round.len(), crossed.len(), short.len()], [2, 2, 0]);
    assert!(crossed[0] < round[0]);
}

#[test]
fn bad_options_are_refused_before_any_run() {
    let scratch = with_tours();
    let refusals = [
        ("--only-peers", "--peer <NAME=COMMAND>"),
        ("--only-peers --peer a=true -- --threads 2", "cannot be used with"),
        ("--peer routeloom=true", "two solvers are called \"routeloom\""),
        ("--peer =true", "write NAME=COMMAND"),
        ("--plot gaps.png", "end its name with .svg"),
        ("--plot nowhere/gaps.svg", "cannot write nowhere/gaps.svg"),
        ("--plot gaps.svg --output ./gaps.svg", "name the same file"),
    ];
    for (arguments, cause) in refusals {
        scratch.refuse(&format!("bench square.csv --time 100000 {arguments}"), cause);
    }
}
