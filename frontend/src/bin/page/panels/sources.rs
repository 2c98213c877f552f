//! Where an instance comes from: the file picker, and the samples.

use gloo::file::FileList;
use shared::generate::{Distribution, Sample};
use shared::instance::Problem;
use web_sys::HtmlInputElement;
use yew::{Callback, Event, Html, Properties, TargetCast, component, html, use_mut_ref};

use crate::message::{Action, Message};

/// It is being solved when a new visitor arrives.
pub const OPENING_SAMPLE: Sample =
    Sample { problem: Problem::Cvrp, distribution: Distribution::Long, stops: 400, capacity: None, seed: 2 };

type Kind = (Problem, Distribution, usize);

/// Without a kind, a spreadsheet.
const SAMPLES: [(&str, Option<Kind>); 5] = [
    ("Spreadsheet", None),
    ("600 stops", Some((Problem::Cvrp, Distribution::X, 600))),
    ("2,000 in clusters", Some((Problem::Cvrp, Distribution::Clustered, 2000))),
    ("30,000 stops", Some((Problem::Cvrp, Distribution::Long, 30_000))),
    ("Tour of 1,000", Some((Problem::Tsp, Distribution::Uniform, 1000))),
];

#[derive(PartialEq, Properties)]
pub struct Props {
    pub send: Callback<Message>,
}

#[component]
pub fn Sources(Props { send }: &Props) -> Html {
    let pick = send.reform(Message::Picked);
    let onchange = Callback::from(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let files = input.files().map(FileList::from);
        // Or picking the same file again, after mending it, would do nothing.
        input.set_value("");
        files.into_iter().for_each(|files| pick.emit(files));
    });
    let last_seed = use_mut_ref(|| 0);
    let buttons = SAMPLES.map(|(label, kind)| {
        let last_seed = last_seed.clone();
        let onclick = send.reform(move |_| {
            *last_seed.borrow_mut() += 1;
            let seed = *last_seed.borrow();
            Message::Act(match kind {
                Some((problem, distribution, stops)) => {
                    Action::Sample(Sample { problem, distribution, stops, capacity: None, seed })
                }
                None => Action::SampleSheet(seed),
            })
        });
        html! { <button data-testid="sample" {onclick}>{ label }</button> }
    });
    html! {
        <>
            <div class="samples" role="group" aria-label="Random samples">{ for buttons }</div>
            <label class="drop">
                <strong>{ "Drop or choose a file" }</strong>
                <span>{ "xlsx, CSV, CVRPLIB, TSPLIB; or paste rows" }</span>
                <input type="file" multiple=true {onchange} />
            </label>
        </>
    }
}
