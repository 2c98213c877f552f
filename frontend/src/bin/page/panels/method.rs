//! The choice of model and search. Each change solves the instance anew, beside the runs before it.

use frontend::{Backbone, Choice, Choices, Model};
use web_sys::HtmlInputElement;
use yew::{Callback, Event, Html, Properties, TargetCast, component, html};

use crate::address::parse_seconds;
use crate::message::{Action, Message};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub choices: Choices,
    pub models: Vec<Model>,
    pub send: Callback<Message>,
}

fn group<C: Choice>(
    title: &'static str,
    test_id: &'static str,
    chosen: Option<C>,
    hint: &'static str,
    choose: &Callback<C>,
) -> Html {
    let buttons = C::ALL.iter().map(|&(choice, _, name)| {
        let onclick = choose.reform(move |_| choice);
        html! { <button data-testid={test_id} aria-pressed={(Some(choice) == chosen).to_string()} {onclick}>{ name }</button> }
    });
    html! { <fieldset><legend>{ title }</legend><div class="buttons">{ for buttons }</div><p class="quiet">{ hint }</p></fieldset> }
}

/// The browser explains a value that is not valid.
fn on_valid(choose: &Callback<Choices>, read: impl Fn(&str) -> Option<Choices> + 'static) -> Callback<Event> {
    let choose = choose.clone();
    Callback::from(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        read(&input.value())
            .filter(|_| input.report_validity())
            .into_iter()
            .for_each(|choices| choose.emit(choices));
    })
}

#[component]
pub fn Method(Props { choices, models, send }: &Props) -> Html {
    let (choices, act) = (*choices, send.reform(Message::Act));
    let choose = act.reform(Action::Choose);
    let backbone: Option<Backbone> =
        Some(choices.backbone).filter(|_| !models.iter().any(|model| model.is_policy));
    let on_time = on_valid(&choose, move |text| Some(Choices { seconds: parse_seconds(text), ..choices }));
    let on_seed = on_valid(&choose, move |text| Some(Choices { seed: text.parse().ok()?, ..choices }));
    let own = models.iter().enumerate().map(|(index, model)| {
        html! {
            <details>
                <summary>{ format!("The recipe of {}", model.file.name) }</summary>
                <pre data-testid="recipe">{ &model.recipe }</pre>
                <button onclick={act.reform(move |_| Action::ForgetModel(index))}>{ "Stop using it" }</button>
            </details>
        }
    });
    html! {
        <section>
            { group("First plan", "model", backbone, "A network picks each next stop. Drop a .safetensors file to use your own.", &act.reform(Action::ChooseBackbone)) }
            { for own }
            { group(
                "Search", "search", Some(choices.search),
                "Annealing works on the whole plan. LNS re-solves a few neighbouring routes at a time, and L2D lets a network choose them.",
                &choose.reform(move |search| Choices { search, ..choices }),
            ) }
            { group(
                "Segments", "segment", Some(choices.segment),
                "L2Seg predicts which edges will stay, and the search spends its time on the rest. It has not made these searches faster, so Auto leaves it off.",
                &choose.reform(move |segment| Choices { segment, ..choices }),
            ) }
            <div class="fields">
                <label>{ "Seconds of search" }
                    <input name="time" type="number" min="0" step="any" placeholder="by size" value={choices.seconds.map(|seconds| seconds.to_string()).unwrap_or_default()} onchange={on_time} />
                </label>
                <label>{ "Seed" }<input name="seed" type="number" min="0" required=true value={choices.seed.to_string()} onchange={on_seed} /></label>
            </div>
            <button data-testid="again" onclick={act.reform(|_| Action::SolveAgain)}>{ "Solve again" }</button>
            <p class="quiet">{ "Runs on one instance share the chart. Set the seconds to compare them at equal budgets." }</p>
        </section>
    }
}
