//! Reading and writing files, with errors that name them.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use neural::weights::Weights;
use serde::Serialize;
use shared::formats::{self, MOST_FILE_BYTES};
use shared::refusal::Refusal;
use tempfile::NamedTempFile;

const INSTANCE_EXTENSIONS: [&str; 3] = ["vrp", "tsp", "atsp"];

pub struct Contents {
    name: String,
    pub bytes: Vec<u8>,
}

impl Contents {
    pub fn of(path: &Path) -> Result<Self> {
        let unreadable =
            |error| Refusal::new(format!("cannot read {}: {error}", path.display()), "Check the path");
        let file = File::open(path).map_err(unreadable)?;
        formats::check_size(file.metadata().map_err(unreadable)?.len())
            .with_context(|| path.display().to_string())?;
        // A pipe has no size to check, and one byte past the limit gets it refused by the reader.
        let mut bytes = Vec::new();
        file.take(MOST_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        Ok(Self { name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(), bytes })
    }

    pub fn as_file(&self) -> formats::File<'_> {
        formats::File { name: &self.name, bytes: &self.bytes }
    }
}

pub fn read_weights(path: &Path) -> Result<Weights> {
    Weights::from_bytes(&Contents::of(path)?.bytes).with_context(|| path.display().to_string())
}

/// The instance files in a folder: at least one, in the order of their names.
pub fn instance_paths(folder: &Path) -> Result<Vec<PathBuf>, Refusal> {
    let refuse = |cause: String| Refusal::new(cause, "Give a folder of instances");
    let list =
        || -> io::Result<Vec<PathBuf>> { fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect() };
    let mut paths = list().map_err(|error| refuse(format!("cannot read {}: {error}", folder.display())))?;
    paths.retain(|path| {
        path.extension().is_some_and(|extension| {
            INSTANCE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        })
    });
    if paths.is_empty() {
        return Err(refuse(format!("{} holds no .vrp, .tsp or .atsp file", folder.display())));
    }
    paths.sort();
    Ok(paths)
}

/// They need not exist yet.
pub fn are_one(a: &Path, b: &Path) -> bool {
    same_file::is_same_file(a, b)
        .unwrap_or_else(|_| std::path::absolute(a).ok() == std::path::absolute(b).ok())
}

/// Finds out before the work is done whether `write` could keep its result.
pub fn check_writable<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let fault = if inputs.into_iter().any(|input| are_one(input, path)) {
        Some("it is one of the input files".into())
    } else if let Some(existing) =
        path.metadata().ok().filter(|existing| !existing.is_file() || existing.permissions().readonly())
    {
        Some(if existing.is_file() { "it is read-only" } else { "it is not a plain file" }.into())
    } else {
        temporary_beside(&followed(path)).err().map(|error| error.kind().to_string())
    };
    fault.map_or(Ok(()), |fault: String| {
        Err(Refusal::new(format!("cannot write {}: {fault}", path.display()), "Choose another path").into())
    })
}

pub fn to_csv(rows: &[impl Serialize]) -> Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| table.serialize(row))?;
    Ok(table.into_inner()?)
}

/// A folder that cannot be made is named when the file cannot be written.
pub fn with_its_folder(path: &Path) -> &Path {
    drop(path.parent().map(fs::create_dir_all));
    path
}

/// Where a link leads, so that writing keeps the link.
fn followed(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made as any new file is, and not private as temporary ones are.
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
}

/// A reader sees the old file or the new one, never a part.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = || -> io::Result<()> {
        let path = followed(path);
        let mut file = temporary_beside(&path)?;
        if let Ok(existing) = path.metadata() {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
