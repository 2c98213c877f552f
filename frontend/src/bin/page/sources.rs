//! Where an instance comes from: the file picker, and the samples.

use gloo::file::FileList;
use shared::generate::{Distribution, Sample};
use shared::instance::Problem;
use web_sys::HtmlInputElement;
use yew::{Callback, Event, Html, Properties, TargetCast, component, html, use_mut_ref};

const SAMPLES: [(&str, Problem, Distribution, usize); 4] = [
    ("100 deliveries", Problem::Cvrp, Distribution::Uniform, 100),
    ("600 deliveries", Problem::Cvrp, Distribution::X, 600),
    ("2,000 in clusters", Problem::Cvrp, Distribution::Clustered, 2000),
    ("Tour of 1,000", Problem::Tsp, Distribution::Uniform, 1000),
];

#[derive(PartialEq, Properties)]
pub struct Props {
    pub on_files: Callback<FileList>,
    pub on_sample: Callback<Sample>,
}

#[component]
pub fn Sources(Props { on_files, on_sample }: &Props) -> Html {
    let on_files = on_files.clone();
    let onchange = Callback::from(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let files = input.files().map(FileList::from);
        // Or picking the same file again, after mending it, would do nothing.
        input.set_value("");
        files.into_iter().for_each(|files| on_files.emit(files));
    });
    let last_seed = use_mut_ref(|| 0);
    let buttons = SAMPLES.map(|(label, problem, distribution, stops)| {
        let last_seed = last_seed.clone();
        let onclick = on_sample.reform(move |_| {
            *last_seed.borrow_mut() += 1;
            Sample { problem, distribution, stops, capacity: None, seed: *last_seed.borrow() }
        });
        html! { <button data-testid="sample" {onclick}>{ label }</button> }
    });
    html! {
        <section>
            <label class="drop">
                <strong>{ "Drop or choose a file" }</strong>
                <span class="quiet">{ "CVRPLIB, TSPLIB, CSV or xlsx; or paste rows" }</span>
                <input type="file" multiple=true {onchange} />
            </label>
            <p class="quiet">
                { "Start from the " }<a href="template.csv" download="template.csv">{ "template" }</a>{ ", or try a random sample:" }
            </p>
            <div class="buttons">{ for buttons }</div>
        </section>
    }
}
