//! The weights file.

use neural::device::cpu;
use neural::weights::{Backbone, Weights, WeightsError};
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
fn the_shipped_weights_come_from_the_committed_recipes() {
    for name in ["cvrp", "tsp"] {
        let weights =
            Weights::from_bytes(&std::fs::read(format!("../models/{name}.safetensors")).unwrap()).unwrap();
        assert_eq!(
            weights.header.provenance.recipe,
            std::fs::read_to_string(format!("../models/{name}.toml")).unwrap()
        );
    }
}

#[test]
fn a_loaded_network_saves_to_the_same_bytes() {
    let weights = Weights::from_bytes(SHIPPED).unwrap();
    let (network, Backbone::Local(architecture)) =
        (weights.policy(Problem::Cvrp, &cpu()).unwrap(), weights.header.architecture);
    assert_eq!(
        Weights::of_policy(&network, Problem::Cvrp, architecture, weights.header.provenance)
            .to_bytes()
            .unwrap(),
        SHIPPED
    );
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
    assert_eq!(load(&edited("local-1", "local-9")), Err(WeightsError::Features("local-9".into())));
    assert_eq!(
        load(include_bytes!("../../models/tsp.safetensors")),
        Err(WeightsError::Problem { found: Problem::Tsp, wanted: Problem::Cvrp })
    );
}
