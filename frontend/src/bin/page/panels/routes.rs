//! The plan: its exports, and its routes.

use frontend::{Figures, Request};
use shared::drawing::route_colour;
use shared::instance::{Node, Problem};
use yew::{Html, html};

use crate::app::App;
use crate::message::{Action, Message};
use crate::numbers::{counted, localised, rough};
use crate::run_view::RunView;

/// A longer route's list of names would be no use to read.
const MOST_NAMED_STOPS: usize = 200;

pub fn plan(app: &App, run: &RunView) -> Html {
    let (scene, best) = (&run.scene, run.best.as_ref().filter(|_| !app.session.is_reading()));
    let request = |request: Request| app.send.reform(move |_| Message::Act(Action::Send(request.clone())));
    let downloads = scene.formats.iter().map(|&format| {
        let extension = format.extension();
        html! {
            <button data-testid={format!("download-{extension}")} aria-label={format!("Download the plan as .{extension}")}
                disabled={best.is_none()} onclick={request(Request::Export(format))}>{ format!(".{extension}") }</button>
        }
    });
    let route = |(index, (stops, figures)): (usize, (&Vec<Node>, &Figures))| {
        let is_selected = app.map.selected_route == Some(index);
        let names = || {
            stops
                .iter()
                .take(MOST_NAMED_STOPS)
                .map(|&stop| scene.labels[stop].as_str())
                .collect::<Vec<_>>()
                .join(" → ")
        };
        let style = format!(
            "--colour: {}; --load: {:.0}%",
            route_colour(index),
            100.0 * figures.load / scene.capacity.max(f64::MIN_POSITIVE)
        );
        html! {
            <li>
                <button data-testid="route" aria-pressed={is_selected.to_string()} {style} onclick={app.send.reform(move |_| Message::SelectRoute(index))}>
                    <span class="number">{ index + 1 }</span>
                    <span>{ counted(stops.len(), "stop") }</span>
                    if scene.problem == Problem::Cvrp {
                        <span class="load"><span class="unseen">{ "load " }</span>{ format!("{} / {}", localised(figures.load), localised(scene.capacity)) }</span>
                    }
                    <span class="length"><span class="unseen">{ "distance " }</span>{ rough(figures.length) }{ if scene.is_in_kilometres { " km" } else { "" } }</span>
                </button>
                if is_selected {
                    <p class="quiet">{ names() }{ if stops.len() > MOST_NAMED_STOPS { " …" } else { "" } }</p>
                }
            </li>
        }
    };
    html! {
        <section>
            <div class="buttons" role="group" aria-label="Exports">
                <button data-testid="print" disabled={best.is_none()} onclick={request(Request::DriverSheets)}>{ "Print driver sheets" }</button>
                { for downloads }
            </div>
            if let Some(best) = best {
                <p class="quiet route-heading" aria-hidden="true">
                    <span>{ "Route" }</span><span>{ if scene.problem == Problem::Cvrp { "Load" } else { "" } }</span><span>{ "Distance" }</span>
                </p>
                <ol class="routes">{ for best.plan.routes.iter().zip(&best.figures).enumerate().take(app.listed_routes).map(route) }</ol>
                if best.figures.len() > app.listed_routes {
                    <button onclick={app.send.reform(|_| Message::ListMoreRoutes)}>{ "List more routes" }</button>
                }
            }
        </section>
    }
}
