//! TSPLIB's tours. In a CVRP the depot opens each route.

use std::collections::HashMap;

use super::{ReadPlan, Summary, resolve};
use crate::formats::{numbered_lines, short, without_controls};
use crate::instance::{DEPOT, Instance, Problem};
use crate::plan::closed_walk;
use crate::refusal::{Place, Refusal, quote};

pub fn write(Summary { instance, plan, .. }: Summary<'_>) -> String {
    let mut lines = Vec::new();
    for route in plan.routes() {
        lines.extend(
            closed_walk(instance.problem(), route).map(|node| format!("{}\n", instance.number(node))),
        );
        lines.pop();
    }
    format!(
        "NAME : {}\nCOMMENT : Length {}\nTYPE : TOUR\nDIMENSION : {}\nTOUR_SECTION\n{}-1\nEOF\n",
        without_controls(instance.name()),
        short(plan.cost()),
        lines.len(),
        lines.concat()
    )
}

pub fn is_section(line: &str) -> bool {
    line.trim_end_matches([':', ' ']).eq_ignore_ascii_case("TOUR_SECTION")
}

pub fn read(text: &str, instance: &Instance) -> Result<ReadPlan, Refusal> {
    let lines = numbered_lines(text).skip_while(|(_, line)| !is_section(line)).skip(1);
    let tokens = lines.flat_map(|(number, line)| line.split_whitespace().map(move |token| (number, token)));
    let parse = |(number, token): (usize, &str)| {
        token.parse().map_err(|_| {
            Refusal::new(format!("{} is no node", quote(token)), "List nodes by number, then -1")
                .at(Place::Line(number))
        })
    };
    let mut ids: Vec<u64> = tokens
        .take_while(|&(_, token)| token != "-1" && !token.eq_ignore_ascii_case("EOF"))
        .map(parse)
        .collect::<Result<_, _>>()?;

    let routes = if instance.problem() == Problem::Tsp {
        vec![ids]
    } else {
        // LKH-3 numbers its copies of the depot past the last node.
        let last = (0..instance.node_count()).map(|node| instance.number(node)).max().unwrap_or(0);
        let is_depot = |&listed: &u64| listed == instance.number(DEPOT) || listed > last;
        let start = ids.iter().position(is_depot).unwrap_or(0);
        ids.rotate_left(start);
        ids.split(is_depot).filter(|route| !route.is_empty()).map(<[_]>::to_vec).collect()
    };
    let nodes: HashMap<_, _> = (0..instance.node_count()).map(|node| (instance.number(node), node)).collect();
    Ok(resolve(routes, instance, |listed| nodes.get(listed).copied()))
}
