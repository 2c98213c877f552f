//! Running the real program in a scratch folder.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

pub struct Scratch(TempDir);

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().expect("scripts/test builds the program");
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), stdout, stderr }
    }
}

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Copies a file in under its own name, which it returns.
    pub fn copy(&self, from: &Path) -> String {
        let name = from.file_name().unwrap().to_str().unwrap();
        fs::write(self.path(name), fs::read(from).unwrap()).unwrap();
        name.into()
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(target().join("release/routeloom"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    pub fn succeed(&self, arguments: &str) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.code, 0, "{arguments}: {}{}", outcome.stdout, outcome.stderr);
        outcome
    }

    /// Expects exit code 2 and a message that holds `cause`.
    pub fn refuse(&self, arguments: &str, cause: &str) {
        let outcome = self.run(arguments);
        assert!(
            outcome.code == 2 && outcome.stdout.is_empty() && outcome.stderr.contains(cause),
            "{arguments}: {} {}",
            outcome.code,
            outcome.stderr
        );
    }

    pub fn solve(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("solve {arguments} --json")).stdout).unwrap()
    }

    pub fn solved_cost(&self, arguments: &str) -> f64 {
        self.solve(arguments)["cost"].as_f64().unwrap()
    }

    /// The cost of a plan that must pass `check`.
    pub fn checked_cost(&self, arguments: &str) -> f64 {
        let verdict = self.succeed(&format!("check {arguments}")).stdout;
        verdict.strip_prefix("feasible: cost ").unwrap().split_whitespace().next().unwrap().parse().unwrap()
    }
}
