//! Cost against seconds of search, for this run and those before it on the same instance.

use shared::drawing::route_colour;
use yew::{Html, html};

use crate::numbers::rough;
use crate::run_view::{Curve, RunView};

const SIZE: [f64; 2] = [340.0, 116.0];
/// Left, right, top and bottom of the plot.
const FRAME: [f64; 4] = [1.0, 339.0, 16.0, 98.0];
/// So that colour is never all that tells two runs apart.
const DASHES: [&str; 5] = ["none", "6 3", "2 3", "8 3 2 3", "1 2"];

pub fn chart(run: &RunView) -> Html {
    let curves: Vec<&Curve> = [&run.curve].into_iter().chain(&run.earlier_curves).collect();
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let best_known = run.scene.benchmark.as_ref().map(|benchmark| benchmark.best_known);
    let costs = || points().map(|point| point.1).chain(best_known);
    let (least, most) = (costs().fold(f64::INFINITY, f64::min), costs().fold(0.0, f64::max));
    let longest = points().map(|point| point.0).fold(run.search.seconds, f64::max).max(0.1);
    // Most is gained in the first moments and the last percent is the one in question, so both axes are square roots.
    let x = |seconds: f64| FRAME[0] + (FRAME[1] - FRAME[0]) * (seconds / longest).sqrt();
    let y = |cost: f64| {
        FRAME[3] - (FRAME[3] - FRAME[2]) * ((cost - least) / (most - least).max(f64::MIN_POSITIVE)).sqrt()
    };
    let line = |(index, curve): (usize, &&Curve)| {
        let steps = curve.points.iter().enumerate().map(|(at, &(seconds, cost))| match at {
            0 => format!("M{:.1} {:.1}", x(seconds), y(cost)),
            _ => format!("H{:.1}V{:.1}", x(seconds), y(cost)),
        });
        let end = (index == 0 && !curve.points.is_empty()).then(|| format!("H{:.1}", x(run.search.seconds)));
        html! { <path data-testid="curve" d={steps.chain(end).collect::<String>()} stroke={route_colour(index)} stroke-dasharray={DASHES[index]} /> }
    };
    let level = |cost: f64| match &run.scene.benchmark {
        Some(benchmark) if cost == benchmark.best_known => format!("best known {}", rough(cost)),
        Some(benchmark) => format!("{} ({:+.1}%)", rough(cost), benchmark.gap(cost)),
        None => rough(cost),
    };
    let text = |x: f64, y: f64, anchor: &'static str, text: String| html! { <text x={x.to_string()} y={y.to_string()} text-anchor={anchor}>{ text }</text> };
    let entry = |(index, curve): (usize, &&Curve)| {
        html! {
            <li>
                <svg viewBox="0 0 22 6" aria-hidden="true"><path d="M0 3H22" stroke={route_colour(index)} stroke-dasharray={DASHES[index]} /></svg>
                <span>{ &curve.label }</span>
                <span>{ curve.points.last().map(|&(seconds, cost)| format!("{} at {seconds:.1} s", rough(cost))) }</span>
            </li>
        }
    };
    html! {
        <figure class="chart">
            <svg viewBox={format!("0 0 {} {}", SIZE[0], SIZE[1])} role="img" aria-label="The best cost against the seconds of search">
                <path class="rule" d={format!("M{0} {2}H{1}M{0} {3}H{1}M{4} {2}V{3}", FRAME[0], FRAME[1], FRAME[2], FRAME[3], x(longest / 4.0))} />
                { for curves.iter().enumerate().rev().map(line) }
                if least < most {
                    { text(FRAME[1], FRAME[2] - 5.0, "end", level(most)) }
                    { text(FRAME[0], FRAME[3] - 5.0, "start", level(least)) }
                    { text(FRAME[0], FRAME[3] + 14.0, "start", "0 s".into()) }
                    { text(x(longest / 4.0), FRAME[3] + 14.0, "middle", format!("{:.2} s", longest / 4.0)) }
                    { text(FRAME[1], FRAME[3] + 14.0, "end", format!("{longest:.1} s")) }
                }
                { text(FRAME[0], FRAME[2] - 5.0, "start", "Cost against search time".into()) }
            </svg>
            if curves.len() > 1 {
                <ul class="quiet">{ for curves.iter().enumerate().map(entry) }</ul>
            }
        </figure>
    }
}
