//! The page. It holds no network and no solver, so it paints before the worker has loaded.

mod app;
mod browser;
mod canvas;
mod model_choice;
mod options_form;
mod sources;
mod status;
mod view_model;
mod worker_link;

fn main() {
    console_error_panic_hook::set_once();
    yew::Renderer::<app::App>::new().render();
}
