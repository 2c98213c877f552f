//! `train`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::program::{Outcome, Scratch, root};

/// Hides every GPU on Linux.
const NO_DRIVERS: [(&str, &str); 3] = [
    ("VK_ICD_FILENAMES", "none.json"),
    ("VK_DRIVER_FILES", "none.json"),
    ("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json"),
];

/// The quick recipe, shortened, with `steps` in each phase.
fn with_recipe(steps: u32) -> Scratch {
    with_shortened("quick", steps)
}

fn with_shortened(name: &str, steps: u32) -> Scratch {
    let recipe = fs::read_to_string(root().join(format!("models/{name}.toml"))).unwrap();
    let scratch = Scratch::new();
    scratch.write("short.toml", &shortened(&recipe, steps, name == "quick"));
    scratch
}

pub fn shortened(recipe: &str, steps: u32, keeps_sizes: bool) -> String {
    let shorten = |line: &str| match line.split(' ').next() {
        Some("steps") => format!("steps = {steps}"),
        Some("checkpoint_every") => format!("checkpoint_every = {}", steps.div_ceil(4)),
        Some(key @ ("count" | "validation_instances" | "states")) if !line.contains('"') => {
            format!("{key} = {}", steps.min(16))
        }
        Some("p") => "p = 0.1".into(),
        Some("stops") if recipe.contains("[labels]") => "stops = [100, 100]".into(),
        Some("stops") if steps < 10 => "stops = [5, 5]".into(),
        Some("stops") if !keeps_sizes => "stops = [12, 12]".into(),
        _ => line.into(),
    };
    recipe.lines().map(shorten).collect::<Vec<_>>().join("\n")
}

fn gaps(log: &str) -> (f64, f64) {
    let gaps: Vec<f64> =
        log.lines().filter_map(|line| line.split_once("gap ")?.1.split_once('%')?.0.parse().ok()).collect();
    (gaps[0], gaps[gaps.len() - 1])
}

fn last_weights(scratch: &Scratch, run: &str) -> Vec<u8> {
    fs::read(scratch.path(run).join("last.safetensors")).unwrap()
}

#[test]
fn a_short_run_lowers_the_cost_and_leaves_a_whole_folder() {
    let scratch = with_recipe(80);
    let log = scratch.succeed("train short.toml --device cpu --set seed=7").stderr;
    let (first, last) = gaps(&log);
    assert!(log.starts_with("device: cpu\n") && first > 40.0 && last < 20.0, "{log}");
    assert!(log.contains(" instances a second, ") && log.contains(" left\n"), "{log}");
    assert!(scratch.read("runs/short/recipe.toml").contains("seed = 7"));
    assert_eq!(scratch.read("runs/short/metrics.csv").lines().count(), 1 + 9);
    assert!(scratch.read("runs/short/curves.svg").contains("Validation gap"));

    scratch.succeed("generate --stops 200 --output a.vrp");
    let [trained, shipped] = ["--model runs/short/policy.safetensors", "--start policy"]
        .map(|policy| scratch.solved_cost(&format!("a.vrp --search none --decode greedy {policy}")));
    assert!(trained != shipped && trained < 1.25 * shipped, "{trained} against {shipped}");
    scratch.refuse("train short.toml --device cpu", "already holds a run");
    scratch.refuse("train short.toml --device cpu --resume", "another recipe");
    scratch.refuse("train short.toml --device cpu --output .", "is not empty");
    scratch.refuse("train short.toml --device cpu --output new --resume", "no run to resume");
}

#[test]
fn every_pomo_backbone_learns_both_problems() {
    for backbone in ["pomo", "sym-pomo", "omni-pomo", "elg-pomo"] {
        for problem in ["cvrp", "tsp"] {
            let scratch = with_shortened(&format!("{backbone}-{problem}"), 100);
            let log = scratch.succeed("train short.toml --device cpu").stderr;
            let (first, last) = gaps(&log);
            assert!(last < 0.8 * first, "{backbone} on the {problem}: {log}");
        }
    }
}

#[test]
fn a_killed_run_resumes_to_the_weights_of_an_unbroken_one_on_any_number_of_cores() {
    for name in ["quick", "omni-pomo-cvrp"] {
        let scratch = with_shortened(name, 80);
        scratch.succeed("train short.toml --device cpu --output whole");
        let mut command = scratch.command("train short.toml --device cpu --output broken");
        let mut training = command.env("RAYON_NUM_THREADS", "1").stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(training.stderr.take().unwrap()).lines();
        assert!(log.any(|line| line.unwrap().starts_with("step 20 ")));
        scratch.refuse("train short.toml --device cpu --output broken --resume", "still going");
        training.kill().unwrap();
        assert!(!training.wait().unwrap().success(), "the run ended before it was killed");
        let mut resuming = scratch.command("train short.toml --device cpu --output broken --resume");
        assert_eq!(Outcome::of(resuming.envs(NO_DRIVERS)).code, 0);
        assert!(last_weights(&scratch, "whole") == last_weights(&scratch, "broken"), "{name}");
        let [whole, broken] =
            ["whole", "broken"].map(|run| scratch.read(&format!("{run}/metrics.csv")).lines().count());
        assert_eq!(whole, broken);
    }
}

#[test]
fn a_folder_that_has_lost_a_file_is_refused_and_keeps_its_best_weights() {
    let scratch = with_recipe(4);
    scratch.succeed("train short.toml --device cpu");
    let best = fs::read(scratch.path("runs/short/policy.safetensors")).unwrap();
    let header = scratch.read("runs/short/metrics.csv").lines().next().unwrap().to_owned();
    scratch.write("runs/short/metrics.csv", &header);
    scratch.refuse("train short.toml --device cpu --resume", "has no row for step 8");
    fs::remove_file(scratch.path("runs/short/last.safetensors")).unwrap();
    scratch.refuse("train short.toml --device cpu --resume", "last.safetensors");
    assert!(fs::read(scratch.path("runs/short/policy.safetensors")).unwrap() == best);
}

#[test]
fn a_loss_that_is_not_finite_stops_the_run_and_keeps_its_checkpoint() {
    for name in ["quick", "pomo-cvrp", "pomo-tsp"] {
        let scratch = with_shortened(name, 40);
        let outcome = scratch.run("train short.toml --device cpu --set reinforcement.learning_rate=1e30");
        assert!(
            outcome.code == 1 && outcome.stderr.contains("not finite") && outcome.stderr.contains("is kept"),
            "{}",
            outcome.stderr
        );
        scratch.succeed(&format!(
            "generate --problem {} --output a.txt",
            if name.ends_with("tsp") { "tsp" } else { "cvrp" }
        ));
        scratch.solve("a.txt --search none --decode greedy --model runs/short/last.safetensors");
    }
}

/// A limit on the size of files stands in for a full disk. It passes the first checkpoint, in which Adam has no state.
#[cfg(unix)]
#[test]
fn a_full_disk_stops_the_run_and_it_resumes_once_there_is_room() {
    let scratch = with_recipe(20);
    let program = crate::program::target().join("release/routeloom");
    let script = format!(
        "trap '' XFSZ; ulimit -f 40; exec '{}' train short.toml --device cpu --output full",
        program.display()
    );
    let outcome = Outcome::of(Command::new("bash").args(["-c", &script]).current_dir(scratch.path("")));
    assert!(
        outcome.code == 1 && outcome.stderr.contains("step 0 is kept: cannot write"),
        "{}",
        outcome.stderr
    );
    scratch.succeed("train short.toml --device cpu --output full --resume");
    scratch.succeed("train short.toml --device cpu --output whole");
    assert!(last_weights(&scratch, "whole") == last_weights(&scratch, "full"));
}

#[test]
fn shipped_weights_are_fine_tuned_on_a_folder_with_an_imported_pool() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("days")).unwrap();
    for day in 0..5 {
        scratch.succeed(&format!("generate --stops {} --seed {day} --output days/{day}.vrp", 30 + 20 * day));
        scratch.succeed(&format!("solve days/{day}.vrp --iterations 2000 --output days/{day}.sol"));
    }
    scratch.succeed("elites --import days --output pool.jsonl");
    scratch.copy(&root().join("models/cvrp.safetensors"));
    scratch.copy(&root().join("models/fine-tune.toml"));
    let train = "train fine-tune.toml --device cpu --set start=cvrp.safetensors --set reinforcement.steps=10 --set elites.count=4";
    let log = scratch.succeed(&format!("{train} --set validation_instances=4")).stderr;
    assert!(gaps(&log).0 < 12.0, "{log}");
    scratch.refuse(&format!("{train} --set network.width=8 --output other"), "is not the recipe's");
    scratch.refuse(&format!("{train} --set problem=tsp --output other"), "0.vrp is a CVRP");

    let quick = fs::read_to_string(root().join("models/quick.toml")).unwrap();
    scratch.write("pooled.toml", &quick.replace("count = 200", "pool = \"pool.jsonl\""));
    let train =
        "train pooled.toml --device cpu --set imitation.steps=2 --set reinforcement.steps=2 --set epr.p=1";
    scratch.refuse(&format!("{train} --set problem=tsp"), "is a pool for the CVRP");
    scratch.refuse(&format!("{train} --set reinforcement.stops=[5,9]"), "no elite of 5 to 9 stops");
    scratch.succeed(train);
}

#[test]
fn two_devices_share_a_step_and_come_to_the_loss_of_one() {
    let scratch = with_shortened("pomo-tsp", 2);
    let losses = [("cpu", "one"), ("cpu,gpu", "two")].map(|(devices, run)| {
        let log = scratch.succeed(&format!("train short.toml --device {devices} --output {run}")).stderr;
        assert_eq!(log.contains("device: cpu and gpu ("), run == "two", "{log}");
        let metrics = scratch.read(&format!("{run}/metrics.csv"));
        metrics.lines().last().unwrap().split(',').nth(3).unwrap().parse::<f64>().unwrap()
    });
    assert!(losses[0] != 0.0 && (losses[0] - losses[1]).abs() < 1e-2 * losses[0].abs(), "{losses:?}");
    scratch.refuse("train short.toml --device cpu,cpu", "twice");
}

#[test]
fn a_gpu_that_was_asked_for_is_used_or_is_an_error() {
    let scratch = with_recipe(1);
    assert!(scratch.succeed("train short.toml --device gpu").stderr.contains("device: gpu ("));

    if cfg!(target_os = "linux") {
        let mut command = scratch.command("train short.toml --device gpu --output other");
        let output = command.envs(NO_DRIVERS).output().unwrap();
        assert!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains("--device gpu cannot be honoured"),
            "{output:?}"
        );
        assert!(!scratch.path("other").exists());
    }
}
