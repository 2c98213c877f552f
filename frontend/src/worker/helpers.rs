//! The search's crew, as more workers. They load while the first plan is built.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use crate::link::{Link, scope};
use crate::{Answer, Errand, Source};
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use futures::future::{Either, select};
use gloo::timers::future::TimeoutFuture;
use shared::instance::Instance;
use shared::search::team::{Crew, Order, Report};

/// Each worker holds its own copy of the instance, so by default there are few.
const MOST_BY_DEFAULT: usize = 4;
/// A smaller instance is solved before a helper has loaded.
const LEAST_SHARED_NODES: usize = 100;
/// A worker that the browser has killed says nothing. The lead has done as much work by then.
const PATIENCE_MS: u32 = 5_000;

struct Helper {
    link: Rc<OnceCell<Link>>,
    has_joined: Rc<Cell<bool>>,
    /// `None` is a crash.
    reports: UnboundedReceiver<Option<Report>>,
}

pub struct Helpers(Vec<Helper>);

impl Helper {
    fn spawn(source: Source, seat: usize) -> Option<Self> {
        let (sender, reports) = unbounded();
        let helper = Self { link: Rc::default(), has_joined: Rc::default(), reports };
        let (link, has_joined) = (Rc::downgrade(&helper.link), helper.has_joined.clone());
        let hear = move |answer| match answer {
            Ok(Answer::Loaded) => {
                if let Some(link) = link.upgrade().as_deref().and_then(OnceCell::get) {
                    link.send(&Errand::Join(source.clone(), seat));
                }
            }
            Ok(Answer::Joined) => has_joined.set(true),
            Ok(Answer::Report(report)) => drop(sender.unbounded_send(Some(report))),
            Err(_) => drop(sender.unbounded_send(None)),
        };
        helper.link.set(Link::spawn("helper", hear).ok()?).ok()?;
        Some(helper)
    }
}

impl Helpers {
    /// `workers` counts the one that leads. By default one core is left to the page.
    pub fn spawn(source: &Source, instance: &Instance, workers: Option<usize>) -> Self {
        let cores = scope().navigator().hardware_concurrency() as usize;
        let usual = if instance.node_count() < LEAST_SHARED_NODES {
            1
        } else {
            cores.saturating_sub(1).min(MOST_BY_DEFAULT)
        };
        Self((1..workers.unwrap_or(usual)).map_while(|seat| Helper::spawn(source.clone(), seat)).collect())
    }

    pub fn have_joined(&self) -> bool {
        self.0.iter().all(|helper| helper.has_joined.get())
    }

    /// With the one that leads.
    pub fn workers(&self) -> usize {
        1 + self.0.len()
    }

    pub fn dismiss(&mut self) {
        self.0.clear();
    }
}

impl Crew for Helpers {
    /// The search does not wait for a helper that is still loading.
    fn muster(&mut self) -> usize {
        self.0.truncate(self.0.iter().take_while(|helper| helper.has_joined.get()).count());
        self.0.len()
    }

    fn send(&mut self, order: &Arc<Order>) {
        let errand = Errand::Obey(order.clone());
        self.0.iter().filter_map(|helper| helper.link.get()).for_each(|link| link.send(&errand));
    }

    async fn gather(&mut self) -> Option<Vec<Report>> {
        let (mut reports, mut deadline) = (Vec::new(), TimeoutFuture::new(PATIENCE_MS));
        for helper in &mut self.0 {
            if let Either::Left((Some(Some(report)), _)) = select(helper.reports.next(), &mut deadline).await
            {
                reports.push(report);
            } else {
                self.dismiss();
                return None;
            }
        }
        Some(reports)
    }
}
