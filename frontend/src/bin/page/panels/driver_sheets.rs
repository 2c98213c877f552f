//! A page for each driver. The style sheet shows them only in print, and then nothing else.

use yew::{Html, html};

use crate::session::Session;

pub fn driver_sheets(session: &Session) -> Html {
    let (Some([header, visits @ ..]), Some(run)) = (session.driver_sheets.as_deref(), &session.run) else {
        return Html::default();
    };
    let sheet = |visits: &[Vec<String>]| {
        let row = |cells: &Vec<String>| html! { <tr>{ for cells[1..].iter().map(|cell| html! { <td>{ cell }</td> }) }<td /></tr> };
        html! {
            <article data-testid="driver-sheet">
                <h2>{ format!("{}: route {}", run.scene.name, visits[0][0]) }</h2>
                <table>
                    <thead><tr>{ for header[1..].iter().map(|cell| html! { <th>{ cell }</th> }) }<th>{ "Done" }</th></tr></thead>
                    <tbody>{ for visits.iter().map(row) }</tbody>
                </table>
            </article>
        }
    };
    html! { <div class="driver-sheets">{ for visits.chunk_by(|a, b| a[0] == b[0]).map(sheet) }</div> }
}
