//! The weights and recipes inside the program, and `routeloom models`, which writes them out.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use include_dir::{Dir, File, include_dir};
use shared::refusal::Refusal;

use crate::files;

static SHIPPED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../models");

/// `name` is a path within `models/`, without its extension.
pub fn find(name: impl AsRef<Path>, extension: &str) -> Option<&'static [u8]> {
    SHIPPED.get_file(name.as_ref().with_added_extension(extension)).map(File::contents)
}

/// Write the built-in recipes and weights into a folder, to edit or to train from
#[derive(clap::Args)]
pub struct Models {
    #[arg(default_value = "models")]
    folder: PathBuf,
}

impl Models {
    pub fn run(self) -> Result<()> {
        let all = || {
            SHIPPED
                .files()
                .chain(SHIPPED.dirs().flat_map(Dir::files))
                .map(|file| (self.folder.join(file.path()), file.contents()))
        };
        if let Some((path, _)) =
            all().find(|(path, contents)| fs::read(path).is_ok_and(|existing| existing != *contents))
        {
            let cause = format!("{} is not the built-in one, and would be lost", path.display());
            return Err(Refusal::new(cause, "Name another folder").into());
        }
        for (path, contents) in all() {
            files::write(files::with_its_folder(&path), contents)?;
        }
        eprintln!("{}: {} files", self.folder.display(), all().count());
        Ok(())
    }
}
