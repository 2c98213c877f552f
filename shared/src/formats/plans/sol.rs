//! CVRPLIB's solutions. Customer c is the file's node c + 1, and no route lists the depot.

use super::{ReadPlan, Summary, resolve};
use crate::formats::{numbered_lines, short};
use crate::instance::{DEPOT, Instance, Problem};
use crate::refusal::{Place, Refusal, quote};

pub fn write(Summary { instance, plan, .. }: Summary<'_>) -> String {
    let line = |(route, number): (&Vec<_>, usize)| {
        let customers = route
            .iter()
            .filter(|&&node| node != DEPOT)
            .map(|&node| instance.position_in_file(node).to_string());
        format!("Route #{number}: {}\n", customers.collect::<Vec<_>>().join(" "))
    };
    plan.routes().iter().zip(1..).map(line).chain([format!("Cost {}\n", short(plan.cost()))]).collect()
}

/// Unlike a title such as "Route 1: Monday". Commas pass here, for `read` to refuse by line.
pub fn is_route(line: &str) -> bool {
    stops_of_route(line).is_some_and(|stops| {
        stops.contains(char::is_numeric)
            && stops.chars().all(|c| c.is_numeric() || c.is_whitespace() || c == ',')
    })
}

/// What follows "Route #1:".
fn stops_of_route(line: &str) -> Option<&str> {
    let (label, stops) = line.split_once(':')?;
    let (word, number) = label.split_at_checked("route".len())?;
    (word.eq_ignore_ascii_case("route") && number.trim_matches([' ', '\t', '#']).parse::<u32>().is_ok())
        .then_some(stops)
}

pub fn read(text: &str, instance: &Instance) -> Result<ReadPlan, Refusal> {
    let mut routes = Vec::new();
    for (number, line) in numbered_lines(text) {
        let malformed = || {
            Refusal::new(
                format!("{} is not a route", quote(line)),
                "Write each route on one line, as \"Route #1: 4 2 7\"",
            )
            .at(Place::Line(number))
        };
        match stops_of_route(line) {
            Some(stops) => routes.push(
                stops.split_whitespace().map(|stop| stop.parse().map_err(|_| malformed())).collect::<Result<
                    Vec<usize>,
                    _,
                >>(
                )?,
            ),
            // Other solvers add lines of their own, such as the cost and the time.
            None if line.starts_with(|first: char| first.is_ascii_digit()) => return Err(malformed()),
            None => {}
        }
    }
    let mut read = resolve(routes, instance, |&position| instance.node_at_position(position));
    if let (Problem::Tsp, [tour, ..]) = (instance.problem(), read.plan.routes.as_mut_slice())
        && !tour.contains(&DEPOT)
    {
        tour.insert(0, DEPOT);
    }
    Ok(read)
}
