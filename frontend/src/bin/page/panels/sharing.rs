//! The link to a run, and what this browser keeps.

use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::{Callback, FocusEvent, Html, Properties, TargetCast, component, html, use_state};

use crate::address::{self, Linked};
use crate::app::App;
use crate::browser;
use crate::message::{Action, Message};
use crate::run_view::{Provenance, RunView};

fn link_to(run: &RunView) -> Option<String> {
    let instance = match run.provenance {
        Provenance::Sample(sample) => Linked::Sample(sample),
        Provenance::Own | Provenance::Passing => Linked::Packed(run.scene.subject.packed.clone()?),
    };
    address::link(&instance, &run.scene.choices)
}

pub fn sharing(app: &App) -> Html {
    let (run, keeping) = (app.session.run.as_ref(), &app.session.keeping);
    let own = keeping.own.as_ref().filter(|_| run.is_none_or(|run| run.provenance != Provenance::Own));
    let carries_stops = run.is_some_and(|run| !matches!(run.provenance, Provenance::Sample(_)));
    html! {
        <section>
            <h3>{ "A link to this run" }</h3>
            if let Some(link) = run.and_then(link_to) {
                <Link {link} />
                <p class="quiet">
                    { if carries_stops { "It holds your whole file, with the settings and the seed. " } else { "It holds the sample, the settings and the seed. " } }
                    { "They are in its fragment, which browsers do not send to any server." }
                    { if app.session.models.is_empty() { "" } else { " To add your own weights, host them beside the page and append &weights=FILE." } }
                </p>
            } else {
                <p class="quiet">{ "This instance is too large for a link. Host its file beside the page, and name it with #instance=FILE." }</p>
            }
            <h3>{ "Kept in this browser" }</h3>
            <p class="quiet" data-testid="kept">
                { if keeping.is_paused { "Nothing is kept now. The next run will be." } else { "A reload brings back your last instance and its best plan." } }
            </p>
            <div class="buttons">
                if let Some(name) = own {
                    <button data-testid="reopen" onclick={app.send.reform(|_| Message::Act(Action::Reopen))}>{ format!("Reopen {name}") }</button>
                }
                <button data-testid="clear" onclick={app.send.reform(|_| Message::Act(Action::ClearSaved))}>{ "Clear what is kept" }</button>
            </div>
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct LinkProps {
    link: String,
}

#[component]
fn Link(LinkProps { link }: &LinkProps) -> Html {
    let copied = use_state(|| None::<(String, bool)>);
    let label = match copied.as_ref().filter(|copied| &copied.0 == link) {
        None => "Copy",
        Some((_, true)) => "Copied",
        Some((_, false)) => "Copy it by hand",
    };
    let text = link.clone();
    let onclick = Callback::from(move |_| {
        let (text, copied) = (text.clone(), copied.clone());
        spawn_local(async move { copied.set(Some((text.clone(), browser::copy(&text).await.is_ok()))) });
    });
    let onfocus =
        Callback::from(|event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select());
    html! {
        <div class="row">
            <input class="link" data-testid="link" aria-label="The link" readonly=true value={link.clone()} {onfocus} />
            <button {onclick} aria-live="polite">{ label }</button>
        </div>
    }
}
