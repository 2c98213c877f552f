//! The controls for the policy's steps.

use shared::instance::{DEPOT, Node, Problem};
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::{Callback, Event, Html, InputEvent, TargetCast, html};

use crate::playback::Control;
use crate::run_view::RunView;

const PACES: [(Option<f64>, &str); 5] = [
    (None, "Speed"),
    (Some(1.0), "1 a second"),
    (Some(5.0), "5 a second"),
    (Some(25.0), "25 a second"),
    (Some(500.0), "500 a second"),
];
const NAMED_CANDIDATES: usize = 3;

fn icon(path: &'static str) -> Html {
    html! { <svg viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg> }
}

pub fn player(run: &RunView, control: &Callback<Control>) -> Html {
    let playback = &run.playback;
    let (position, total) = (playback.position(), playback.steps.len());
    let oninput = control.reform(|event: InputEvent| {
        Control::Seek(event.target_unchecked_into::<HtmlInputElement>().value_as_number())
    });
    let onchange = control.reform(|event: Event| {
        Control::Pace(
            PACES[event.target_unchecked_into::<HtmlSelectElement>().selected_index().max(0) as usize].0,
        )
    });
    let name = |node: Node| {
        if node == DEPOT && run.scene.problem == Problem::Cvrp {
            "the depot"
        } else {
            run.scene.labels[node].as_str()
        }
    };
    let odds = playback.steps.get(position).filter(|_| !playback.is_playing).map(|next| {
        let named = next.odds.iter().take(NAMED_CANDIDATES).filter(|odds| odds.1 >= 0.005);
        let named = named.map(|&(node, chance)| format!("{} ({:.0}%)", name(node), 100.0 * chance));
        let named = named.collect::<Vec<_>>().join(", ");
        format!(" · next: {}", if named.is_empty() { name(next.to) } else { &named })
    });
    let (toggle, shape) = if playback.is_playing {
        ("Pause", "M3 2h4v12H3zM9 2h4v12H9z")
    } else {
        ("Play the construction", "M4 2l10 6-10 6z")
    };
    html! {
        <div class="player" role="group" aria-label="The policy's steps">
            <button data-testid="step-back" aria-label="One step back" onclick={control.reform(|_| Control::Step(-1.0))}>{ icon("M3 3h2v10H3zM13 3v10L6 8z") }</button>
            <button class="primary" data-testid="play" aria-label={toggle} onclick={control.reform(|_| Control::Toggle)}>{ icon(shape) }</button>
            <button data-testid="step" aria-label="One step on" onclick={control.reform(|_| Control::Step(1.0))}>{ icon("M11 3h2v10h-2zM3 3v10l7-5z") }</button>
            <input type="range" data-testid="scrubber" aria-label="Steps played" min="0" max={total.to_string()} value={position.to_string()} {oninput} />
            <select aria-label="Speed" {onchange}>
                { for PACES.map(|(pace, name)| html! { <option selected={pace == playback.pace}>{ name }</option> }) }
            </select>
            <p class="quiet" data-testid="steps" data-value={position.to_string()}>{ format!("Step {position} of {total}") }{ odds }</p>
        </div>
    }
}
