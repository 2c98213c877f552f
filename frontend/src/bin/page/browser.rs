//! The page's dealings with the browser: its address, and files in and out.

use frontend::{MOST_WORKERS, NamedBytes, Processor, Settings};
use gloo::file::futures::read_as_bytes;
use gloo::file::{Blob, FileList, ObjectUrl};
use gloo::utils::{document, window};
use shared::formats::check_size;
use shared::refusal::{Refusal, quote};
use wasm_bindgen::JsCast;
use web_sys::{HtmlAnchorElement, UrlSearchParams};

pub fn settings() -> Result<Settings, Refusal> {
    let parameters =
        window().location().search().and_then(|query| UrlSearchParams::new_with_str(&query)).ok();
    let parameter = |name: &str| parameters.as_ref()?.get(name);
    let refuse = |name: &str, value: &str, remedy: &str| {
        Refusal::new(format!("the address has the {name} {}", quote(value)), remedy)
    };
    let processor = parameter("device").map(|key| {
        let known = [Processor::WebGpu, Processor::Cpu].into_iter().find(|processor| processor.key() == key);
        known.ok_or_else(|| refuse("device", &key, "Write device=webgpu or device=cpu"))
    });
    let seconds = parameter("time").map(|text| {
        text.parse()
            .ok()
            .filter(|seconds| (0.0..f64::INFINITY).contains(seconds))
            .ok_or_else(|| refuse("time", &text, "Write a number of seconds"))
    });
    let workers = parameter("workers").map(|text| {
        text.parse()
            .ok()
            .filter(|workers| (1..=MOST_WORKERS).contains(workers))
            .ok_or_else(|| refuse("workers", &text, &format!("Write a number from 1 to {MOST_WORKERS}")))
    });
    let reduced = window().match_media("(prefers-reduced-motion: reduce)").ok().flatten();
    Ok(Settings {
        processor: processor.transpose()?,
        seconds: seconds.transpose()?,
        workers: workers.transpose()?,
        is_motion_reduced: reduced.is_some_and(|query| query.matches()),
    })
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

/// The download lasts as long as the returned address is kept.
pub fn download(file: &NamedBytes) -> Option<ObjectUrl> {
    let address = ObjectUrl::from(Blob::new(file.bytes.as_slice()));
    let link: HtmlAnchorElement = document().create_element("a").ok()?.unchecked_into();
    link.set_href(&address);
    link.set_download(&file.name);
    link.click();
    Some(address)
}
