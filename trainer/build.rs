//! The models are compiled into the program, by a macro that cannot tell cargo so itself.

fn main() {
    println!("cargo::rerun-if-changed=../models");
}
