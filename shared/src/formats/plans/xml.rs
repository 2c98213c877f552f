//! What GPX and SVG share: escaped text, and reading the routes back.

use quick_xml::Reader;
use quick_xml::escape::{escape, unescape};
use quick_xml::events::Event;

use super::details;
use crate::formats::without_controls;
use crate::instance::{Instance, Node};
use crate::refusal::Refusal;

pub fn text(raw: &str) -> String {
    escape(without_controls(raw)).into_owned()
}

/// A stop's name in the element `name_tag`, then its carried columns in a `desc`.
pub fn name_and_details(instance: &Instance, node: Node, name_tag: &str) -> String {
    let name = format!("<{name_tag}>{}</{name_tag}>", text(&instance.label(node).to_string()));
    let details: Vec<_> =
        details(instance, node).map(|(header, cell)| text(&format!("{header}: {cell}"))).collect();
    if details.is_empty() { name } else { format!("{name}<desc>{}</desc>", details.join("; ")) }
}

/// A route is a GPX `rte` of named `rtept`s, or an SVG `g` of titled `circle`s.
pub fn read(source: &str) -> Result<Vec<Vec<String>>, Refusal> {
    fn malformed(error: impl std::fmt::Display) -> Refusal {
        Refusal::new(
            format!("the XML is no plan: {error}"),
            "Give a GPX or SVG file as Routeloom exported it",
        )
    }
    let mut reader = Reader::from_str(source);
    let (mut routes, mut is_in_stop): (Vec<Vec<String>>, _) = (Vec::new(), false);
    loop {
        match reader.read_event().map_err(malformed)? {
            Event::Start(element) => match (element.local_name().as_ref(), routes.last_mut()) {
                ("rte" | "g", _) => routes.push(Vec::new()),
                ("rtept" | "circle", _) => is_in_stop = true,
                ("name" | "title", Some(route)) if is_in_stop => {
                    let raw = reader.read_text(element.name()).map_err(malformed)?;
                    route.push(unescape(&raw).map_err(malformed)?.into_owned());
                }
                _ => {}
            },
            Event::End(element) if matches!(element.local_name().as_ref(), "rtept" | "circle") => {
                is_in_stop = false
            }
            Event::Eof if routes.iter().all(Vec::is_empty) => return Err(malformed("it has no routes")),
            Event::Eof => return Ok(routes),
            _ => {}
        }
    }
}
