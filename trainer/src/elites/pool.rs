//! A pool of elites: a JSON Lines file that only ever grows, so that any run can resume it.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow};
use neural::pipeline::{Effort, Solver, Start};
use rayon::iter::{ParallelBridge, ParallelIterator};
use serde::{Deserialize, Serialize};
use shared::checker::CheckedPlan;
use shared::instance::{Geometry, Instance, Metric, Problem};
use shared::refusal::{Place, Refusal, quote};

use super::record::Record;
use crate::progress;

const FORMAT: &str = "routeloom-elites";
const VERSION: u64 = 1;
/// So that a huge file that is no pool is not read whole.
const MOST_HEADER_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Elite {
    pub instance: Arc<Instance>,
    pub plan: CheckedPlan,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
    /// A newer version may lack it, and must still be refused for its version.
    #[serde(default)]
    origin: String,
}

/// What a file holds before any torn line.
#[derive(Default)]
struct Stock {
    elites: Vec<Elite>,
    bytes: u64,
    lacks_line_break: bool,
}

/// Writes elites in the order of their numbers, whatever order they are made in.
struct Appender<'a> {
    file: &'a File,
    /// What must come before the next line. A run that makes no elite thus claims no pool.
    lead: Vec<u8>,
    elites: Vec<Elite>,
    waiting: BTreeMap<usize, (Vec<u8>, Elite)>,
}

/// Our search from a savings plan, on one core.
pub fn solve(instance: Arc<Instance>, iterations_per_stop: u64, seed: u64) -> Result<Elite> {
    let effort = Effort::Iterations(iterations_per_stop.saturating_mul(instance.stops().len() as u64));
    let mut solver = Solver::new(instance.clone(), Start::Savings, effort, seed);
    while !solver.is_done() {
        pollster::block_on(solver.step(0.0, |_| ()))?;
    }
    Ok(Elite { instance, plan: solver.best()? })
}

/// Refuses an instance that is more than points in the plane, demands and a capacity.
pub fn check_plain(instance: &Instance) -> Result<(), Refusal> {
    let limits = instance.limits();
    let feature = match instance.distances().geometry() {
        Geometry::Matrix { .. } => "a matrix of distances",
        Geometry::Coordinates(metric, coordinates)
            if *metric != Metric::Euclidean || coordinates.iter().any(|point| point[2] != 0.0) =>
        {
            "a metric other than the Euclidean plane"
        }
        _ if limits.route_length.is_some() => "a limit on route length",
        _ if limits.vehicles.is_some() && instance.problem() == Problem::Cvrp => "a limit on the fleet",
        _ if !instance.fixed_edges().edges().is_empty() => "fixed edges",
        _ => return Ok(()),
    };
    Err(Refusal::new(
        format!("{} has {feature}, which training does not support", quote(instance.name())),
        "Leave it out, and keep to points in the plane with demands and a capacity",
    ))
}

/// All of a pool's elites, and at least one.
pub fn read(path: &Path) -> Result<Vec<Elite>> {
    check_is_file(path)?;
    let file = File::open(path).map_err(|error| {
        Refusal::new(format!("cannot read {}: {error}", path.display()), "Check the path")
    })?;
    wait_for_lock(path, file.try_lock_shared(), || file.lock_shared())?;
    let elites = load(&file, path, None)?.elites;
    if elites.is_empty() {
        let cause = format!("{} holds no elites", path.display());
        return Err(Refusal::new(cause, "Fill it with `routeloom elites`").into());
    }
    Ok(elites)
}

/// The pool's first `count` elites. Those that it lacks are made, on all cores, and appended.
/// `origin` names all that decides what `make` gives for a number.
pub fn fill(
    path: &Path,
    origin: &str,
    count: usize,
    make: impl Fn(usize) -> Result<Elite> + Sync,
) -> Result<Vec<Elite>> {
    check_is_file(path)?;
    let unwritable = |error: &io::Error| {
        Refusal::new(format!("cannot write {}: {error}", path.display()), "Choose another path")
    };
    // A read-only pool serves if it is large enough.
    let (file, denial) = match File::options().read(true).write(true).create(true).truncate(false).open(path)
    {
        Ok(file) => (file, None),
        Err(error) => (File::open(path).map_err(|_| unwritable(&error))?, Some(unwritable(&error))),
    };
    wait_for_lock(path, file.try_lock(), || file.lock())?;
    let mut stock = load(&file, path, Some(origin))?;
    let missing = stock.elites.len()..count;
    if missing.is_empty() {
        stock.elites.truncate(count);
        return Ok(stock.elites);
    }
    if let Some(refusal) = denial {
        return Err(refusal.into());
    }
    if missing.start > 0 {
        eprintln!("{} already holds {} of the {count} elites.", path.display(), missing.start);
    }

    let interrupted = || format!("cannot write {}, which the same command will resume", path.display());
    let appender = Mutex::new(Appender::after(stock, &file, origin).with_context(interrupted)?);
    let bar = progress::bar("elites", missing.len() as u64);
    // Unlike a split range, the bridge hands the numbers out in order, so few elites wait unwritten.
    let outcome = missing.par_bridge().try_for_each(|number| -> Result<()> {
        let line = Record::line_of(&make(number)?)?;
        // Read back, so that this run sees to the last bit what a later one will.
        let elite = serde_json::from_slice::<Record>(&line)?
            .certify()
            .map_err(|fault| anyhow!("elite {number} does not read back: {fault}"))?;
        bar.inc(1);
        let mut appender = appender.lock().unwrap_or_else(PoisonError::into_inner);
        appender.add(number, line, elite).with_context(interrupted)
    });
    bar.finish_and_clear();
    outcome?;
    file.sync_all().with_context(interrupted)?;
    Ok(appender.into_inner().unwrap_or_else(PoisonError::into_inner).elites)
}

/// Opening a pipe would wait for ever.
fn check_is_file(path: &Path) -> Result<(), Refusal> {
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err(Refusal::new(format!("{} is not a plain file", path.display()), "Name the pool's file"));
    }
    Ok(())
}

/// The lock ends with the file's handle or with its process, so a killed run leaves none.
fn wait_for_lock(
    path: &Path,
    attempt: Result<(), TryLockError>,
    wait: impl FnOnce() -> io::Result<()>,
) -> Result<()> {
    let locked = match attempt {
        Ok(()) => Ok(()),
        Err(TryLockError::Error(error)) => Err(error),
        Err(TryLockError::WouldBlock) => {
            eprintln!("Waiting for another process to finish with {}.", path.display());
            wait()
        }
    };
    locked.with_context(|| format!("cannot lock {}", path.display()))
}

fn header_line(origin: &str) -> io::Result<Vec<u8>> {
    let mut line =
        serde_json::to_vec(&Header { format: FORMAT.into(), version: VERSION, origin: origin.into() })?;
    line.push(b'\n');
    Ok(line)
}

fn check_header(line: &[u8], origin: Option<&str>) -> Result<(), Refusal> {
    match serde_json::from_slice::<Header>(line).ok().filter(|header| header.format == FORMAT) {
        None => Err(Refusal::new("the file is not a pool of elites", "Choose another path")),
        Some(Header { version, .. }) if version != VERSION => Err(Refusal::new(
            format!("the pool is of version {version}, and this program reads version {VERSION}"),
            "Update Routeloom, or build a pool at another path",
        )),
        Some(header) => match origin {
            Some(origin) if origin != header.origin => Err(Refusal::new(
                format!("the pool has another origin: it is {:?}, not {origin:?}", header.origin),
                "Use the settings that made it, or choose another path",
            )),
            _ => Ok(()),
        },
    }
}

/// Checks every line, and changes nothing.
fn load(file: &File, path: &Path, origin: Option<&str>) -> Result<Stock> {
    let unreadable = || format!("cannot read {}", path.display());
    let placed =
        |refusal: Refusal, number| refusal.at(Place::Line(number)).within(&path.display().to_string());
    let (mut reader, mut line, mut stock) = (BufReader::new(file), Vec::new(), Stock::default());

    reader.by_ref().take(MOST_HEADER_BYTES).read_until(b'\n', &mut line).with_context(unreadable)?;
    if !line.ends_with(b"\n") && header_line(origin.unwrap_or_default())?.starts_with(&line) {
        return Ok(stock);
    }
    check_header(&line, origin).map_err(|refusal| placed(refusal, 1))?;
    loop {
        stock.bytes += line.len() as u64;
        stock.lacks_line_break = !line.ends_with(b"\n");
        line.clear();
        if reader.read_until(b'\n', &mut line).with_context(unreadable)? == 0 {
            return Ok(stock);
        }
        let elite = match serde_json::from_slice::<Record>(&line) {
            Ok(record) => record.certify(),
            // A write that was cut short leaves the start of a record, and no line break.
            Err(error) if error.is_eof() && line.starts_with(b"{") && !line.ends_with(b"\n") => {
                return Ok(stock);
            }
            // Its own line number counts from this line, and would mislead.
            Err(error) => Err(error.to_string().split(" at line ").next().unwrap_or_default().to_owned()),
        };
        let number = stock.elites.len() + 2;
        let damaged = |fault: String| {
            let remedy = "Delete this line and all after it, then run the command that made the pool again";
            placed(Refusal::new(format!("the pool is damaged: {fault}"), remedy), number)
        };
        stock.elites.push(elite.map_err(damaged)?);
    }
}

impl<'a> Appender<'a> {
    /// Drops whatever follows the stock.
    fn after(stock: Stock, mut file: &'a File, origin: &str) -> io::Result<Self> {
        file.set_len(stock.bytes)?;
        file.seek(SeekFrom::End(0))?;
        let lead = match stock {
            Stock { bytes: 0, .. } => header_line(origin)?,
            Stock { lacks_line_break: true, .. } => vec![b'\n'],
            _ => Vec::new(),
        };
        Ok(Self { file, lead, elites: stock.elites, waiting: BTreeMap::new() })
    }

    /// A line that fails to be written is lost, so no later one can follow its torn part.
    fn add(&mut self, number: usize, line: Vec<u8>, elite: Elite) -> io::Result<()> {
        self.waiting.insert(number, (line, elite));
        while let Some((line, elite)) = self.waiting.remove(&self.elites.len()) {
            self.file.write_all(&std::mem::take(&mut self.lead))?;
            self.file.write_all(&line)?;
            self.elites.push(elite);
        }
        Ok(())
    }
}
