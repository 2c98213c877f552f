//! Writing a generated instance.

use std::fmt;

use crate::instance::{Instance, Problem};

/// Only for what the generators make: points in the plane, rounded to the nearest, with a free fleet.
pub fn write_instance(instance: &Instance) -> String {
    let write = |f: &mut fmt::Formatter<'_>| {
        let is_cvrp = instance.problem() == Problem::Cvrp;
        writeln!(f, "NAME : {}\nTYPE : {}", instance.name(), instance.problem())?;
        writeln!(f, "DIMENSION : {}\nEDGE_WEIGHT_TYPE : EUC_2D", instance.node_count())?;
        if is_cvrp {
            writeln!(f, "CAPACITY : {}", instance.amount(instance.limits().capacity))?;
        }
        writeln!(f, "NODE_COORD_SECTION")?;
        for (node, [x, y]) in instance.points().iter().enumerate() {
            writeln!(f, "{} {x} {y}", node + 1)?;
        }
        if is_cvrp {
            writeln!(f, "DEMAND_SECTION")?;
            for node in 0..instance.node_count() {
                writeln!(f, "{} {}", node + 1, instance.amount(instance.demand(node)))?;
            }
            writeln!(f, "DEPOT_SECTION\n1\n-1")?;
        }
        writeln!(f, "EOF")
    };
    fmt::from_fn(write).to_string()
}
