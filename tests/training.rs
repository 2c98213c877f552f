//! `train`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::program::{Scratch, root};

/// The quick recipe, shortened, with `steps` in each phase.
fn with_recipe(steps: u32) -> Scratch {
    let quick = fs::read_to_string(root().join("models/quick.toml")).unwrap();
    let shorten = |line: &str| match line.split(' ').next() {
        Some("steps") => format!("steps = {steps}"),
        Some("checkpoint_every") => format!("checkpoint_every = {}", steps.div_ceil(4)),
        Some(key @ ("elites" | "validation_instances")) => format!("{key} = {}", steps.min(16)),
        Some("stops") if steps < 10 => "stops = [5, 5]".into(),
        _ => line.into(),
    };
    let scratch = Scratch::new();
    scratch.write("short.toml", &quick.lines().map(shorten).collect::<Vec<_>>().join("\n"));
    scratch
}

#[test]
fn a_short_run_lowers_the_cost_and_its_weights_solve() {
    let scratch = with_recipe(80);
    let log = scratch.succeed("train short.toml --device cpu").stderr;
    let gaps: Vec<f64> =
        log.lines().filter_map(|line| line.split_once("gap ")?.1.split_once('%')?.0.parse().ok()).collect();
    assert!(log.starts_with("device: cpu\n") && gaps[0] > 40.0 && gaps[gaps.len() - 1] < 20.0, "{log}");

    scratch.succeed("generate --stops 200 --output a.vrp");
    let [trained, shipped] = ["--model runs/short/policy.safetensors", "--start policy"]
        .map(|policy| scratch.solved_cost(&format!("a.vrp --search none --decode greedy {policy}")));
    assert!(trained != shipped && trained < 1.25 * shipped, "{trained} against {shipped}");
    scratch.refuse("train short.toml --device cpu", "already holds a run");
}

#[test]
fn a_killed_run_resumes_to_the_weights_of_an_unbroken_one() {
    let scratch = with_recipe(80);
    scratch.succeed("train short.toml --device cpu --output whole");
    let mut training = scratch
        .command("train short.toml --device cpu --output broken")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut log = BufReader::new(training.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().starts_with("step 20 ")));
    training.kill().unwrap();
    assert!(!training.wait().unwrap().success(), "the run ended before it was killed");
    scratch.succeed("train short.toml --device cpu --output broken --resume");
    let [whole, broken] =
        ["whole", "broken"].map(|run| fs::read(scratch.path(run).join("policy.safetensors")).unwrap());
    assert!(whole == broken);
}

#[test]
fn a_gpu_that_was_asked_for_is_used_or_is_an_error() {
    let scratch = with_recipe(1);
    assert!(scratch.succeed("train short.toml --device gpu").stderr.contains("device: gpu ("));

    if cfg!(target_os = "linux") {
        let mut command = scratch.command("train short.toml --device gpu --output other");
        let no_drivers = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"]
            .map(|name| (name, "none.json"));
        let output = command.envs(no_drivers).output().unwrap();
        assert!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains("--device gpu cannot be honoured"),
            "{output:?}"
        );
        assert!(!scratch.path("other").exists());
    }
}
