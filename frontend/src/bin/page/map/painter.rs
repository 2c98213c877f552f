//! Lines and dots in one pane. Calls to the canvas take most of the time, so what would not be seen is left out.

use std::f64::consts::TAU;

use frontend::Edge;
use shared::drawing::stop_radius;
use shared::instance::{Node, Point};
use wasm_bindgen::JsValue;
use web_sys::CanvasRenderingContext2d;

use super::camera::Pane;

/// Past this many stops in sight, dots hide the routes.
const MOST_DOTS: f64 = 8000.0;
/// Browsers stroke many short paths much faster than one that crosses itself.
const LINES_PER_PATH: usize = 500;
/// In pixels. A stop this near to the last one drawn is passed over.
const GRAIN: f64 = 0.7;

#[derive(Clone, Copy)]
pub struct Pen<'a> {
    pub colour: &'a str,
    /// Against the usual, which follows the stops' density.
    pub weight: f64,
    pub opacity: f64,
    pub is_dashed: bool,
}

impl<'a> Pen<'a> {
    pub const fn new(colour: &'a str, weight: f64, opacity: f64) -> Self {
        Self { colour, weight, opacity, is_dashed: false }
    }
}

/// The canvas's calls fail only for arguments that these never give, so their results are dropped.
pub struct Painter<'a> {
    context: &'a CanvasRenderingContext2d,
    pane: Pane,
    points: &'a [Point],
    radius: f64,
    pub is_crowded: bool,
}

impl<'a> Painter<'a> {
    pub fn new(context: &'a CanvasRenderingContext2d, pane: Pane, points: &'a [Point]) -> Self {
        context.save();
        context.begin_path();
        context.rect(pane.corner[0], pane.corner[1], pane.size[0], pane.size[1]);
        context.clip();
        context.set_line_join("round");
        let in_sight = points.len() as f64 / pane.zoom().powi(2);
        let radius = stop_radius(in_sight.max(1.0) as usize, pane.size[0].min(pane.size[1]));
        Self { context, pane, points, radius, is_crowded: in_sight > MOST_DOTS }
    }

    fn at(&self, node: Node) -> Point {
        self.pane.place(self.points[node])
    }

    pub fn lines(&self, edges: impl IntoIterator<Item = Edge>, pen: Pen<'_>) {
        let (context, width) = (self.context, (0.35 + 0.55 * self.radius).min(2.2) * pen.weight);
        context.set_stroke_style_str(pen.colour);
        context.set_global_alpha(pen.opacity);
        context.set_line_width(width);
        let dashes = [2.0, 1.5].iter().filter(|_| pen.is_dashed).map(|length| JsValue::from(length * width));
        drop(context.set_line_dash(&dashes.collect::<js_sys::Array>()));
        context.begin_path();
        // The stop that the path has reached, and where its last point was put.
        let (mut reached, mut count) = (None::<(Node, Point)>, 0);
        for (from, to) in edges {
            let joined = reached.filter(|&(node, _)| node == from).map(|(_, at)| at);
            let (start, end) = (joined.unwrap_or_else(|| self.at(from)), self.at(to));
            if self.pane.sides_beyond(start) & self.pane.sides_beyond(end) != 0 {
                reached = None;
                continue;
            }
            if joined.is_none() {
                context.move_to(start[0], start[1]);
            }
            if (start[0] - end[0]).abs() + (start[1] - end[1]).abs() < GRAIN {
                reached = Some((to, start));
                continue;
            }
            context.line_to(end[0], end[1]);
            (reached, count) = (Some((to, end)), count + 1);
            if count % LINES_PER_PATH == 0 {
                context.stroke();
                context.begin_path();
                reached = None;
            }
        }
        context.stroke();
    }

    pub fn dots(&self, nodes: impl IntoIterator<Item = Node>, pen: Pen<'_>) {
        let (context, radius) = (self.context, self.radius * pen.weight);
        context.set_fill_style_str(pen.colour);
        context.set_global_alpha(pen.opacity);
        let in_sight =
            nodes.into_iter().map(|node| self.at(node)).filter(|&at| self.pane.sides_beyond(at) == 0);
        // So small a square looks round, and takes one call.
        if radius < 1.3 {
            return in_sight
                .for_each(|[x, y]| context.fill_rect(x - radius, y - radius, 2.0 * radius, 2.0 * radius));
        }
        context.begin_path();
        for [x, y] in in_sight {
            context.move_to(x + radius, y);
            drop(context.arc(x, y, radius, 0.0, TAU));
        }
        context.fill();
    }

    /// A ring whose size in pixels does not follow the density.
    pub fn ring(&self, node: Node, radius: f64, pen: Pen<'_>) {
        let ([x, y], context) = (self.at(node), self.context);
        context.set_stroke_style_str(pen.colour);
        context.set_global_alpha(pen.opacity);
        context.set_line_width(pen.weight);
        drop(context.set_line_dash(&js_sys::Array::new()));
        context.begin_path();
        drop(context.arc(x, y, self.radius + radius, 0.0, TAU));
        context.stroke();
    }

    /// Black in white, to stand out on light and on dark.
    pub fn square(&self, node: Node) {
        let [x, y] = self.at(node);
        self.context.set_global_alpha(1.0);
        for (colour, half) in [("white", 7.0), ("black", 5.0)] {
            self.context.set_fill_style_str(colour);
            self.context.fill_rect(x - half, y - half, 2.0 * half, 2.0 * half);
        }
    }

    /// Beside a stop, or without one in the pane's corner.
    pub fn text(&self, text: &str, node: Option<Node>, [ink, paper]: [&str; 2]) {
        let [x, y] = node.map_or([self.pane.corner[0], self.pane.corner[1] + 30.0], |node| self.at(node));
        let context = self.context;
        context.set_global_alpha(1.0);
        context.set_font("600 13px system-ui, sans-serif");
        context.set_line_width(4.0);
        drop(context.set_line_dash(&js_sys::Array::new()));
        context.set_stroke_style_str(paper);
        context.set_fill_style_str(ink);
        drop(context.stroke_text(text, x + 12.0, y - 10.0));
        drop(context.fill_text(text, x + 12.0, y - 10.0));
    }
}

impl Drop for Painter<'_> {
    fn drop(&mut self) {
        self.context.restore();
    }
}
