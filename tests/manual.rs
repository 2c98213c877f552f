//! The commands that the README and the manual show.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::program::{Scratch, root};
use crate::training::shortened;

/// `.ci/run` has steps of its own for these, but for the tables and the fuzzers, which take hours.
const NOT_THE_PROGRAM: [&str; 7] =
    ["scripts/", "cargo ", "pip install", "python3 scripts/tables/", "python3 -m http.server", "cp ", "cd "];
/// They make a command quick, or fill in what the reader would.
const REPLACEMENTS: [(&str, &str); 7] = [
    ("train quick", "train models/quick.toml"),
    ("target/release/routeloom", "routeloom"),
    ("--count 2000", "--count 2"),
    ("--time 1,3,10", "--time 0.1"),
    ("--time 1,10", "--time 0.1"),
    ("--time 30", "--time 1"),
    ("FILES", "FOLDER"),
];

fn commands(page: &str) -> Vec<String> {
    let blocks = page.split("```sh\n").skip(1).flat_map(|block| block.split("```").next().unwrap().lines());
    blocks
        .map(|line| line.split(" #").next().unwrap().trim().to_owned())
        .filter(|line| !line.is_empty())
        .collect()
}

/// What the manual takes for granted.
fn furnished() -> Scratch {
    let scratch = Scratch::new();
    scratch.succeed("models");
    for entry in fs::read_dir(scratch.path("models")).unwrap().map(|entry| entry.unwrap().path()) {
        if entry.extension().is_some_and(|extension| extension == "toml") {
            fs::write(&entry, shortened(&fs::read_to_string(&entry).unwrap(), 2, false)).unwrap();
        }
    }
    for folder in ["docs", "FOLDER", "solved", "my-instances"] {
        fs::create_dir(scratch.path(folder)).unwrap();
    }
    fs::copy(root().join("docs/template.csv"), scratch.path("docs/template.csv")).unwrap();
    for path in ["day", "FOLDER/a", "solved/a", "my-instances/a"] {
        scratch.succeed(&format!("generate --stops 30 --output {path}.vrp"));
    }
    scratch.succeed("solve solved/a.vrp --output solved/a.sol");
    let lkh = scratch.write("LKH", "#!/bin/sh\necho started; cp start.tour answer.tour\n");
    fs::set_permissions(lkh, fs::Permissions::from_mode(0o755)).unwrap();
    scratch
}

#[test]
fn every_documented_command_works() {
    let pages = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for path in pages.filter(|path| path.extension().unwrap() == "md").chain([root().join("README.md")]) {
        let page = fs::read_to_string(&path).unwrap();
        // Whoever installs the program has nothing else.
        let scratch = if path.ends_with("hosting.md") { Scratch::new() } else { furnished() };
        for command in commands(&page) {
            let command = REPLACEMENTS.iter().fold(command, |command, (from, to)| command.replace(from, to));
            match command.strip_prefix("routeloom ") {
                // `.ci/python` runs the peers' drivers.
                Some(arguments) => drop(scratch.succeed(arguments.split(" --peer").next().unwrap())),
                None => assert!(NOT_THE_PROGRAM.iter().any(|start| command.starts_with(start)), "{command}"),
            }
            count += 1;
        }
    }
    assert!(count > 25, "only {count} commands were found");
}

#[test]
fn the_built_in_models_never_replace_an_edited_one() {
    let scratch = Scratch::new();
    scratch.succeed("models mine");
    assert_eq!(
        scratch.read("mine/paper/pomo-tsp.toml"),
        fs::read_to_string(root().join("models/paper/pomo-tsp.toml")).unwrap()
    );
    scratch.succeed("models mine");
    scratch.write("mine/quick.toml", "edited");
    scratch.refuse("models mine", "quick.toml is not the built-in one");
    assert_eq!(scratch.read("mine/quick.toml"), "edited");
}
