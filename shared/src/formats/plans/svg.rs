//! A picture of the plan, in which each stop shows its name on hover.

use std::fmt;

use super::{Summary, xml};
use crate::drawing::{Viewport, route_colour, stop_radius};
use crate::formats::short;
use crate::instance::{DEPOT, Node};
use crate::plan::closed_walk;

const SIDE: f64 = 1000.0;

pub fn write(Summary { instance, plan, notes, .. }: Summary<'_>) -> String {
    let viewport = Viewport::fitting(instance.points(), [SIDE; 2]);
    let at = |node: Node| viewport.place(instance.points()[node]);
    let radius = stop_radius(instance.node_count(), SIDE);
    let write = |f: &mut fmt::Formatter<'_>| {
        writeln!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIDE} {SIDE}">"#)?;
        writeln!(
            f,
            "<title>{}: {}</title><desc>{}</desc>",
            xml::text(instance.name()),
            short(plan.cost()),
            xml::text(&notes.join(" "))
        )?;
        writeln!(f, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
        for (route, stops) in plan.routes().iter().enumerate() {
            let colour = route_colour(route);
            let line: Vec<_> = closed_walk(instance.problem(), stops)
                .map(at)
                .map(|[x, y]| format!("{x:.2},{y:.2}"))
                .collect();
            writeln!(f, r#"<g fill="{colour}"><title>Route {}</title>"#, route + 1)?;
            writeln!(
                f,
                r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="{:.2}"/>"#,
                line.join(" "),
                0.6 * radius
            )?;
            for &stop in stops {
                let [x, y] = at(stop);
                writeln!(
                    f,
                    r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.2}">{}</circle>"#,
                    xml::name_and_details(instance, stop, "title")
                )?;
            }
            writeln!(f, "</g>")?;
        }
        let [x, y] = at(DEPOT).map(|middle| middle - 6.0);
        writeln!(
            f,
            r#"<rect x="{x:.2}" y="{y:.2}" width="12" height="12">{}</rect>"#,
            xml::name_and_details(instance, DEPOT, "title")
        )?;
        writeln!(f, "</svg>")
    };
    fmt::from_fn(write).to_string()
}
