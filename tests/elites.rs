//! `elites`: building, resuming and importing pools.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::program::{Outcome, Scratch};

const SMALL: &str = "elites --distribution x --distribution lattice --stops 8,20 --iterations-per-stop 20";
/// A 3 by 4 rectangle, whose best tour costs 14.
const RECTANGLE: &str =
    "TYPE : TSP\nDIMENSION : 4\nEDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 0\n3 3 4\n4 0 4\n";
const ROUND_TOUR: &str = "TOUR_SECTION\n1\n2\n3\n4\n-1\n";

fn small(pool: &str, count: usize) -> String {
    format!("{SMALL} --output {pool} --count {count}")
}

/// The text of a pool of six, built without a break.
fn whole_pool(scratch: &Scratch) -> String {
    scratch.succeed(&small("whole", 6));
    scratch.read("whole")
}

fn lines(pool: &str) -> Vec<Value> {
    pool.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn with_folder() -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("in")).unwrap();
    scratch
}

#[test]
fn a_pool_is_the_same_on_any_cores_and_in_any_steps() {
    let scratch = Scratch::new();
    let whole = whole_pool(&scratch);
    let [header, elites @ ..] = &lines(&whole)[..] else { panic!("the pool is empty") };
    assert_eq!(
        (&header["format"], &header["version"], elites.len()),
        (&json!("routeloom-elites"), &json!(1), 6)
    );
    assert!(elites.iter().all(|elite| (9..=21).contains(&elite["points"].as_array().unwrap().len())));

    for (count, cores) in [(2, "1"), (6, "5"), (3, "2")] {
        assert_eq!(
            Outcome::of(scratch.command(&small("steps", count)).env("RAYON_NUM_THREADS", cores)).code,
            0
        );
    }
    assert_eq!(scratch.read("steps"), whole);
}

#[test]
fn every_distribution_gives_tours() {
    let scratch = Scratch::new();
    for name in ["uniform", "clustered", "x", "gaussian", "mixture", "lattice"] {
        scratch.succeed(&format!(
            "elites --output {name} --problem tsp --distribution {name} --stops 12 --count 1"
        ));
        let elite = &lines(&scratch.read(name))[1];
        assert!(elite["name"].as_str().unwrap().starts_with(name) && elite["capacity"].is_null());
        assert_eq!(elite["routes"][0].as_array().unwrap().len(), 12);
    }
}

#[test]
fn a_pool_cut_anywhere_resumes() {
    let scratch = Scratch::new();
    let whole = whole_pool(&scratch);
    let header_end = whole.find('\n').unwrap();
    let in_number = header_end + whole[header_end..].find('.').unwrap() + 1;
    let second_end = whole.match_indices('\n').nth(2).unwrap().0;
    let edges = [header_end, header_end + 1, header_end + 2, in_number, second_end, whole.len() - 2];
    for cut in (0..whole.len()).step_by(97).chain(edges) {
        scratch.write("torn", &whole[..cut]);
        scratch.succeed(&small("torn", 6));
        assert_eq!(scratch.read("torn"), whole, "cut at {cut}");
    }
}

#[test]
fn a_killed_run_keeps_its_work() {
    let scratch = Scratch::new();
    let mut run = scratch.command(&small("killed", 1_000_000)).spawn().unwrap();
    let written = || fs::read_to_string(scratch.path("killed")).unwrap_or_default().matches('\n').count();
    let deadline = Instant::now() + Duration::from_secs(30);
    while written() < 3 && Instant::now() < deadline {
        sleep(Duration::from_millis(2));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    let count = written() + 2;
    assert!(scratch.succeed(&small("killed", count)).stderr.contains("already holds"));
    scratch.succeed(&small("unbroken", count));
    assert_eq!(scratch.read("killed"), scratch.read("unbroken"));
}

#[test]
fn a_second_process_waits_and_reuses_the_work() {
    let scratch = Scratch::new();
    let whole = whole_pool(&scratch);
    let mut held = File::create(scratch.path("busy")).unwrap();
    held.lock().unwrap();
    let mut run =
        scratch.command(&small("busy", 7)).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(notes.next().unwrap().starts_with("Waiting"));
    held.write_all(whole.as_bytes()).unwrap();
    held.unlock().unwrap();
    assert!(notes.next().unwrap().contains("already holds 6 of the 7"));
    assert!(run.wait().unwrap().success());
    assert_eq!(lines(&scratch.read("busy")).len(), 8);
}

#[test]
fn other_files_and_damaged_pools_are_refused_and_kept() {
    let scratch = Scratch::new();
    let whole = whole_pool(&scratch);
    let changed = |line: usize, key: &str, value: Value| {
        let mut lines = lines(&whole);
        lines[line - 1][key] = value;
        lines.iter().map(|line| format!("{line}\n")).collect::<String>()
    };
    for (text, cause) in [
        ("notes".into(), "line 1: the file is not a pool"),
        ("{\"a\":1}\n".into(), "line 1: the file is not a pool"),
        (changed(1, "version", json!(2)), "line 1: the pool is of version 2"),
        (changed(1, "origin", json!("elsewhere")), "line 1: the pool has another origin"),
        (changed(3, "cost", json!(1)), "line 3: the pool is damaged: the routes cost"),
        (changed(4, "routes", json!([[1]])), "line 4: the pool is damaged: node 3 is on no route"),
        (changed(5, "demands", json!([0])), "line 5: the pool is damaged: a CVRP needs"),
        (format!("{}\n", &whole[..whole.len() - 9]), "line 7: the pool is damaged"),
        (format!("{whole}notes"), "line 8: the pool is damaged"),
    ] {
        scratch.write("pool", &text);
        scratch.refuse(&small("pool", 9), cause);
        assert_eq!(scratch.read("pool"), text);
    }
    scratch.refuse(&format!("{} --seed 1", small("whole", 6)), "another origin");
    scratch.refuse(&small(".", 1), "not a plain file");
    scratch.refuse(&small("missing/pool", 1), "cannot write");
    scratch.refuse("elites --output new --stops 30,20", "the least and the most");
    scratch.refuse("elites --output new --import . --seed 1", "cannot be used with");
    scratch.refuse("elites --output new --rounding none", "--import");
}

#[test]
fn an_import_keeps_the_true_cost_of_the_best_plan() {
    let scratch = with_folder();
    scratch.write("in/a.v2.tsp", RECTANGLE);
    scratch.write("in/a.v2.sol", "Route #1: 2 1 3\nCost 1\n");
    scratch.write("in/a.v2.opt.tour", ROUND_TOUR);
    for _ in 0..2 {
        scratch.succeed("elites --output pool --import in --rounding none");
        let pool = lines(&scratch.read("pool"));
        assert_eq!((pool.len(), &pool[1]["cost"], &pool[1]["rounding"]), (2, &json!(14.0), &json!("none")));
    }
    fs::remove_file(scratch.path("in/a.v2.opt.tour")).unwrap();
    scratch.refuse("elites --output pool --import in --rounding none", "another origin");
}

#[test]
fn an_import_checks_everything_before_it_writes() {
    let scratch = with_folder();
    let refuse = |cause: &str| {
        scratch.refuse("elites --output pool --import in", cause);
        assert!(!scratch.path("pool").exists());
    };
    refuse("holds no .vrp");
    scratch.succeed("generate --stops 10 --output in/a.vrp");
    scratch.succeed("solve in/a.vrp --iterations 100 --output in/a.sol");
    scratch.succeed("generate --stops 10 --seed 1 --output in/b.vrp");
    refuse("b.vrp: it has no plan");
    scratch.write("in/b.sol", "Route #1: 1\n");
    refuse("b.sol: the plan fails its check: node 3 is on no route");
    scratch.write("in/b.sol", "Route #1: 99\n");
    refuse("b.sol: the plan fails its check: route 1 lists \"99\"");
    scratch.succeed("solve in/b.vrp --iterations 100 --output in/b.sol");

    let cvrp = scratch.read("in/b.vrp");
    let matrix = "TYPE : TSP\nDIMENSION : 3\nEDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT : UPPER_ROW\n\
                  EDGE_WEIGHT_SECTION\n1 2 3\n";
    for (text, cause) in [
        (RECTANGLE.into(), "c.vrp: it is a TSP, and a.vrp is a CVRP"),
        (matrix.into(), "has a matrix"),
        (RECTANGLE.replace("EUC_2D", "MAN_2D"), "has a metric other"),
        (format!("{RECTANGLE}FIXED_EDGES_SECTION\n1 2\n-1\n"), "has fixed edges"),
        (cvrp.replace("CAPACITY", "VEHICLES : 10\nCAPACITY"), "has a limit on the fleet"),
        (cvrp.replace("CAPACITY", "DISTANCE : 9000\nCAPACITY"), "has a limit on route length"),
    ] {
        scratch.write("in/c.vrp", &text);
        refuse(cause);
    }
    fs::remove_file(scratch.path("in/c.vrp")).unwrap();
    scratch.succeed("elites --output pool --import in");
    assert_eq!(lines(&scratch.read("pool"))[2]["cost"], scratch.checked_cost("in/b.vrp in/b.sol"));
}
