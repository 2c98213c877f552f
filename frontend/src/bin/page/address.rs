//! The page's address: settings in its query or its fragment, and a shared instance in its fragment.

use std::rc::Rc;

use frontend::{Choice, Choices, MOST_WORKERS};
use gloo::utils::window;
use serde_json::{Value, from_value, json};
use shared::generate::Sample;
use shared::refusal::{Refusal, quote};
use wasm_bindgen::JsValue;
use web_sys::{Url, UrlSearchParams};

const LINK_VERSION: &str = "1";
/// Mail and chat programs cut longer links.
const MOST_LINKED_CHARACTERS: usize = 30_000;

pub enum Linked {
    Sample(Sample),
    Packed(Rc<str>),
}

pub struct Address {
    pub choices: Choices,
    pub instance: Option<Linked>,
    /// An instance, a matrix, a plan or weights to fetch.
    pub files: Vec<Url>,
}

/// The fragment's, and then the query's.
struct Parameters(Vec<UrlSearchParams>);

impl Parameters {
    fn all(&self, name: &str) -> Vec<String> {
        self.0
            .iter()
            .flat_map(|part| part.get_all(name).to_vec())
            .filter_map(|value| value.as_string())
            .collect()
    }

    fn parsed<T>(
        &self,
        name: &str,
        remedy: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, Refusal> {
        let parse = |text: &String| parse(text).ok_or_else(|| refusal(name, text, remedy));
        self.all(name).first().map(parse).transpose()
    }

    fn choice<C: Choice>(&self, name: &str) -> Result<Option<C>, Refusal> {
        let keys: Vec<_> = C::ALL.iter().map(|entry| entry.1).collect();
        self.parsed(name, &format!("Write one of {}", keys.join(", ")), C::of_key)
    }
}

fn refusal(name: &str, value: &str, remedy: &str) -> Refusal {
    Refusal::new(format!("the address has the {name} {}", quote(value)), remedy)
}

pub fn parse_seconds(text: &str) -> Option<f64> {
    text.parse().ok().filter(|seconds| (0.0..f64::INFINITY).contains(seconds))
}

fn parse_sample(text: &str) -> Option<Sample> {
    let [problem, distribution, stops, seed] = *text.split(',').collect::<Vec<_>>() else { return None };
    Some(Sample {
        problem: from_value(problem.into()).ok()?,
        distribution: from_value(distribution.into()).ok()?,
        stops: stops.parse().ok()?,
        capacity: None,
        seed: seed.parse().ok()?,
    })
}

pub fn read() -> Result<Address, Refusal> {
    let location = window().location();
    let parts = [location.hash().map(|hash| hash.trim_start_matches('#').to_owned()), location.search()];
    let parameters =
        Parameters(parts.iter().flatten().flat_map(|part| UrlSearchParams::new_with_str(part)).collect());
    parameters.parsed("v", "Open the link in a newer Routeloom", |version| {
        (version == LINK_VERSION).then_some(())
    })?;
    let workers = |text: &str| text.parse().ok().filter(|workers| (1..=MOST_WORKERS).contains(workers));
    let choices = Choices {
        backbone: parameters.choice("model")?.unwrap_or_default(),
        search: parameters.choice("search")?.unwrap_or_default(),
        segment: parameters.choice("segment")?.unwrap_or_default(),
        seconds: parameters.parsed("time", "Write a number of seconds", parse_seconds)?,
        seed: parameters
            .parsed("seed", "Write a whole number", |text| text.parse().ok())?
            .unwrap_or_default(),
        processor: parameters.choice("device")?,
        workers: parameters.parsed(
            "workers",
            &format!("Write a number from 1 to {MOST_WORKERS}"),
            workers,
        )?,
    };
    let sample = parameters.parsed(
        "sample",
        "Write a problem, a distribution, a size and a seed, as in cvrp,x,300,1",
        parse_sample,
    )?;
    let packed = parameters.all("data").first().map(|text| Linked::Packed(text.as_str().into()));

    let (base, mut files) = (location.href().unwrap_or_default(), Vec::new());
    for name in ["instance", "matrix", "plan", "weights"] {
        for path in parameters.all(name) {
            let url = Url::new_with_base(&path, &base)
                .ok()
                .filter(|url| matches!(url.protocol().as_str(), "http:" | "https:"));
            files.push(url.ok_or_else(|| {
                refusal(name, &path, "Name a file beside the page, or give its https address")
            })?);
        }
    }
    Ok(Address { choices, instance: sample.map(Linked::Sample).or(packed), files })
}

/// `None` if the instance is too large for one.
pub fn link(instance: &Linked, choices: &Choices) -> Option<String> {
    let instance = match instance {
        Linked::Packed(text) if text.len() > MOST_LINKED_CHARACTERS => return None,
        Linked::Packed(text) => format!("data={text}"),
        Linked::Sample(Sample { problem, distribution, stops, seed, .. }) => {
            let name = |value: Value| value.as_str().unwrap_or_default().to_owned();
            format!("sample={},{},{stops},{seed}", name(json!(problem)), name(json!(distribution)))
        }
    };
    let (location, Choices { backbone, search, segment, seconds, seed, .. }) = (window().location(), choices);
    let time = seconds.map(|seconds| format!("&time={seconds}")).unwrap_or_default();
    Some(format!(
        "{}{}#v={LINK_VERSION}&model={}&search={}&segment={}&seed={seed}{time}&{instance}",
        location.origin().ok()?,
        location.pathname().ok()?,
        backbone.key(),
        search.key(),
        segment.key()
    ))
}

/// So that a reload opens the saved work, and not the link that it began with. A link to hosted files
/// stays until the user brings their own, because its weights are not saved.
pub fn forget_instance(has_own: bool) -> Result<(), JsValue> {
    if !has_own && read().is_ok_and(|address| !address.files.is_empty()) {
        return Ok(());
    }
    let url = Url::new(&window().location().href()?)?;
    url.set_hash("");
    ["sample", "data", "instance", "matrix", "plan", "weights"]
        .iter()
        .for_each(|name| url.search_params().delete(name));
    window().history()?.replace_state_with_url(&JsValue::NULL, "", Some(&url.href()))
}
