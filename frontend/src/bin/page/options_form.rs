//! The capacity, the fleet and the depot. It opens by itself when a file needs one of them.

use frontend::Subject;
use shared::formats::{InstanceOptions, parse_amount};
use shared::refusal::{Question, Refusal, quote};
use web_sys::HtmlInputElement;
use yew::{Callback, Html, NodeRef, Properties, SubmitEvent, component, html, use_effect_with, use_node_ref};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub subject: Subject,
    pub question: Option<Question>,
    pub on_submit: Callback<Result<InstanceOptions, Refusal>>,
}

fn input(field: &NodeRef) -> Option<HtmlInputElement> {
    field.cast()
}

/// `None` if the field is empty.
fn parsed<T>(field: &NodeRef, name: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>, Refusal> {
    let text = input(field).map(|input| input.value()).filter(|text| !text.trim().is_empty());
    text.map(|text| {
        parse(text.trim())
            .ok_or_else(|| Refusal::new(format!("the {name} is {}", quote(&text)), "Write a plain number"))
    })
    .transpose()
}

#[component]
pub fn OptionsForm(Props { subject: Subject { file, options }, question, on_submit }: &Props) -> Html {
    let fields = [use_node_ref(), use_node_ref(), use_node_ref()];
    // The fields are set only when the options change, so that a redraw never undoes typing.
    use_effect_with((options.clone(), question.clone(), fields.clone()), |(options, question, fields)| {
        let values = [
            options.capacity.map(|amount| amount.to_string()),
            options.vehicles.map(|count| count.to_string()),
            options.depot.clone(),
        ];
        let questions = [Some(Question::Capacity), None, Some(Question::Depot)];
        for ((field, value), answers) in fields.iter().zip(values).zip(questions) {
            if let Some(input) = input(field) {
                input.set_value(&value.unwrap_or_default());
                if answers.is_some() && answers == *question {
                    let _ = input.focus();
                }
            }
        }
    });

    let column = match question {
        Some(Question::IgnoreColumn(column)) => Some(column.clone()),
        _ => None,
    };
    let action = column.as_ref().map_or("Plan".into(), |column| format!("Ignore {} and plan", quote(column)));
    let (ignored, [capacity, vehicles, depot]) = (options.ignored_columns.clone(), fields.clone());
    let onsubmit = on_submit.reform(move |event: SubmitEvent| {
        event.prevent_default();
        Ok(InstanceOptions {
            rounding: None,
            capacity: parsed(&capacity, "capacity", parse_amount)?,
            vehicles: parsed(&vehicles, "number of vehicles", |text| text.parse().ok())?,
            depot: parsed(&depot, "depot", |text| Some(text.to_owned()))?,
            ignored_columns: ignored.iter().cloned().chain(column.clone()).collect(),
        })
    });
    let [capacity, vehicles, depot] = fields;
    html! {
        <details open={question.is_some()}>
            <summary>{ format!("Capacity, vehicles and depot of {file}") }</summary>
            <form {onsubmit}>
                <label>{ "Capacity" }<input name="capacity" inputmode="decimal" placeholder="per vehicle" ref={capacity} /></label>
                <label>{ "Vehicles" }<input name="vehicles" inputmode="numeric" placeholder="as the file allows" ref={vehicles} /></label>
                <label>{ "Depot" }<input name="depot" placeholder="a stop's name" ref={depot} /></label>
                <button class="primary">{ action }</button>
            </form>
        </details>
    }
}
