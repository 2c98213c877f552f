//! Drawing a run.

use std::f64::consts::TAU;

use gloo::utils::window;
use shared::drawing::{ROUTE_COLOURS, Viewport, stop_radius};
use shared::instance::{DEPOT, Node, Problem};
use shared::plan::closed_walk;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use crate::view_model::RunView;

const UNVISITED_COLOUR: &str = "#8c95a1";
/// Past this many stops, dots hide the routes and slow the page.
const MOST_DOTS: usize = 10_000;
/// A route's arcs at the depot are faint, or they would cover the stops near it.
const DEPOT_ARC_OPACITY: f64 = 0.28;
/// Browsers stroke many short paths much faster than one that crosses itself.
const ARCS_PER_PATH: usize = 500;

struct Painter<'a> {
    context: CanvasRenderingContext2d,
    run: &'a RunView,
    viewport: Viewport,
    radius: f64,
}

pub fn draw(canvas: &HtmlCanvasElement, run: &RunView) -> Option<()> {
    let size = [canvas.client_width(), canvas.client_height()].map(f64::from);
    let density = window().device_pixel_ratio();
    // Setting the size also clears the canvas.
    canvas.set_width((size[0] * density) as u32);
    canvas.set_height((size[1] * density) as u32);
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    context.scale(density, density).ok()?;

    let points = &run.scene.points;
    let radius = stop_radius(points.len(), size[0].min(size[1]));
    context.set_line_width((0.6 * radius).max(0.6));
    let painter = Painter { context, run, viewport: Viewport::fitting(points, size), radius };
    match &run.best {
        Some((plan, _)) => painter.routes(plan.routes.iter().map(|route| {
            let walk = closed_walk(run.scene.problem, route);
            walk.clone().zip(walk.skip(1))
        })),
        None => {
            painter.dots(UNVISITED_COLOUR, 0..points.len());
            painter.routes(run.growing.iter().map(|arcs| arcs.iter().copied()));
        }
    }
    painter.depot();
    Some(())
}

impl Painter<'_> {
    fn at(&self, node: Node) -> [f64; 2] {
        self.viewport.place(self.run.scene.points[node])
    }

    fn routes(&self, routes: impl Iterator<Item = impl Iterator<Item = (Node, Node)>>) {
        let mut by_colour = ROUTE_COLOURS.map(|colour| (colour, Vec::new()));
        for (route, arcs) in routes.enumerate() {
            by_colour[route % ROUTE_COLOURS.len()].1.extend(arcs);
        }
        let has_many_routes = self.run.scene.problem == Problem::Cvrp && self.run.route_count() > 4;
        for (colour, arcs) in by_colour {
            let (at_depot, between_stops): (Vec<_>, Vec<_>) =
                arcs.iter().partition(|&&(from, to)| has_many_routes && (from == DEPOT || to == DEPOT));
            self.context.set_stroke_style_str(colour);
            if self.run.scene.points.len() <= MOST_DOTS {
                self.lines(&at_depot, DEPOT_ARC_OPACITY);
            }
            self.lines(&between_stops, 1.0);
            self.dots(colour, arcs.iter().map(|&(_, to)| to));
        }
    }

    fn lines(&self, arcs: &[(Node, Node)], opacity: f64) {
        self.context.set_global_alpha(opacity);
        for arcs in arcs.chunks(ARCS_PER_PATH) {
            self.context.begin_path();
            for &(from, to) in arcs {
                let ([from_x, from_y], [to_x, to_y]) = (self.at(from), self.at(to));
                self.context.move_to(from_x, from_y);
                self.context.line_to(to_x, to_y);
            }
            self.context.stroke();
        }
    }

    fn dots(&self, colour: &str, nodes: impl Iterator<Item = Node>) {
        if self.run.scene.points.len() > MOST_DOTS {
            return;
        }
        self.context.set_fill_style_str(colour);
        self.context.begin_path();
        for [x, y] in nodes.map(|node| self.at(node)) {
            self.context.move_to(x + self.radius, y);
            // Fails only for a negative radius.
            let _ = self.context.arc(x, y, self.radius, 0.0, TAU);
        }
        self.context.fill();
    }

    /// Black in white, to stand out on light and on dark.
    fn depot(&self) {
        let [x, y] = self.at(DEPOT);
        for (colour, half) in
            [("white", 7.0), ("black", 5.0)].into_iter().filter(|_| self.run.scene.problem == Problem::Cvrp)
        {
            self.context.set_fill_style_str(colour);
            self.context.fill_rect(x - half, y - half, 2.0 * half, 2.0 * half);
        }
    }
}
