//! What needs the user's attention: an error, or a link's wish to fetch from another host.

use web_sys::Url;
use yew::{Html, html};

use crate::app::App;
use crate::browser;
use crate::message::{Action, Message};

pub fn notices(app: &App) -> Html {
    let foreign = app.awaiting_consent.iter().filter(|url| !browser::is_beside_the_page(url));
    let mut hosts: Vec<_> = foreign.map(Url::host).collect();
    hosts.sort();
    hosts.dedup();
    html! {
        <>
            if let Some(alert) = &app.session.alert {
                <div class="notice alarm">
                    <p role="alert" data-testid="error">{ alert }</p>
                    <button aria-label="Dismiss the message" onclick={app.send.reform(|_| Message::Act(Action::DismissAlert))}>{ "×" }</button>
                </div>
            }
            if !hosts.is_empty() {
                <div class="notice">
                    <p role="alert" data-testid="consent">
                        { format!("This link names files at {}. Fetching them tells that host, and any that it redirects to, your network address.", hosts.join(" and ")) }
                    </p>
                    <button class="primary" data-testid="fetch" onclick={app.send.reform(|_| Message::Consented(true))}>{ "Fetch" }</button>
                    <button data-testid="decline" onclick={app.send.reform(|_| Message::Consented(false))}>{ "No" }</button>
                </div>
            }
        </>
    }
}
