//! Any bytes are refused, or give an instance that can be solved, exported and read back.

#![no_main]

use std::sync::Arc;

use shared::checker::certify;
use shared::formats::{ExportFormat, File, InstanceOptions, Role, Summary, export, read_instance, read_plan};
use shared::random::seeded;
use shared::savings::savings;
use shared::search::{self, Progress};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = File { name: "fuzz", bytes };
    Role::of(file);
    let with_capacity = InstanceOptions { capacity: Some(30.into()), ..InstanceOptions::default() };
    let Ok(loaded) = read_instance(file, None, &InstanceOptions::default())
        .or_else(|_| read_instance(file, None, &with_capacity))
    else {
        return;
    };

    let instance = Arc::new(loaded.instance);
    let mut search = search::begin(instance.clone(), &savings(&instance), seeded(0, 0));
    search.run(8, Progress { spent: 0.0, planned_iterations: 1e4 });
    let Some(plan) = search.best() else { return assert!(instance.limits().vehicles.is_some()) };
    let plan = certify(&instance, plan).expect("the search's plan is feasible");
    for format in ExportFormat::ALL {
        if let Ok(text) = export(
            format,
            Summary { instance: &instance, plan: &plan, benchmark: None, notes: &loaded.notes, seconds: 0.0 },
        ) {
            let read = read_plan(File { name: "plan", bytes: text.as_bytes() }, &instance)
                .expect("an export reads back");
            assert_eq!(&read.plan, plan.plan(), "{format:?}");
        }
    }
});
