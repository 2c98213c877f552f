//! Prints `src/formats/benchmarks.csv`, from a folder of instances that has a `best-known.csv`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs, io};

use shared::formats::{File, fingerprint_row};
use shared::instance::Rounding;

const CREDITS: &str = "\
# Best-known costs from CVRPLIB and TSPLIB, as of January 2026. The sets are by Christofides and Eilon (E);
# Christofides, Mingozzi and Toth (M, CMT); Uchoa, Pecin, Pessoa, Poggi, Vidal and Subramanian (X);
# Arnold, Gendreau and Sörensen (XXL); and Reinelt and the contributors to TSPLIB.";

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("give the folder of instances")?);
    println!("{CREDITS}");
    let mut table = csv::Writer::from_writer(io::stdout());
    for row in csv::Reader::from_path(folder.join("best-known.csv"))?.deserialize() {
        let (set, name, _nodes, _weight_type, best_known): (String, String, usize, String, f64) = row?;
        let path = match set.as_str() {
            "tsplib" => format!("tsplib/{name}.tsp"),
            "atsp" => format!("atsp/{name}.atsp"),
            _ => format!("cvrplib/{set}/{name}.vrp"),
        };
        let file = File { name: &name, bytes: &fs::read(folder.join(path))? };
        table.serialize(fingerprint_row(file, best_known, (set == "CMT").then_some(Rounding::None))?)?;
    }
    Ok(table.flush()?)
}
