//! The figures of the current run, and what can be done with it.

use frontend::{Phase, Processor, Request, SearchEffort};
use shared::event::Origin;
use shared::formats::short;
use shared::instance::Problem;
use yew::{Callback, Html, html};

use crate::view_model::RunView;

fn localised(number: f64) -> String {
    js_sys::Number::from(number).to_locale_string("en").into()
}

/// While `is_reading`, a new input is on its way to replace the run.
pub fn status(run: &RunView, is_reading: bool, send: &Callback<Request>) -> Html {
    let scene = &run.scene;
    let (phase_key, phase) = match run.phase {
        _ if is_reading => ("constructing", "Reading"),
        Phase::Constructing => ("constructing", "Constructing"),
        Phase::Improving => ("improving", "Improving"),
        Phase::Done => ("done", "Done"),
    };
    let (origin_key, origin) = match run.origin {
        Origin::Policy => ("policy", "Neural policy"),
        Origin::Savings => ("savings", "Savings"),
        Origin::Plan => ("plan", "Your plan"),
    };
    let device = match scene.processor {
        Processor::WebGpu => "WebGPU",
        Processor::Cpu => "CPU",
    };
    let cost = run.best.as_ref().map(|&(_, cost)| short(cost));
    let stops = scene.points.len() - usize::from(scene.problem == Problem::Cvrp);
    let downloads = scene.formats.iter().map(|&format| {
        let onclick = send.reform(move |_| Request::Export(format));
        let label = format!("Download the plan as .{}", format.extension());
        html! {
            <button data-testid={format!("download-{}", format.extension())} aria-label={label} disabled={cost.is_none()} {onclick}>
                { format!(".{}", format.extension()) }
            </button>
        }
    });
    html! {
        <section>
            <h2 data-testid="name">{ &scene.name }</h2>
            <dl>
                <dt>{ "Cost" }</dt>
                <dd data-testid="cost" data-value={cost.map(|cost| cost.to_string())}>{ cost.map_or("–".into(), localised) }</dd>
                if let (Some(benchmark), Some(cost)) = (&scene.benchmark, cost) {
                    <dt>{ "Gap to best known" }</dt><dd data-testid="gap">{ format!("{:+.2}%", benchmark.gap(cost)) }</dd>
                }
                <dt>{ "Stops" }</dt><dd>{ localised(stops as f64) }</dd>
                <dt>{ "Routes" }</dt><dd data-testid="routes">{ run.route_count() }</dd>
                <dt>{ "Time" }</dt><dd>{ format!("{:.1} s", run.seconds) }</dd>
                <dt>{ "Phase" }</dt><dd data-testid="phase" data-value={phase_key} aria-live="polite">{ phase }</dd>
                <dt>{ "First plan" }</dt><dd data-testid="origin" data-value={origin_key}>{ origin }</dd>
                <dt>{ "Built on" }</dt><dd data-testid="device" data-value={scene.processor.key()}>{ device }</dd>
                if let SearchEffort { workers, iterations: iterations @ 1.. } = run.search {
                    <dt>{ "Workers" }</dt><dd data-testid="workers" data-value={workers.to_string()}>{ workers }</dd>
                    <dt>{ "Iterations each" }</dt>
                    <dd data-testid="iterations" data-value={iterations.to_string()}>{ localised(iterations as f64) }</dd>
                }
            </dl>
            { for scene.notes.iter().map(|note| html! { <p class="quiet" data-testid="note">{ note }</p> }) }
            <button class="primary" data-testid="stop" disabled={run.phase == Phase::Done} onclick={send.reform(|_| Request::Stop)}>{ "Stop" }</button>
            <p class="quiet">{ "Download the plan:" }</p>
            <div class="buttons">{ for downloads }</div>
        </section>
    }
}
