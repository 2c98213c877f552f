//! LKH-3 as a backbone: a program that the user supplies, run once for each step.

mod files;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{io, thread};

use rand::RngExt;
use shared::delegation::{Backbone, BackboneError, Step};
use shared::formats::{self, read_plan};
use shared::instance::{Instance, Problem};
use shared::plan::Plan;
use shared::random::Random;
use shared::refusal::{Refusal, quote};
use shared::segments::Cutting;
use tempfile::TempDir;

const PARAMETERS: &str = "step.par";
const LOG: &str = "log.txt";
const POLLING: Duration = Duration::from_micros(500);
/// LKH prints its parameters at once, and then a line for each trial.
const PATIENCE_FOR_A_FIRST_WORD: Duration = Duration::from_secs(2);
const PATIENCE: (Duration, Duration) = (Duration::from_secs(5), Duration::from_millis(10));
/// The trials when the user sets no budget.
pub const DEFAULT_TRIALS: u64 = 1000;

pub struct Lkh {
    program: PathBuf,
}

struct Process {
    child: Child,
    folder: TempDir,
    instance: Arc<Instance>,
    /// The log's length, and when it last grew.
    heard: (u64, Instant),
    has_ended: bool,
}

impl Lkh {
    pub fn at(path: &Path) -> Result<Self, Refusal> {
        let program = which::which(path).ok().and_then(|found| std::path::absolute(found).ok());
        let cause = format!("there is no program at {}", path.display());
        program
            .map(|program| Self { program })
            .ok_or(Refusal::new(cause, "Build LKH-3, and give its path with --lkh"))
    }

    pub fn check(instance: &Instance) -> Result<(), Refusal> {
        let load: i64 = instance.stops().map(|stop| instance.demand(stop)).sum();
        let cause = match instance.limits() {
            limits if limits.route_length.is_some() => {
                "LKH counts no length for a fixed edge, so it is not given a limit on route length"
            }
            limits if load.max(limits.capacity) > i32::MAX.into() => "the loads have too many digits for LKH",
            _ if load == 0 && instance.problem() == Problem::Cvrp => {
                "LKH cannot size a fleet for stops without any demand"
            }
            _ => return Ok(()),
        };
        Err(Refusal::new(cause, "Choose another --search"))
    }

    fn spawn(
        &self,
        instance: &Instance,
        start: &Plan,
        trials: u64,
        seed: u32,
    ) -> io::Result<(Child, TempDir)> {
        let folder = TempDir::with_prefix("routeloom-lkh-")?;
        fs::write(folder.path().join(files::PROBLEM), files::problem(instance))?;
        fs::write(folder.path().join(files::START), files::start(instance, start))?;
        fs::write(folder.path().join(PARAMETERS), files::parameters(instance, start, trials, seed))?;
        let log = File::create(folder.path().join(LOG))?;
        let mut command = Command::new(&self.program);
        command
            .arg(PARAMETERS)
            .current_dir(&folder)
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log);
        // Ctrl-C is for us to answer, and must not look like LKH's crash.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok((command.spawn()?, folder))
    }
}

fn failure(what: impl std::fmt::Display) -> BackboneError {
    BackboneError(format!("LKH {what}. Check that --lkh names a working LKH-3"))
}

impl Backbone for Lkh {
    fn takes_whole_plans(&self) -> bool {
        true
    }

    fn cutting(&self) -> Cutting {
        // LKH's kicks are at random places, and only within a window do they fall near each other.
        Cutting { share: 0.5, noise: 0.3, window: Some(600) }
    }

    /// Each run opens with a descent from every node. That gains much at first, and later little.
    fn step_length(&self, instance: &Instance, experience: f64) -> u64 {
        if files::is_reduced(instance) {
            12
        } else {
            3 + (0.2 * experience * instance.node_count() as f64) as u64
        }
    }

    fn begin(
        &self,
        instance: Arc<Instance>,
        start: &Plan,
        trials: u64,
        mut random: Random,
    ) -> Result<Box<dyn Step>, BackboneError> {
        // A seed of 0 would mean the clock.
        let spawned = self.spawn(&instance, start, trials, random.random_range(1..1 << 30));
        let (child, folder) =
            spawned.map_err(|error| failure(format_args!("could not be started: {error}")))?;
        Ok(Box::new(Process { child, folder, instance, heard: (0, Instant::now()), has_ended: false }))
    }
}

impl Process {
    fn last_words(&self) -> String {
        let log = fs::read(self.folder.path().join(LOG)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let last = log.lines().rfind(|line| !line.trim().is_empty());
        last.map(|line| format!(", after printing {}", quote(line))).unwrap_or_default()
    }

    fn stop(&mut self) {
        // These fail only if it has ended already. The group includes whatever a wrapper script has started.
        #[cfg(unix)]
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = nix::sys::signal::killpg(
                nix::unistd::Pid::from_raw(self.child.id() as i32),
                nix::sys::signal::SIGKILL,
            );
        }
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

impl Step for Process {
    fn advance(&mut self) -> Result<bool, BackboneError> {
        match self.child.try_wait().map_err(|error| failure(format_args!("was lost: {error}")))? {
            Some(status) if status.success() => self.has_ended = true,
            Some(status) => return Err(failure(format_args!("ended with {status}{}", self.last_words()))),
            None => {
                let printed = fs::metadata(self.folder.path().join(LOG)).map_or(0, |log| log.len());
                if printed > self.heard.0 {
                    self.heard = (printed, Instant::now());
                }
                let patience = match printed {
                    0 => PATIENCE_FOR_A_FIRST_WORD,
                    _ => PATIENCE.0 + PATIENCE.1 * self.instance.node_count() as u32,
                };
                if self.heard.1.elapsed() > patience {
                    return Err(failure(format_args!(
                        "hangs: it has printed nothing for {} s",
                        patience.as_secs()
                    )));
                }
                thread::sleep(POLLING);
            }
        }
        Ok(self.has_ended)
    }

    fn end(&mut self) -> Result<Option<Plan>, BackboneError> {
        self.stop();
        let bytes = fs::read(self.folder.path().join(files::ANSWER)).unwrap_or_default();
        match (bytes.trim_ascii_end().ends_with(b"EOF"), self.has_ended) {
            (false, false) if self.heard.0 == 0 && self.heard.1.elapsed() > PATIENCE_FOR_A_FIRST_WORD / 4 => {
                Err(failure("printed nothing before the time was over"))
            }
            // It was stopped before its first answer, or while it wrote one.
            (false, false) => Ok(None),
            (false, true) => Err(failure(format_args!("wrote no tour{}", self.last_words()))),
            (true, _) => read_plan(formats::File { name: files::ANSWER, bytes: &bytes }, &self.instance)
                .map(|read| Some(read.plan))
                .map_err(|refusal| failure(format_args!("wrote no tour: {}", refusal.cause))),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}
