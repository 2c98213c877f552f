//! The map: where it looks, what is picked on it, and its drawing.

mod camera;
mod gesture;
mod layers;
mod painter;

use gloo::events::EventListener;
use gloo::utils::window;
use shared::instance::{Node, Point};
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};
use yew::{Callback, NodeRef};

use self::camera::{Camera, Pane};
pub use self::gesture::{Gesture, ZOOM_STEP};
pub use self::layers::Layer;
use self::layers::Picture;
use self::painter::{Painter, Pen};
use crate::browser;
use crate::message::Message;
use crate::run_view::RunView;

/// In pixels: how near a stop must be to be picked, and how far a press may move and still pick it.
const REACH: f64 = 16.0;
const SLOP: f64 = 6.0;
/// Ink and paper, as in the style sheet.
const LIGHT: [&str; 2] = ["#1d232b", "#fbfaf7"];
const DARK: [&str; 2] = ["#e7eaee", "#12151a"];

#[derive(Default)]
pub struct Map {
    pub canvas: NodeRef,
    camera: Camera,
    /// The pointers that are down, and where each last was.
    pressed: Vec<(i32, Point)>,
    /// How far they have moved.
    dragged: f64,
    hovered: Option<Node>,
    pub picked: Option<Node>,
    pub selected_route: Option<usize>,
    listeners: Vec<EventListener>,
}

fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

impl Map {
    pub fn listen(&mut self, send: &Callback<Message>) {
        if let Some(canvas) = self.canvas.cast().filter(|_| self.listeners.is_empty()) {
            self.listeners = gesture::listen(&canvas, &send.reform(Message::Map));
        }
    }

    pub fn reset(&mut self, keeps_camera: bool) {
        (self.hovered, self.picked, self.selected_route) = (None, None, None);
        self.camera = if keeps_camera { self.camera } else { Camera::default() };
    }

    pub fn toggle_route(&mut self, route: usize) {
        (self.picked, self.selected_route) =
            (None, Some(route).filter(|_| self.selected_route != Some(route)));
    }

    /// The stop whose details are shown.
    pub fn featured(&self) -> Option<Node> {
        self.hovered.or(self.picked)
    }

    fn panes(&self, run: &RunView, layer: Layer) -> Vec<Pane> {
        let size = self
            .canvas
            .cast::<HtmlCanvasElement>()
            .map_or([1; 2], |canvas| [canvas.client_width(), canvas.client_height()]);
        self.camera.panes(&run.scene.points, size.map(f64::from), layer.panes())
    }

    /// Returns whether another stop or route is now featured.
    pub fn handle(&mut self, gesture: Gesture, run: &RunView, layer: Layer) -> bool {
        let (before, panes) = ((self.hovered, self.picked, self.selected_route), self.panes(run, layer));
        let pane_at = |at: Point| panes.iter().find(|pane| pane.sides_beyond(at) == 0).unwrap_or(&panes[0]);
        let stop_at = |at: Point| {
            let pane = pane_at(at);
            let distances = run.scene.points.iter().map(|&point| distance(pane.place(point), at)).enumerate();
            distances
                .filter(|&(_, away)| away < REACH)
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .map(|(node, _)| node)
        };
        match gesture {
            Gesture::Down(pointer, at) => {
                self.dragged = if self.pressed.is_empty() { 0.0 } else { SLOP };
                self.pressed.push((pointer, at));
            }
            Gesture::Move(_, at) if self.pressed.is_empty() => self.hovered = stop_at(at),
            Gesture::Move(pointer, at) => self.drag(pointer, at, pane_at(at)),
            Gesture::Up(pointer, at) => {
                if self.pressed.len() == 1 && self.dragged < SLOP {
                    self.pick(stop_at(at), run);
                }
                self.pressed.retain(|&(other, _)| other != pointer);
            }
            Gesture::Leave(pointer) => {
                self.hovered = None;
                self.pressed.retain(|&(other, _)| other != pointer);
            }
            Gesture::Zoom(factor, at) => {
                self.camera.zoom_by(factor, at.map_or([0.0; 2], |at| pane_at(at).offset_from_middle(at)))
            }
            Gesture::Pan(by) => self.camera.pan(by),
            Gesture::Fit => self.camera = Camera::default(),
            Gesture::Visit(is_forward) => self.visit(is_forward, run, &panes[0]),
            Gesture::Deselect => self.reset(true),
            Gesture::Resized => {}
        }
        before != (self.hovered, self.picked, self.selected_route)
    }

    /// One pointer pans, and two also pinch.
    fn drag(&mut self, pointer: i32, at: Point, pane: &Pane) {
        let Some(index) = self.pressed.iter().position(|&(other, _)| other == pointer) else { return };
        let from = std::mem::replace(&mut self.pressed[index].1, at);
        self.dragged += distance(from, at);
        match self.pressed.iter().find(|&&(other, _)| other != pointer) {
            Some(&(_, still)) => self.camera.zoom_by(
                distance(at, still).max(1.0) / distance(from, still).max(1.0),
                pane.offset_from_middle(still),
            ),
            None => self.camera.pan([at[0] - from[0], at[1] - from[1]]),
        }
    }

    fn pick(&mut self, stop: Option<Node>, run: &RunView) {
        (self.picked, self.selected_route) =
            (stop, stop.and_then(|stop| run.place_of(stop)).map(|(route, _)| route));
    }

    fn visit(&mut self, is_forward: bool, run: &RunView, pane: &Pane) {
        let Some(best) = &run.best else { return };
        let stops = best.plan.routes.concat();
        let first = self
            .selected_route
            .and_then(|route| best.plan.routes.get(route))
            .map_or(stops[0], |route| route[0]);
        let next = match self.picked.and_then(|picked| stops.iter().position(|&stop| stop == picked)) {
            Some(at) => stops[(at + if is_forward { 1 } else { stops.len() - 1 }) % stops.len()],
            None => first,
        };
        self.pick(Some(next), run);
        self.hovered = None;
        let at = pane.place(run.scene.points[next]);
        if pane.sides_beyond(at) != 0 {
            self.camera.pan(pane.offset_from_middle(at).map(|offset| -offset));
        }
    }

    pub fn draw(&self, run: &RunView, layer: Layer) {
        let Some(canvas) = self.canvas.cast::<HtmlCanvasElement>() else { return };
        let (started, density) = (browser::now(), window().device_pixel_ratio());
        // Setting the size also clears the canvas.
        canvas.set_width((f64::from(canvas.client_width()) * density) as u32);
        canvas.set_height((f64::from(canvas.client_height()) * density) as u32);
        let Ok(Some(context)) = canvas.get_context("2d") else { return };
        let context: CanvasRenderingContext2d = context.unchecked_into();
        drop(context.scale(density, density));

        let colours = if browser::matches("(prefers-color-scheme: dark)") { DARK } else { LIGHT };
        for (index, pane) in self.panes(run, layer).into_iter().enumerate() {
            let painter = &Painter::new(&context, pane, &run.scene.points);
            Picture { painter, run, selected_route: self.selected_route, colours }.draw(layer, index);
            self.featured()
                .into_iter()
                .for_each(|stop| painter.ring(stop, 5.0, Pen::new(colours[0], 2.0, 1.0)));
        }
        // For benchmarks.
        drop(canvas.set_attribute("data-milliseconds", &format!("{:.1}", 1e3 * (browser::now() - started))));
    }
}
