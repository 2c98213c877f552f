//! What the mouse, fingers and keys do on the canvas.

use gloo::events::{EventListener, EventListenerOptions};
use shared::instance::Point;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlCanvasElement, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};
use yew::Callback;

const KEY_PAN: f64 = 60.0;
pub const ZOOM_STEP: f64 = 1.5;

#[derive(Clone, Copy)]
pub enum Gesture {
    /// Each with its pointer's id.
    Down(i32, Point),
    Move(i32, Point),
    Up(i32, Point),
    Leave(i32),
    /// About a position, or else the middle.
    Zoom(f64, Option<Point>),
    Pan(Point),
    Fit,
    /// To the next stop of the plan, or the one before.
    Visit(bool),
    Deselect,
    Resized,
}

fn position(event: &Event) -> Point {
    let event: &MouseEvent = event.unchecked_ref();
    [event.offset_x(), event.offset_y()].map(f64::from)
}

fn pointer(event: &Event) -> i32 {
    event.unchecked_ref::<PointerEvent>().pointer_id()
}

fn of_key(event: &KeyboardEvent) -> Option<Gesture> {
    let gesture = match event.key().as_str() {
        _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return None,
        "ArrowLeft" => Gesture::Pan([KEY_PAN, 0.0]),
        "ArrowRight" => Gesture::Pan([-KEY_PAN, 0.0]),
        "ArrowUp" => Gesture::Pan([0.0, KEY_PAN]),
        "ArrowDown" => Gesture::Pan([0.0, -KEY_PAN]),
        "+" | "=" => Gesture::Zoom(ZOOM_STEP, None),
        "-" => Gesture::Zoom(1.0 / ZOOM_STEP, None),
        "0" => Gesture::Fit,
        "n" => Gesture::Visit(true),
        "p" => Gesture::Visit(false),
        "Escape" => Gesture::Deselect,
        _ => return None,
    };
    event.prevent_default();
    Some(gesture)
}

/// yew's own listeners are passive, and could not keep a wheel from scrolling the page.
pub fn listen(canvas: &HtmlCanvasElement, send: &Callback<Gesture>) -> Vec<EventListener> {
    let listen = |name: &'static str, read: fn(&Event) -> Option<Gesture>| {
        let (send, options) = (send.clone(), EventListenerOptions::enable_prevent_default());
        EventListener::new_with_options(canvas, name, options, move |event| {
            read(event).into_iter().for_each(|gesture| send.emit(gesture))
        })
    };
    vec![
        listen("pointerdown", |event| Some(Gesture::Down(pointer(event), position(event)))),
        listen("pointermove", |event| Some(Gesture::Move(pointer(event), position(event)))),
        listen("pointerup", |event| Some(Gesture::Up(pointer(event), position(event)))),
        listen("pointerleave", |event| Some(Gesture::Leave(pointer(event)))),
        listen("keydown", |event| of_key(event.unchecked_ref())),
        listen("wheel", |event| {
            event.prevent_default();
            let turn = event.unchecked_ref::<WheelEvent>().delta_y().clamp(-100.0, 100.0);
            Some(Gesture::Zoom(ZOOM_STEP.powf(-turn / 150.0), Some(position(event))))
        }),
    ]
}
