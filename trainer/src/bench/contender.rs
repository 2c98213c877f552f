//! A solver under test, as a command.

use std::env;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

#[derive(Clone, Debug)]
pub struct Contender {
    pub name: String,
    /// Empty for a peer, whose name should carry it.
    pub version: &'static str,
    /// The program and its arguments, with placeholders.
    words: Vec<String>,
}

impl Contender {
    pub fn ours(options: &[String]) -> Result<Self> {
        let program = env::current_exe()?.to_string_lossy().into_owned();
        let fixed =
            [&program, "solve", "{instance}", "--time", "{time}", "--seed", "{seed}", "--output", "{output}"];
        let words = fixed.into_iter().map(String::from).chain(options.iter().cloned()).collect();
        Ok(Self { name: "routeloom".into(), version: env!("CARGO_PKG_VERSION"), words })
    }

    /// Words are split as a shell would, but no shell runs them: a file's name stays one argument.
    pub fn peer(text: &str) -> Result<Self, &'static str> {
        let (name, command) =
            text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write NAME=COMMAND")?;
        let words = shlex::split(command)
            .filter(|words| !words.is_empty())
            .ok_or("the command is empty, or a quote is open")?;
        Ok(Self { name: name.into(), version: "", words })
    }

    pub fn solve(&self, instance: &Path, limit: f64, seed: u64, output: &Path) -> Result<Duration> {
        let fill = |word: &String| {
            word.replace("{time}", &limit.to_string())
                .replace("{seed}", &seed.to_string())
                .replace("{output}", &output.to_string_lossy())
                .replace("{instance}", &instance.to_string_lossy())
        };
        let (program, started) = (&self.words[0], Instant::now());
        let finished = Command::new(program)
            .args(self.words[1..].iter().map(fill))
            .output()
            .with_context(|| format!("cannot run {program}"))?;
        let elapsed = started.elapsed();
        let complaint = String::from_utf8_lossy(&finished.stderr);
        ensure!(finished.status.success(), "{}: {}", finished.status, complaint.trim());
        Ok(elapsed)
    }
}
