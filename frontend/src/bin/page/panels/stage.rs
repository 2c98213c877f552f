//! The map, with its views above it and what explains the current one below.

use frontend::{Patterns, Rival};
use shared::formats::{SheetEdit, short};
use shared::instance::{DEPOT, Node, Problem};
use web_sys::HtmlInputElement;
use yew::{Html, InputEvent, TargetCast, html};

use super::player::player;
use crate::app::App;
use crate::map::{Gesture, Layer, ZOOM_STEP};
use crate::message::{Action, Message};
use crate::numbers::{counted, localised};
use crate::run_view::RunView;

const LAYERS: [(Layer, &str); 5] = [
    (Layer::Plan, "Routes"),
    (Layer::Policy, "Policy"),
    (Layer::Patterns, "EPR"),
    (Layer::Segments, "L2Seg"),
    (Layer::Rival, "Compare"),
];
const CANVAS_LABEL: &str = "The stops and their routes. Arrow keys pan, plus and minus zoom, 0 fits all, and N and P go through the stops.";

pub fn stage(app: &App) -> Html {
    let (run, shown) = (app.session.run.as_ref().filter(|_| !app.session.is_reading()), app.layer());
    let is_available = |layer: Layer| run.is_some_and(|run| layer.is_available(run));
    let layers = LAYERS.into_iter().filter(|&(layer, _)| layer != Layer::Rival || is_available(layer)).map(|(layer, name)| {
        html! {
            <button data-testid={format!("layer-{}", name.to_lowercase())} aria-pressed={(layer == shown).to_string()}
                disabled={!is_available(layer)} onclick={app.send.reform(move |_| Message::Show(layer))}>{ name }</button>
        }
    });
    let zooms = [
        ("Zoom in", "+", Gesture::Zoom(ZOOM_STEP, None)),
        ("Zoom out", "−", Gesture::Zoom(1.0 / ZOOM_STEP, None)),
        ("Fit all stops", "Fit", Gesture::Fit),
    ];
    let zooms = zooms.map(|(label, sign, gesture)| html! { <button aria-label={label} onclick={app.send.reform(move |_| Message::Map(gesture))}>{ sign }</button> });
    html! {
        <main>
            <div class="toolbar">
                <div class="tabs" role="group" aria-label="What the map shows">{ for layers }</div>
                <div class="buttons" role="group" aria-label="Zoom">{ for zooms }</div>
            </div>
            <div class={if run.is_some() { "map" } else { "map waiting" }}>
                <canvas ref={&app.map.canvas} tabindex="0" role="application" aria-label={CANVAS_LABEL} />
                <div aria-live="polite">{ run.zip(app.map.featured()).map(|(run, stop)| card(app, run, stop)) }</div>
                if run.is_none() && app.session.is_reading() {
                    <p class="quiet loading">{ "Reading…" }</p>
                }
            </div>
            <div class="caption">{ run.map(|run| caption(app, run, shown)) }</div>
        </main>
    }
}

fn card(app: &App, run: &RunView, stop: Node) -> Html {
    let (scene, is_cvrp) = (&run.scene, run.scene.problem == Problem::Cvrp);
    let place = run.place_of(stop).map(|(route, at)| format!("Route {}, stop {}", route + 1, at + 1));
    let demand = (is_cvrp && stop != DEPOT).then(|| format!("Demand: {}", localised(scene.demands[stop])));
    let others = scene
        .columns
        .iter()
        .filter(|(_, cells)| !cells[stop].is_empty())
        .map(|(header, cells)| format!("{header}: {}", cells[stop]));
    let lines = (is_cvrp && stop == DEPOT)
        .then(|| "The depot".to_owned())
        .into_iter()
        .chain(place)
        .chain(demand)
        .chain(others);
    // Rows are counted in the subject, which may since have become another file.
    let is_subject = app
        .session
        .desk
        .as_ref()
        .is_some_and(|desk| desk.subject.preview.is_some() && &desk.subject.source == run.source());
    let row = scene.positions[stop];
    html! {
        <div class="card" data-testid="card">
            <strong>{ &scene.labels[stop] }</strong>
            { for lines.map(|line| html! { <p class="quiet">{ line }</p> }) }
            if is_subject && app.map.picked == Some(stop) && stop != DEPOT {
                <button onclick={app.send.reform(move |_| Message::Act(Action::Edit(SheetEdit::Remove { row })))}>{ "Remove this stop" }</button>
            }
        </div>
    }
}

fn caption(app: &App, run: &RunView, layer: Layer) -> Html {
    match layer {
        Layer::Plan | Layer::Policy if !run.playback.steps.is_empty() => {
            player(run, &app.send.reform(Message::Play))
        }
        Layer::Plan | Layer::Policy => {
            html! { <p class="quiet">{ "Drag to pan, scroll or pinch to zoom, and point at a stop for its details." }</p> }
        }
        Layer::Patterns => patterns(app, run.patterns.as_ref()),
        Layer::Segments => segments(run),
        Layer::Rival => run.rival.as_ref().map(|rival| verdict(app, rival)).unwrap_or_default(),
    }
}

fn patterns(app: &App, patterns: Option<&Patterns>) -> Html {
    let [positive, negative] = patterns.map_or([0; 2], |patterns| patterns.windows);
    let oninput =
        app.send.reform(|event: InputEvent| {
            Message::SetPatternLength(
                event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize
            )
        });
    html! {
        <>
            <p class="legend" data-testid="patterns" data-value={format!("{positive} {negative}")}>
                <label>{ format!("K = {}", app.pattern_length) }<input type="range" name="k" min="2" max="8" value={app.pattern_length.to_string()} {oninput} /></label>
                <span class="key cool">{ counted(positive, "positive pattern") }</span>
                <span class="key warm">{ counted(negative, "negative pattern") }</span>
            </p>
            <p class="quiet">{ "EPR rewards the runs of K stops that a good rollout shares with the elite, and punishes those of a bad one that the elite lacks." }</p>
        </>
    }
}

fn segments(run: &RunView) -> Html {
    let (stops, reduced) = match &run.segmentation {
        Some(Ok(segmentation)) => segmentation.shrinkage(),
        Some(Err(cause)) => {
            return html! { <p class="quiet">{ format!("There are no segments, because {cause}.") }</p> };
        }
        None => return html! { <p class="quiet">{ "Asking the segmenter…" }</p> },
    };
    let subject = if run.is_segmenting {
        "The routes that the search is working on shrink"
    } else {
        "Frozen like this, the best plan shrinks"
    };
    html! {
        <>
            <p class="legend">
                <span class="key glow">{ "Chance of change" }</span><span class="key cool">{ "Frozen segment" }</span><span class="key dot">{ "Hypernode" }</span>
            </p>
            <p class="quiet" data-testid="shrinkage" data-value={format!("{stops} {reduced}")}>
                { format!("{subject} from {} to {}, by {:.0}%.", counted(stops, "stop"), counted(reduced, "node"), 100.0 * (1.0 - reduced as f64 / stops as f64)) }
            </p>
        </>
    }
}

fn verdict(app: &App, rival: &Rival) -> Html {
    let verdict = match rival.faults.as_slice() {
        [] => format!("{} is feasible, and costs {}.", rival.name, localised(short(rival.cost))),
        faults => format!("{} is not feasible: {}.", rival.name, faults.join("; ")),
    };
    html! {
        <div class="row">
            <p data-testid="verdict">{ verdict }</p>
            <button data-testid="continue-rival" onclick={app.send.reform(|_| Message::Act(Action::ContinueFromRival))}>{ "Continue from it" }</button>
        </div>
    }
}
