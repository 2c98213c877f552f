//! The built site in headless Chromium, served from a sub-path of a plain static host.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, thread};

use headless_chrome::protocol::cdp::Browser::{SetDownloadBehavior, SetDownloadBehaviorBehaviorOption};
use headless_chrome::protocol::cdp::Page::CaptureScreenshotFormatOption;
use headless_chrome::{Browser, LaunchOptions, Tab};
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::program::{Scratch, root, target};

const SUB_PATH: &str = "/some/sub/path/";
/// Only there to end a test that hangs. WebGPU's software adapter is very slow.
const PATIENCE: Duration = Duration::from_secs(240);

pub struct Page {
    pub scratch: Scratch,
    tab: Arc<Tab>,
    server: Arc<Server>,
    /// Requests that the site could not answer.
    misses: Arc<Mutex<Vec<String>>>,
    _browser: Browser,
}

/// The server is also the browser's proxy, so that no request can go anywhere else.
fn serve(server: &Server, misses: &Mutex<Vec<String>>) {
    for request in server.incoming_requests() {
        let path = request.url().split('?').next().and_then(|path| path.strip_prefix(SUB_PATH));
        let path =
            path.map(|path| root().join("dist").join(if path.is_empty() { "index.html" } else { path }));
        let Some((bytes, path)) = path.and_then(|path| Some((fs::read(&path).ok()?, path))) else {
            // The browser's own calls home have no referrer.
            if request.headers().iter().any(|header| header.field.equiv("Referer")) {
                misses.lock().unwrap().push(request.url().into());
            }
            let _ = request.respond(Response::empty(404));
            continue;
        };
        let types = [
            ("html", "text/html"),
            ("js", "text/javascript"),
            ("wasm", "application/wasm"),
            ("css", "text/css"),
            ("svg", "image/svg+xml"),
        ];
        let kind = types
            .iter()
            .find(|(extension, _)| path.extension().unwrap() == *extension)
            .map_or("application/octet-stream", |known| known.1);
        let response = Response::from_data(bytes)
            .with_header(Header::from_bytes("Content-Type", kind).unwrap())
            // The page and its worker must work although every other host is forbidden.
            .with_header(
                Header::from_bytes(
                    "Content-Security-Policy",
                    "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob:",
                )
                .unwrap(),
            );
        let _ = request.respond(response);
    }
}

fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout == b"0\n")
}

pub fn wait_until<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(30));
    }
}

impl Page {
    /// The browser offers WebGPU, through a software adapter.
    pub fn open(query: &str) -> Self {
        let (server, misses) =
            (Arc::new(Server::http("127.0.0.1:0").unwrap()), Arc::new(Mutex::new(Vec::new())));
        let (serving, missing) = (server.clone(), misses.clone());
        thread::spawn(move || serve(&serving, &missing));
        let address = server.server_addr().to_string();
        let browser = Browser::new(LaunchOptions {
            // Chromium will not start its sandbox as root.
            sandbox: !is_root(),
            enable_gpu: true,
            window_size: Some((1280, 900)),
            idle_browser_timeout: PATIENCE,
            proxy_server: Some(&address),
            args: ["--enable-unsafe-webgpu", "--disable-quic", "--disable-component-update"]
                .map(AsRef::as_ref)
                .to_vec(),
            ..LaunchOptions::default()
        })
        .expect("scripts/setup --tests installs Chromium; or set CHROME to a browser's path");
        let (scratch, tab) = (Scratch::new(), browser.new_tab().unwrap());
        let download_path = Some(scratch.path("").to_str().unwrap().into());
        tab.call_method(SetDownloadBehavior {
            behavior: SetDownloadBehaviorBehaviorOption::Allow,
            browser_context_id: None,
            download_path,
            events_enabled: None,
        })
        .unwrap();
        tab.navigate_to(&format!("http://{address}{SUB_PATH}{query}"))
            .unwrap()
            .wait_until_navigated()
            .unwrap();
        let page = Self { scratch, tab, server, misses, _browser: browser };
        wait_until("the page", || {
            (page.evaluate("document.querySelectorAll('input[type=file]').length") == 1).then_some(())
        });
        page
    }

    pub fn evaluate(&self, script: &str) -> Value {
        self.tab.evaluate(script, true).unwrap().value.unwrap_or_default()
    }

    fn property(&self, test_id: &str, property: &str) -> Option<String> {
        self.evaluate(&format!("document.querySelector('[data-testid={test_id}]')?.{property}"))
            .as_str()
            .map(Into::into)
    }

    pub fn value(&self, test_id: &str) -> Option<String> {
        self.property(test_id, "dataset.value")
    }

    pub fn wait_for_value(&self, test_id: &str, value: &str) {
        wait_until(&format!("{test_id} to be {value}"), || {
            self.value(test_id).filter(|found| found == value)
        });
    }

    pub fn wait_for_text(&self, test_id: &str, part: &str) {
        wait_until(&format!("{test_id} to say {part}"), || {
            self.property(test_id, "textContent").filter(|text| text.contains(part))
        });
    }

    pub fn cost(&self) -> f64 {
        self.value("cost").unwrap().parse().unwrap()
    }

    pub fn click(&self, selector: &str) {
        self.tab.wait_for_element(selector).unwrap().click().unwrap();
    }

    pub fn type_into(&self, selector: &str, text: &str) {
        self.tab.wait_for_element(selector).unwrap().type_into(text).unwrap();
    }

    pub fn pick(&self, path: &Path) {
        self.tab
            .find_element("input[type=file]")
            .unwrap()
            .set_input_files(&[path.to_str().unwrap()])
            .unwrap();
    }

    pub fn drop_file(&self, name: &str, text: &str) {
        let file = format!("new File([{}], {})", json!(text), json!(name));
        self.evaluate(&format!("{{ const dataTransfer = new DataTransfer(); dataTransfer.items.add({file}); document.body.dispatchEvent(new DragEvent('drop', {{ dataTransfer, bubbles: true }})) }}"));
    }

    pub fn paste(&self, text: &str) {
        let fill = format!("clipboardData.setData('text/plain', {})", json!(text));
        self.evaluate(&format!("{{ const clipboardData = new DataTransfer(); {fill}; document.body.dispatchEvent(new ClipboardEvent('paste', {{ clipboardData, bubbles: true }})) }}"));
    }

    /// Downloads the plan into the scratch folder, as `plan.EXTENSION`.
    pub fn download(&self, extension: &str) {
        self.click(&format!("[data-testid=download-{extension}]"));
        let is_download =
            |path: &std::path::PathBuf| path.to_string_lossy().ends_with(&format!("-plan.{extension}"));
        let path = wait_until("the download", || {
            fs::read_dir(self.scratch.path("")).unwrap().map(|entry| entry.unwrap().path()).find(is_download)
        });
        fs::rename(path, self.scratch.path(&format!("plan.{extension}"))).unwrap();
    }

    /// Saves a picture under `target/screenshots`.
    pub fn screenshot(&self, name: &str) {
        let folder = target().join("screenshots");
        fs::create_dir_all(&folder).unwrap();
        let picture =
            self.tab.capture_screenshot(CaptureScreenshotFormatOption::Png, None, None, true).unwrap();
        fs::write(folder.join(format!("{name}.png")), picture).unwrap();
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        self.server.unblock();
        if !thread::panicking() {
            assert_eq!(
                *self.misses.lock().unwrap(),
                [""; 0],
                "the page asked for something outside its site"
            );
        }
    }
}
