//! The choice of the network that builds the first plan.

use frontend::{Backbone, Model};
use yew::{Callback, Html, html};

/// `chosen` is a backbone's name, or a dropped file's.
pub fn model_choice(chosen: &str, choose: &Callback<Model>) -> Html {
    let buttons = Backbone::ALL.map(|backbone| {
        let (is_chosen, onclick) = (backbone.name() == chosen, choose.reform(move |_| Model::Shipped(backbone)));
        html! { <button data-testid="model" aria-pressed={is_chosen.to_string()} {onclick}>{ backbone.name() }</button> }
    });
    html! {
        <section>
            <p class="quiet">{ "Build the first plan with one of these, or drop your own weights:" }</p>
            <div class="buttons">
                { for buttons }
                if Backbone::ALL.iter().all(|backbone| backbone.name() != chosen) {
                    <button data-testid="model" aria-pressed="true">{ chosen }</button>
                }
            </div>
        </section>
    }
}
