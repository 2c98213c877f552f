//! The page's dealings with the browser: files in and out, and the window's events.

use frontend::NamedBytes;
use gloo::events::{EventListener, EventListenerOptions};
use gloo::file::futures::read_as_bytes;
use gloo::file::{Blob, FileList, ObjectUrl};
use gloo::net::http::Request;
use gloo::utils::{document, window};
use shared::formats::check_size;
use shared::refusal::Refusal;
use wasm_bindgen::prelude::wasm_bindgen;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{
    ClipboardEvent, DataTransfer, DragEvent, Event, HtmlAnchorElement, HtmlInputElement, ReferrerPolicy,
    RequestCredentials, RequestMode, Url,
};
use yew::Callback;

use crate::map::Gesture;
use crate::message::{Action, Message};

#[wasm_bindgen]
extern "C" {
    /// It is missing where the page is not served securely.
    #[wasm_bindgen(catch, js_namespace = ["navigator", "clipboard"], js_name = writeText)]
    pub async fn copy(text: &str) -> Result<JsValue, JsValue>;
}

#[wasm_bindgen(inline_js = "export async function has_hardware_gpu() {
    const adapter = await navigator.gpu?.requestAdapter().catch(() => null);
    return Boolean(adapter) && !(adapter.info?.isFallbackAdapter ?? adapter.isFallbackAdapter);
}")]
extern "C" {
    /// web-sys has WebGPU only behind a flag for unstable interfaces.
    pub async fn has_hardware_gpu() -> JsValue;
}

/// In seconds.
pub fn now() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now() / 1e3)
}

pub fn matches(media_query: &str) -> bool {
    window().match_media(media_query).ok().flatten().is_some_and(|query| query.matches())
}

/// A drop or a paste holds files, or rows as text.
fn transferred(data: Option<DataTransfer>) -> Option<Message> {
    let data = data?;
    let text = data.get_data("text/plain").unwrap_or_default();
    match data.files().map(FileList::from) {
        // Rows copied from a spreadsheet come with a picture of themselves.
        Some(files) if !files.is_empty() && text.lines().count() < 2 => Some(Message::Picked(files)),
        _ if text.trim().is_empty() => None,
        _ => Some(Message::Pasted(NamedBytes { name: "Pasted rows".into(), bytes: text.into_bytes() })),
    }
}

pub fn listen(send: &Callback<Message>) -> Vec<EventListener> {
    let listen = |name: &'static str, handle: fn(&Event) -> Option<Message>| {
        let (send, options) = (send.clone(), EventListenerOptions::enable_prevent_default());
        EventListener::new_with_options(&window(), name, options, move |event| {
            handle(event).into_iter().for_each(|message| send.emit(message))
        })
    };
    vec![
        // Left to itself, the browser would leave the page to show the dropped file.
        listen("dragover", |event| {
            event.prevent_default();
            None
        }),
        listen("drop", |event| {
            event.prevent_default();
            transferred(event.unchecked_ref::<DragEvent>().data_transfer())
        }),
        listen("paste", |event| {
            let field = event.target().and_then(|target| target.dyn_into::<HtmlInputElement>().ok());
            let is_typing = field.is_some_and(|field| matches!(field.type_().as_str(), "text" | "number"));
            transferred(event.unchecked_ref::<ClipboardEvent>().clipboard_data().filter(|_| !is_typing))
        }),
        listen("resize", |_| Some(Message::Map(Gesture::Resized))),
        listen("hashchange", |_| Some(Message::AddressChanged)),
        listen("pagehide", |_| Some(Message::Act(Action::Save))),
        listen("afterprint", |_| Some(Message::Printed)),
    ]
}

pub async fn read_files(files: FileList) -> Result<Vec<NamedBytes>, Refusal> {
    let mut read = Vec::new();
    for file in files.iter() {
        let name = file.name();
        check_size(file.size()).map_err(|refusal| refusal.within(&name))?;
        let bytes = read_as_bytes(file)
            .await
            .map_err(|error| Refusal::new(error.to_string(), "Give a file, not a folder").within(&name))?;
        read.push(NamedBytes { name, bytes });
    }
    Ok(read)
}

pub fn is_beside_the_page(url: &Url) -> bool {
    window().location().origin().is_ok_and(|origin| origin == url.origin())
}

pub async fn fetch_files(urls: Vec<Url>) -> Result<Vec<NamedBytes>, Refusal> {
    let mut fetched = Vec::new();
    for url in urls {
        let name = url.pathname().rsplit('/').next().unwrap_or_default().to_owned();
        let name = js_sys::decode_uri_component(&name).map_or(name, String::from);
        let refusal = |cause: String| Refusal::new(cause, "Check the link").within(&name);
        // The first mode also refuses a redirection to a host that the user was not asked about.
        let mode = if is_beside_the_page(&url) { RequestMode::SameOrigin } else { RequestMode::Cors };
        let request = Request::get(&url.href()).mode(mode).credentials(RequestCredentials::SameOrigin);
        let response = request.referrer_policy(ReferrerPolicy::NoReferrer).send().await;
        let response = response.map_err(|error| refusal(format!("it could not be fetched ({error})")))?;
        if !response.ok() {
            return Err(refusal(format!("its host answered {}", response.status())));
        }
        let bytes = response.binary().await.map_err(|error| refusal(error.to_string()))?;
        fetched.push(NamedBytes { name, bytes });
    }
    Ok(fetched)
}

/// The download lasts as long as the returned address is kept.
pub fn download(file: &NamedBytes) -> Option<ObjectUrl> {
    let address = ObjectUrl::from(Blob::new(file.bytes.as_slice()));
    let link: HtmlAnchorElement = document().create_element("a").ok()?.unchecked_into();
    link.set_href(&address);
    link.set_download(&file.name);
    link.click();
    Some(address)
}
