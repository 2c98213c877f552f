//! The page's markup. The user's text only ever goes into it as text.

mod chart;
mod driver_sheets;
mod method;
mod notices;
mod options_form;
mod player;
mod routes;
mod sharing;
mod sheet;
mod sources;
mod stage;
mod status;

use yew::{Html, html};

pub use self::driver_sheets::driver_sheets;
use self::method::Method;
use self::options_form::OptionsForm;
use self::sheet::Sheet;
pub use self::sources::OPENING_SAMPLE;
use self::sources::Sources;
use crate::app::App;
use crate::message::Message;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Plan,
    Method,
    Stops,
    Share,
}

const TABS: [(Tab, &str); 4] =
    [(Tab::Plan, "Plan"), (Tab::Method, "Method"), (Tab::Stops, "Stops"), (Tab::Share, "Share")];

pub fn page(app: &App) -> Html {
    let (session, send) = (&app.session, &app.send);
    let tabs = TABS.map(|(tab, name)| {
        let (onclick, test_id) = (send.reform(move |_| Message::Open(tab)), format!("tab-{}", name.to_lowercase()));
        html! { <button data-testid={test_id} aria-pressed={(app.tab == tab).to_string()} {onclick}>{ name }</button> }
    });
    let panel = match app.tab {
        Tab::Plan => session.run.as_ref().map(|run| routes::plan(app, run)),
        Tab::Method => Some(html! { <Method choices={session.choices} models={session.models.clone()} {send} /> }),
        Tab::Stops => session.desk.as_ref().map(|desk| {
            let (subject, question) = (&desk.subject, desk.refusal.as_ref().and_then(|refusal| refusal.question.clone()));
            html! { <><OptionsForm {subject} {question} {send} /><Sheet {subject} refusal={desk.refusal.clone()} epoch={desk.epoch} {send} /></> }
        }),
        Tab::Share => Some(sharing::sharing(app)),
    };
    let is_wide =
        app.tab == Tab::Stops && session.desk.as_ref().is_some_and(|desk| desk.subject.preview.is_some());
    html! {
        <div class={if is_wide { "page wide" } else { "page" }}>
            <header>
                <h1><span class="logo" />{ "Routeloom" }</h1>
                <p class="quiet">{ "Routes planned in your browser. Your stops never leave this machine." }</p>
                <Sources {send} />
            </header>
            <div class="notices">{ notices::notices(app) }</div>
            { stage::stage(app) }
            <aside>
                { status::status(app) }
                <nav class="tabs" aria-label="Panels">{ for tabs }</nav>
                { panel.unwrap_or_default() }
            </aside>
        </div>
    }
}
