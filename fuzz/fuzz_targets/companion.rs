//! Any bytes, given beside an instance as its road matrix or its starting plan, are refused or solved.

#![no_main]

use std::sync::Arc;

use shared::checker::certify;
use shared::formats::{File, InstanceOptions, read_instance, read_start};
use shared::random::seeded;
use shared::search;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let companion = File { name: "fuzz", bytes };
    let stops = File { name: "stops", bytes: include_bytes!("../../docs/template.csv") };
    let routes = InstanceOptions { capacity: Some(30.into()), ..InstanceOptions::default() };
    let tour = InstanceOptions { ignored_columns: vec!["Demand".into()], ..InstanceOptions::default() };
    for options in [routes, tour] {
        let loaded =
            read_instance(stops, Some(companion), &options).or_else(|_| read_instance(stops, None, &options));
        let instance = Arc::new(loaded.expect("the template is valid").instance);
        let start = read_start(companion, &instance, &mut Vec::new()).unwrap_or_default();
        let repaired =
            search::begin(instance.clone(), &start, seeded(0, 0)).best().expect("the fleet is free");
        certify(&instance, repaired).expect("a repaired plan is feasible");
    }
});
