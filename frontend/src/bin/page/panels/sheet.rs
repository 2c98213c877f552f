//! A spreadsheet's preview, where its columns are given their uses and its rows are edited.

use std::rc::Rc;

use frontend::{Request, Subject};
use gloo::timers::callback::Timeout;
use gloo::utils::document;
use shared::formats::{ColumnUse, PREVIEW_ROWS, Preview, SheetEdit};
use shared::refusal::{Place, Refusal};
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::{
    Callback, Event, Html, NodeRef, Properties, SubmitEvent, TargetCast, component, html, use_effect_with,
    use_memo, use_node_ref,
};

use crate::message::{Action, Message};
use crate::numbers::counted;

/// The panel above changes its height just after an answer, so an error is scrolled to only then.
const SETTLING_MS: u32 = 100;
const USES: [(ColumnUse, &str); 9] = [
    (ColumnUse::Other, "Carried along"),
    (ColumnUse::Name, "Name"),
    (ColumnUse::Latitude, "Latitude"),
    (ColumnUse::Longitude, "Longitude"),
    (ColumnUse::X, "X"),
    (ColumnUse::Y, "Y"),
    (ColumnUse::Demand, "Demand"),
    (ColumnUse::Capacity, "Capacity"),
    (ColumnUse::DepotMark, "Depot mark"),
];

#[derive(PartialEq, Properties)]
pub struct Props {
    pub subject: Rc<Subject>,
    pub refusal: Option<Refusal>,
    pub epoch: usize,
    pub send: Callback<Message>,
}

struct Editor<'a> {
    subject: &'a Rc<Subject>,
    preview: &'a Preview,
    refusal: Option<&'a Refusal>,
    epoch: usize,
    act: Callback<Action>,
}

#[component]
pub fn Sheet(Props { subject, refusal, epoch, send }: &Props) -> Html {
    let width = subject.preview.as_ref().map_or(0, |preview| preview.header.len());
    let new_cells = use_memo(width, |&width| (0..width).map(|_| NodeRef::default()).collect::<Vec<_>>());
    use_effect_with(refusal.clone(), |_| {
        let fault = || document().query_selector(".sheet .fault").ok().flatten();
        let timer = Timeout::new(SETTLING_MS, move || {
            fault().iter().for_each(|row| row.scroll_into_view_with_bool(false))
        });
        move || drop(timer)
    });
    let Some(preview) = &subject.preview else {
        return html! {
            <p class="quiet">
                { "A spreadsheet's stops can be edited here. Start from the " }<a href="template.csv" download="template.csv">{ "template" }</a>{ "." }
            </p>
        };
    };
    let editor =
        Editor { subject, preview, refusal: refusal.as_ref(), epoch: *epoch, act: send.reform(Message::Act) };
    let fields = new_cells.clone();
    let onsubmit = editor.act.reform(move |event: SubmitEvent| {
        event.prevent_default();
        let take = |input: HtmlInputElement| {
            let text = input.value();
            input.set_value("");
            text
        };
        Action::Edit(SheetEdit::Add { cells: fields.iter().filter_map(NodeRef::cast).map(take).collect() })
    });
    let new_cell = |(field, header): (&NodeRef, &String)| {
        html! { <td><input form="new-stop" data-testid="new-cell" aria-label={format!("New stop: {header}")} placeholder={header.clone()} ref={field} /></td> }
    };
    html! {
        <section>
            <form id="new-stop" hidden=true {onsubmit} />
            <div class="sheet">
                <table>
                    <thead>
                        <tr><th scope="col">{ "Row" }</th>{ for (0..width).map(|column| editor.heading(column)) }<td /></tr>
                        { editor.fault_at(preview.header_place) }
                    </thead>
                    <tbody>{ for preview.rows.iter().map(|(row, place, cells)| editor.row(*row, *place, cells)) }</tbody>
                    <tfoot>
                        <tr>
                            <td />{ for new_cells.iter().zip(&preview.header).map(new_cell) }
                            <td><button form="new-stop" data-testid="add-stop" aria-label="Add the stop">{ "Add" }</button></td>
                        </tr>
                    </tfoot>
                </table>
            </div>
            { editor.footer() }
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct UseChoiceProps {
    used: ColumnUse,
    header: String,
    onchange: Callback<Event>,
}

#[component]
fn UseChoice(UseChoiceProps { used, header, onchange }: &UseChoiceProps) -> Html {
    let select = use_node_ref();
    // Once the user has chosen, an option's `selected` no longer counts.
    use_effect_with((*used, select.clone()), |(used, select)| {
        if let (Some(select), Some(index)) =
            (select.cast::<HtmlSelectElement>(), USES.iter().position(|option| option.0 == *used))
        {
            select.set_selected_index(index as i32);
        }
    });
    html! {
        <select data-testid="column" aria-label={format!("The use of the column {header}")} ref={select} {onchange}>
            { for USES.map(|(_, name)| html! { <option>{ name }</option> }) }
        </select>
    }
}

impl Editor<'_> {
    fn heading(&self, column: usize) -> Html {
        let (subject, header) = (self.subject.clone(), &self.preview.header[column]);
        let onchange = self.act.reform(move |event: Event| {
            let chosen =
                USES[event.target_unchecked_into::<HtmlSelectElement>().selected_index().max(0) as usize].0;
            let mut options = subject.source.options.clone();
            options.column_uses.retain(|_, &mut other| other != chosen || chosen == ColumnUse::Other);
            options.column_uses.insert(column, chosen);
            Action::SetOptions(Ok(options))
        });
        let used = self.preview.uses[column];
        html! {
            <th scope="col">
                <span>{ header }</span>
                <UseChoice {used} header={header.clone()} {onchange} />
            </th>
        }
    }

    fn fault_at(&self, place: Place) -> Html {
        let Some(refusal) = self.refusal.filter(|refusal| refusal.place == Some(place)) else {
            return Html::default();
        };
        html! {
            <tr class="fault">
                <td colspan={(self.preview.header.len() + 2).to_string()}><p data-testid="row-error">{ format!("{}. {}.", refusal.cause, refusal.remedy) }</p></td>
            </tr>
        }
    }

    fn row(&self, row: usize, place: Place, cells: &[String]) -> Html {
        let cell = |(column, (text, header)): (usize, (&String, &String))| {
            let onchange = self.act.reform(move |event: Event| {
                Action::Edit(SheetEdit::Set {
                    row,
                    column,
                    text: event.target_unchecked_into::<HtmlInputElement>().value(),
                })
            });
            // As a default and not a value, so that the answer to one edit does not undo the typing of the next.
            html! { <td><input aria-label={format!("{header}, {place}")} ~defaultValue={text.clone()} {onchange} /></td> }
        };
        let (Place::Row(number) | Place::Line(number)) = place;
        let onclick = self.act.reform(move |_| Action::Edit(SheetEdit::Remove { row }));
        html! {
            <key={format!("{} {number}", self.epoch)}>
                <tr data-testid="sheet-row">
                    <th scope="row">{ number }</th>
                    { for cells.iter().zip(&self.preview.header).enumerate().map(cell) }
                    <td><button data-testid="remove-stop" aria-label={format!("Remove {place}")} {onclick}>{ "×" }</button></td>
                </tr>
                { self.fault_at(place) }
            </>
        }
    }

    fn footer(&self) -> Html {
        let (&Preview { first_row, row_count, .. }, edits) =
            (self.preview, self.subject.source.options.edits.len());
        let turn_to = |row: usize| {
            let subject = self.subject.clone();
            self.act.reform(move |_| Action::Send(Request::Preview(subject.source.clone(), row)))
        };
        html! {
            <div class="row">
                <p class="quiet">{ format!("{}. Edits go on from the current plan, and leave your file as it is.", counted(row_count, "row")) }</p>
                <button data-testid="undo" disabled={edits == 0} onclick={self.act.reform(|_| Action::UndoEdit)}>{ "Undo" }</button>
                if row_count > PREVIEW_ROWS {
                    <button aria-label="Earlier rows" disabled={first_row == 0} onclick={turn_to(first_row.saturating_sub(PREVIEW_ROWS))}>{ "‹" }</button>
                    <button aria-label="Later rows" disabled={first_row + PREVIEW_ROWS >= row_count} onclick={turn_to(first_row + PREVIEW_ROWS)}>{ "›" }</button>
                }
            </div>
        }
    }
}
