//! A worker that takes a share of the search. It has no network, so it loads quickly.

use std::sync::Arc;

use frontend::{Answer, Errand, link};
use shared::search::team::Member;

fn main() {
    let mut member = None;
    link::listen(&Answer::Loaded, move |errand| {
        let answer = match errand {
            Errand::Join(source, seat) => {
                member = source.read().ok().map(|loaded| Member::new(Arc::new(loaded.instance), seat));
                member.as_ref().map(|_| Answer::Joined)
            }
            Errand::Obey(order) => member.as_mut().and_then(|member| member.obey(&order)).map(Answer::Report),
        };
        answer.iter().for_each(link::answer);
    });
}
