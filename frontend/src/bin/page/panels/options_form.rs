//! The capacity, the fleet and the depot. The field that a file lacks gets the focus.

use std::rc::Rc;

use frontend::Subject;
use shared::formats::{InstanceOptions, parse_amount};
use shared::refusal::{Question, Refusal, quote};
use web_sys::HtmlInputElement;
use yew::{Callback, Html, NodeRef, Properties, SubmitEvent, component, html, use_effect_with, use_node_ref};

use crate::message::{Action, Message};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub subject: Rc<Subject>,
    pub question: Option<Question>,
    pub send: Callback<Message>,
}

fn input(field: &NodeRef) -> Option<HtmlInputElement> {
    field.cast()
}

/// `None` if the field is empty.
fn parsed<T>(field: &NodeRef, name: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>, Refusal> {
    let text = input(field).map(|input| input.value()).filter(|text| !text.trim().is_empty());
    text.map(|text| {
        parse(text.trim()).ok_or_else(|| {
            Refusal::new(
                format!("the {name} is {}", quote(&text)),
                "Write a plain number, such as 1000 or 8.5",
            )
        })
    })
    .transpose()
}

#[component]
pub fn OptionsForm(Props { subject, question, send }: &Props) -> Html {
    let (file, options) = (&subject.source.instance.name, &subject.source.options);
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
    let (options, [capacity, vehicles, depot]) = (options.clone(), fields.clone());
    let onsubmit = send.reform(Message::Act).reform(Action::SetOptions).reform(move |event: SubmitEvent| {
        event.prevent_default();
        Ok(InstanceOptions {
            capacity: parsed(&capacity, "capacity", parse_amount)?,
            vehicles: parsed(&vehicles, "number of vehicles", |text| text.parse().ok())?,
            depot: parsed(&depot, "depot", |text| Some(text.to_owned()))?,
            ignored_columns: options.ignored_columns.iter().cloned().chain(column.clone()).collect(),
            ..options.clone()
        })
    });
    let [capacity, vehicles, depot] = fields;
    html! {
        <form {onsubmit}>
            <h3>{ file }</h3>
            <div class="fields">
                <label>{ "Capacity" }<input name="capacity" inputmode="decimal" placeholder="the file's" ref={capacity} /></label>
                <label>{ "Vehicles" }<input name="vehicles" inputmode="numeric" placeholder="any number" ref={vehicles} /></label>
                <label>{ "Depot" }<input name="depot" placeholder="a stop's name" ref={depot} /></label>
            </div>
            <button class="primary" data-testid="plan">{ action }</button>
        </form>
    }
}
