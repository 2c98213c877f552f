//! Names the build by its sources, so that a page and a worker can tell whether they belong together.

use std::hash::{DefaultHasher, Hasher};
use std::{env, fs, io};

use walkdir::WalkDir;

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for source in ["src", "../neural/src", "../shared/src", "../models", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={source}");
        for entry in WalkDir::new(source).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                hasher.write(&fs::read(entry.path())?);
            }
        }
    }
    println!("cargo::rustc-env=BUILD={:016x}", hasher.finish());

    // Function names are a third of the download. wasm-bindgen needs the section that is kept.
    if env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg-bins=--strip-all");
        println!("cargo::rustc-link-arg-bins=--keep-section=target_features");
    }
    Ok(())
}
