//! GPX routes, for navigation devices.

use std::fmt;

use super::{Summary, xml};
use crate::plan::closed_walk;

pub fn write(Summary { instance, plan, notes, .. }: Summary<'_>) -> String {
    let write = |f: &mut fmt::Formatter<'_>| {
        writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(f, r#"<gpx version="1.1" creator="Routeloom" xmlns="http://www.topografix.com/GPX/1/1">"#)?;
        writeln!(
            f,
            "<metadata><name>{}</name><desc>{}</desc></metadata>",
            xml::text(instance.name()),
            xml::text(&notes.join(" "))
        )?;
        for (stops, route) in plan.routes().iter().zip(1..) {
            writeln!(f, "<rte><name>Route {route}</name>")?;
            for node in closed_walk(instance.problem(), stops) {
                let [longitude, latitude] = instance.degrees(node).unwrap_or_default();
                writeln!(
                    f,
                    r#"<rtept lat="{latitude}" lon="{longitude}">{}</rtept>"#,
                    xml::name_and_details(instance, node, "name")
                )?;
            }
            writeln!(f, "</rte>")?;
        }
        writeln!(f, "</gpx>")
    };
    fmt::from_fn(write).to_string()
}
