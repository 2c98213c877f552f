//! The weights file.

use neural::device::cpu;
use neural::weights::{Role, Weights, WeightsError};
use shared::instance::Problem;

const SHIPPED: &[u8] = include_bytes!("../../models/cvrp.safetensors");

fn load(bytes: &[u8]) -> Result<(), WeightsError> {
    Weights::from_bytes(bytes)?.policy(Problem::Cvrp, &cpu()).map(drop)
}

fn edited(from: &str, to: &str) -> Vec<u8> {
    let at = SHIPPED.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
    [&SHIPPED[..at], to.as_bytes(), &SHIPPED[at + from.len()..]].concat()
}

#[test]
fn a_loaded_network_saves_to_the_same_bytes() {
    for name in
        ["cvrp", "pomo-cvrp", "sym-pomo-cvrp", "omni-pomo-cvrp", "elg-pomo-cvrp", "segmenter", "selector"]
    {
        let bytes = std::fs::read(format!("../models/{name}.safetensors")).unwrap();
        let weights = Weights::from_bytes(&bytes).unwrap();
        let (network, header) = (weights.as_role(weights.header.role, &cpu(), Some).unwrap(), weights.header);
        let saved = Weights::of(&network, Problem::Cvrp, header.architecture, header.provenance);
        assert!(saved.to_bytes().unwrap() == bytes, "{name}");
    }
}

#[test]
fn damage_anywhere_is_noticed() {
    let mut flipped = SHIPPED.to_vec();
    *flipped.last_mut().unwrap() ^= 1;
    let cut = [0, 7, 100, SHIPPED.len() - 1].map(|length| SHIPPED[..length].to_vec());
    let mismatched = [
        edited(r#"\"width\":6"#, r#"\"width\":9"#),
        edited(r#"\"layers\":2"#, r#"\"layers\":1"#),
        edited("routeloom", "something"),
    ];
    for bytes in cut.into_iter().chain(mismatched).chain([flipped]) {
        assert!(matches!(load(&bytes), Err(WeightsError::Damaged(_))));
    }
}

#[test]
fn weights_for_something_else_say_what_they_are_for() {
    assert_eq!(load(&edited(r#"\"version\":1"#, r#"\"version\":2"#)), Err(WeightsError::Newer(2)));
    assert_eq!(
        load(&edited("local-1", "local-9")),
        Err(WeightsError::Features { found: "local-9".into(), wanted: "local-1" })
    );
    assert_eq!(
        load(include_bytes!("../../models/tsp.safetensors")),
        Err(WeightsError::Role {
            found: Role::Policy { problem: Problem::Tsp },
            wanted: Role::Policy { problem: Problem::Cvrp }
        })
    );
}
