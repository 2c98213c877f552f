//! The built site in headless Chromium.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use headless_chrome::protocol::cdp::Browser::{SetDownloadBehavior, SetDownloadBehaviorBehaviorOption};
use headless_chrome::protocol::cdp::Page::{AddScriptToEvaluateOnNewDocument, CaptureScreenshotFormatOption};
use headless_chrome::{Browser, LaunchOptions, Tab};
use serde_json::{Value, json};

use crate::program::{Scratch, target};
use crate::site::Site;

/// Only there to end a test that hangs. WebGPU's software adapter is very slow.
const PATIENCE: Duration = Duration::from_secs(240);

pub struct Page {
    pub scratch: Scratch,
    tab: Arc<Tab>,
    _browser: Browser,
    site: Site,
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
    /// With reduced motion, so that nothing waits for the eye.
    pub fn open(query: &str) -> Self {
        Self::launch(query, "--force-prefers-reduced-motion")
    }

    pub fn open_animated(query: &str) -> Self {
        Self::launch(query, "--force-prefers-no-reduced-motion")
    }

    /// The browser offers WebGPU, through a software adapter. The site is also its proxy, so that no request can go anywhere else.
    fn launch(query: &str, motion: &str) -> Self {
        let site = Site::serve();
        let address = site.address(0);
        let browser = Browser::new(LaunchOptions {
            // Chromium will not start its sandbox as root.
            sandbox: !is_root(),
            enable_gpu: true,
            window_size: Some((1280, 900)),
            idle_browser_timeout: PATIENCE,
            proxy_server: Some(&address),
            args: ["--enable-unsafe-webgpu", "--disable-quic", "--disable-component-update", motion]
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
        tab.navigate_to(&format!("{}{query}", site.url(0))).unwrap().wait_until_navigated().unwrap();
        let page = Self { scratch, tab, _browser: browser, site };
        page.await_script("document.querySelectorAll('input[type=file]').length == 1 || null");
        page
    }

    pub fn reload(&self) {
        self.evaluate("window.isOld = true; location.reload()");
        let is_new = || {
            self.tab
                .evaluate("!window.isOld && !!document.querySelector('input[type=file]')", false)
                .ok()?
                .value
        };
        wait_until("the reload", || is_new().filter(|is_new| is_new == true));
    }

    pub fn visit(&self, fragment: &str) {
        self.evaluate(&format!(
            "new Promise(done => {{ addEventListener('hashchange', done); location.hash = {} }})",
            json!(fragment)
        ));
    }

    pub fn run_before_each_load(&self, script: &str) {
        let method = AddScriptToEvaluateOnNewDocument {
            source: script.into(),
            world_name: None,
            include_command_line_api: None,
            run_immediately: None,
        };
        self.tab.call_method(method).unwrap();
    }

    /// On both hosts.
    pub fn host(&self, path: &str, bytes: Vec<u8>) {
        self.site.records.lock().unwrap().files.insert(path.into(), bytes);
    }

    pub fn other_host(&self) -> String {
        self.site.url(1)
    }

    pub fn take_requests_to_other_host(&self) -> usize {
        std::mem::take(&mut self.site.records.lock().unwrap().requests_to_other_host)
    }

    /// The build that the worker's code was asked for under.
    pub fn requested_build(&self) -> String {
        let records = self.site.records.lock().unwrap();
        records.requests.iter().find_map(|url| url.split_once("worker_bg.wasm?build=")).unwrap().1.into()
    }

    /// Its value, once that is not null.
    pub fn await_script(&self, script: &str) -> Value {
        wait_until(script, || Some(self.evaluate(script)).filter(|value| !value.is_null()))
    }

    pub fn await_done(&self) {
        self.wait_for_value("phase", "done");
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

    /// As a slider or a field is set.
    pub fn set(&self, selector: &str, value: &str) {
        self.alter(selector, &format!("element.value = {}", json!(value)));
    }

    /// And waits for the answer.
    pub fn choose(&self, selector: &str, option: &str) {
        self.alter(
            selector,
            &format!(
                "element.selectedIndex = [...element.options].findIndex(option => option.text == '{option}')"
            ),
        );
        self.await_script("document.querySelector('[data-testid=phase]')?.textContent != 'Reading' || null");
    }

    fn alter(&self, selector: &str, script: &str) {
        self.tab.wait_for_element(selector).unwrap();
        let tell = "for (const name of ['input', 'change']) element.dispatchEvent(new Event(name, { bubbles: true }))";
        self.evaluate(&format!(
            "{{ const element = document.querySelector({}); {script}; {tell} }}",
            json!(selector)
        ));
    }

    pub fn press(&self, selector: &str, key: &str) {
        self.tab.wait_for_element(selector).unwrap().focus().unwrap();
        self.tab.press_key(key).unwrap();
    }

    pub fn pick(&self, path: &Path) {
        self.pick_all(&[path]);
    }

    pub fn pick_all(&self, paths: &[&Path]) {
        let paths: Vec<_> = paths.iter().map(|path| path.to_str().unwrap()).collect();
        self.tab.find_element("input[type=file]").unwrap().set_input_files(&paths).unwrap();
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
