//! A JSON Lines file that only ever grows, so that any run can resume it: a pool of elites, or a set of labels.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow};
use rayon::iter::{ParallelBridge, ParallelIterator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shared::refusal::{Place, Refusal};

use crate::progress;

/// So that a huge file of another kind is not read whole.
const MOST_HEADER_BYTES: u64 = 1 << 20;

/// What one line holds.
pub trait Entry: Sized + Send {
    type Record: Serialize + DeserializeOwned;
    const FORMAT: &str;
    const VERSION: u64;
    /// What messages call the file, and its entries.
    const COLLECTION: &str;
    const PLURAL: &str;

    fn record(&self) -> Result<Self::Record>;

    /// The entry, checked anew, or what is wrong with it.
    fn certify(record: Self::Record) -> Result<Self, String>;

    /// With its line break.
    fn line(&self) -> Result<Vec<u8>> {
        Ok([serde_json::to_vec(&self.record()?)?, vec![b'\n']].concat())
    }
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
struct Stock<E> {
    entries: Vec<E>,
    bytes: u64,
    lacks_line_break: bool,
}

/// Writes entries in the order of their numbers, whatever order they are made in.
struct Appender<'a, E> {
    file: &'a File,
    /// What must come before the next line. A run that makes no entry thus claims no file.
    lead: Vec<u8>,
    entries: Vec<E>,
    waiting: BTreeMap<usize, (Vec<u8>, E)>,
}

/// All of a file's entries, and at least one.
pub fn read<E: Entry>(path: &Path) -> Result<Vec<E>> {
    check_is_file::<E>(path)?;
    let file = File::open(path).map_err(|error| {
        Refusal::new(format!("cannot read {}: {error}", path.display()), "Check the path")
    })?;
    wait_for_lock(path, file.try_lock_shared(), || file.lock_shared())?;
    let entries = load(&file, path, None)?.entries;
    if entries.is_empty() {
        let cause = format!("{} holds no {}", path.display(), E::PLURAL);
        return Err(Refusal::new(cause, "Fill it with `routeloom elites`").into());
    }
    Ok(entries)
}

/// The file's first `count` entries. Those that it lacks are made, on all cores, and appended.
/// `origin` names all that decides what `make` gives for a number.
pub fn fill<E: Entry>(
    path: &Path,
    origin: &str,
    count: usize,
    make: impl Fn(usize) -> Result<E> + Sync,
) -> Result<Vec<E>> {
    check_is_file::<E>(path)?;
    let unwritable = |error: &io::Error| {
        Refusal::new(format!("cannot write {}: {error}", path.display()), "Choose another path")
    };
    // A read-only file serves if it is large enough.
    let (file, denial) = match File::options().read(true).write(true).create(true).truncate(false).open(path)
    {
        Ok(file) => (file, None),
        Err(error) => (File::open(path).map_err(|_| unwritable(&error))?, Some(unwritable(&error))),
    };
    wait_for_lock(path, file.try_lock(), || file.lock())?;
    let mut stock = load(&file, path, Some(origin))?;
    let missing = stock.entries.len()..count;
    if missing.is_empty() {
        stock.entries.truncate(count);
        return Ok(stock.entries);
    }
    if let Some(refusal) = denial {
        return Err(refusal.into());
    }
    if missing.start > 0 {
        eprintln!("{} already holds {} of the {count} {}.", path.display(), missing.start, E::PLURAL);
    }

    let interrupted = || format!("cannot write {}, which the same command will resume", path.display());
    let appender = Mutex::new(Appender::after(stock, &file, origin).with_context(interrupted)?);
    let bar = progress::bar(E::PLURAL, missing.len() as u64);
    // Unlike a split range, the bridge hands the numbers out in order, so few entries wait unwritten.
    let outcome = missing.par_bridge().try_for_each(|number| -> Result<()> {
        let line = make(number)?.line()?;
        // Read back, so that this run sees to the last bit what a later one will.
        let entry = E::certify(serde_json::from_slice(&line)?)
            .map_err(|fault| anyhow!("entry {number} does not read back: {fault}"))?;
        bar.inc(1);
        let mut appender = appender.lock().unwrap_or_else(PoisonError::into_inner);
        appender.add(number, line, entry).with_context(interrupted)
    });
    bar.finish_and_clear();
    outcome?;
    file.sync_all().with_context(interrupted)?;
    Ok(appender.into_inner().unwrap_or_else(PoisonError::into_inner).entries)
}

/// Opening a pipe would wait for ever.
fn check_is_file<E: Entry>(path: &Path) -> Result<(), Refusal> {
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err(Refusal::new(
            format!("{} is not a plain file", path.display()),
            format!("Name the {}'s file", E::COLLECTION),
        ));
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

fn header_line<E: Entry>(origin: &str) -> io::Result<Vec<u8>> {
    let mut line =
        serde_json::to_vec(&Header { format: E::FORMAT.into(), version: E::VERSION, origin: origin.into() })?;
    line.push(b'\n');
    Ok(line)
}

fn check_header<E: Entry>(line: &[u8], origin: Option<&str>) -> Result<(), Refusal> {
    let collection = E::COLLECTION;
    match serde_json::from_slice::<Header>(line).ok().filter(|header| header.format == E::FORMAT) {
        None => Err(Refusal::new(
            format!("the file is not a {collection} of {}", E::PLURAL),
            "Choose another path",
        )),
        Some(Header { version, .. }) if version != E::VERSION => Err(Refusal::new(
            format!(
                "the {collection} is of version {version}, and this program reads version {}",
                E::VERSION
            ),
            format!("Update Routeloom, or build a {collection} at another path"),
        )),
        Some(header) => match origin {
            Some(origin) if origin != header.origin => Err(Refusal::new(
                format!("the {collection} has another origin: it is {:?}, not {origin:?}", header.origin),
                "Use the settings that made it, or choose another path",
            )),
            _ => Ok(()),
        },
    }
}

/// Checks every line, and changes nothing.
fn load<E: Entry>(file: &File, path: &Path, origin: Option<&str>) -> Result<Stock<E>> {
    let unreadable = || format!("cannot read {}", path.display());
    let placed =
        |refusal: Refusal, number| refusal.at(Place::Line(number)).within(&path.display().to_string());
    let (mut reader, mut line) = (BufReader::new(file), Vec::new());
    let mut stock = Stock { entries: Vec::new(), bytes: 0, lacks_line_break: false };

    reader.by_ref().take(MOST_HEADER_BYTES).read_until(b'\n', &mut line).with_context(unreadable)?;
    if !line.ends_with(b"\n") && header_line::<E>(origin.unwrap_or_default())?.starts_with(&line) {
        return Ok(stock);
    }
    check_header::<E>(&line, origin).map_err(|refusal| placed(refusal, 1))?;
    loop {
        stock.bytes += line.len() as u64;
        stock.lacks_line_break = !line.ends_with(b"\n");
        line.clear();
        if reader.read_until(b'\n', &mut line).with_context(unreadable)? == 0 {
            return Ok(stock);
        }
        let entry = match serde_json::from_slice(&line) {
            Ok(record) => E::certify(record),
            // A write that was cut short leaves the start of a record, and no line break.
            Err(error) if error.is_eof() && line.starts_with(b"{") && !line.ends_with(b"\n") => {
                return Ok(stock);
            }
            // Its own line number counts from this line, and would mislead.
            Err(error) => Err(error.to_string().split(" at line ").next().unwrap_or_default().to_owned()),
        };
        let number = stock.entries.len() + 2;
        let damaged = |fault: String| {
            let collection = E::COLLECTION;
            let remedy = format!(
                "Delete this line and all after it, then run the command that made the {collection} again"
            );
            placed(Refusal::new(format!("the {collection} is damaged: {fault}"), remedy), number)
        };
        stock.entries.push(entry.map_err(damaged)?);
    }
}

impl<'a, E: Entry> Appender<'a, E> {
    /// Drops whatever follows the stock.
    fn after(stock: Stock<E>, mut file: &'a File, origin: &str) -> io::Result<Self> {
        file.set_len(stock.bytes)?;
        file.seek(SeekFrom::End(0))?;
        let lead = match stock {
            Stock { bytes: 0, .. } => header_line::<E>(origin)?,
            Stock { lacks_line_break: true, .. } => vec![b'\n'],
            _ => Vec::new(),
        };
        Ok(Self { file, lead, entries: stock.entries, waiting: BTreeMap::new() })
    }

    /// A line that fails to be written is lost, so no later one can follow its torn part.
    fn add(&mut self, number: usize, line: Vec<u8>, entry: E) -> io::Result<()> {
        self.waiting.insert(number, (line, entry));
        while let Some((line, entry)) = self.waiting.remove(&self.entries.len()) {
            self.file.write_all(&std::mem::take(&mut self.lead))?;
            self.file.write_all(&line)?;
            self.entries.push(entry);
        }
        Ok(())
    }
}
