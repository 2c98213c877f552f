//! The page. It holds no network and no solver, so it paints before the worker has loaded.

mod address;
mod app;
mod browser;
mod map;
mod message;
mod numbers;
mod panels;
mod playback;
mod run_view;
mod session;
mod storage;
mod worker_link;

fn main() {
    console_error_panic_hook::set_once();
    yew::Renderer::<app::App>::new().render();
}
