//! The figures of the current run, and the buttons that stop it or take it on.

use frontend::{Choice, Phase, Request};
use shared::event::Origin;
use shared::formats::short;
use yew::{Html, html};

use super::chart::chart;
use crate::app::App;
use crate::message::{Action, Message};
use crate::numbers::{counted, localised, rough};
use crate::run_view::RunView;

pub fn status(app: &App) -> Html {
    // What is on its way must not seem to have the last run's results.
    let run = app.session.run.as_ref().filter(|_| !app.session.is_reading());
    let (phase_key, phase) = match run.map(|run| run.phase) {
        None if app.session.is_reading() => ("constructing", "Reading"),
        None => {
            return html! { <section class="status"><p class="quiet">{ "There is no plan yet. Drop a file anywhere, or choose a sample." }</p></section> };
        }
        Some(Phase::Constructing | Phase::Waiting) => ("constructing", "Constructing"),
        Some(Phase::Improving) => ("improving", "Improving"),
        Some(Phase::Done) => ("done", "Done"),
    };
    let cost = run.and_then(|run| run.best.as_ref()).map(|best| short(best.cost));
    let gap = run
        .and_then(|run| run.scene.benchmark.as_ref())
        .zip(cost)
        .map(|(benchmark, cost)| benchmark.gap(cost));
    let is_in_kilometres = run.is_some_and(|run| run.scene.is_in_kilometres);
    let is_done = phase_key == "done";
    let action = if is_done { "Continue" } else { "Stop" };
    let onclick = app
        .send
        .reform(move |_| Message::Act(if is_done { Action::Continue } else { Action::Send(Request::Stop) }));
    html! {
        <section class="status">
            <div class="row">
                <h2 data-testid="name">{ run.map_or("…", |run| &run.scene.name) }</h2>
                <span class={format!("phase {phase_key}")} data-testid="phase" data-value={phase_key} aria-live="polite">{ phase }</span>
            </div>
            <div class="row">
                <p class="cost">
                    <span class="unseen">{ "Cost " }</span>
                    <strong data-testid="cost" data-value={cost.map(|cost| cost.to_string())}>{ cost.map_or("–".into(), if is_in_kilometres { rough } else { localised }) }</strong>
                    if is_in_kilometres { { " km" } }
                </p>
                // One button for both, so that it keeps the focus.
                <button class={if is_done { "" } else { "primary" }} data-testid={action.to_lowercase()} disabled={is_done && cost.is_none()} {onclick}>
                    { action }
                </button>
            </div>
            if let Some(file) = app.session.unplanned().filter(|_| run.is_some()) {
                <div class="notice alarm">
                    <p data-testid="outdated">{ format!("This plan and its exports are from before {file} was given or last changed.") }</p>
                    <button data-testid="discard" onclick={app.send.reform(|_| Message::Act(Action::DiscardUnplanned))}>{ "Go back to it" }</button>
                </div>
            }
            if let Some(gap) = gap {
                <p><strong data-testid="gap">{ format!("{gap:+.2}%") }</strong>{ " from the best known" }</p>
            }
            if let Some(run) = run {
                { facts(run) }
                { chart(run) }
                { for run.scene.notes.iter().map(|note| html! { <p class="quiet" data-testid="note">{ note }</p> }) }
                { for run.scene.models.iter().map(|model| html! { <p class="quiet" data-testid="note">{ &model.provenance }</p> }) }
            }
            if let Some(fault) = app.session.keeping.fault {
                <p class="quiet" data-testid="unsaved">{ format!("A reload would lose this plan, because {}. Download it to keep it.", fault.cause()) }</p>
            }
        </section>
    }
}

fn facts(run: &RunView) -> Html {
    let (origin_key, origin) = match run.origin {
        Origin::Policy => ("policy", "neural policy"),
        Origin::Savings => ("savings", "savings"),
        Origin::Plan => ("plan", "an earlier plan"),
    };
    let (processor, search) = (run.scene.processor, run.search);
    html! {
        <p class="quiet facts">
            <span>{ counted(run.stop_count(), "stop") }</span>
            if let Some(best) = &run.best {
                <span data-testid="routes">{ counted(best.plan.routes.len(), "route") }</span>
            }
            <span data-testid="origin" data-value={origin_key}>{ format!("from {origin}") }</span>
            <span data-testid="device" data-value={processor.key()}>{ processor.name() }</span>
            if search.iterations > 0 {
                <span data-testid="iterations" data-value={search.iterations.to_string()}>
                    { format!("{} in {:.1} s", counted(search.iterations as usize, "iteration"), search.seconds) }
                </span>
                <span data-testid="workers" data-value={search.workers.to_string()}>{ counted(search.workers, "worker") }</span>
            }
        </p>
    }
}
