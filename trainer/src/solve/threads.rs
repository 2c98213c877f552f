//! The search's crew, as threads.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use shared::instance::Instance;
use shared::search::team::{Crew, Member, Order, Report};

const POLLING: Duration = Duration::from_millis(2);

/// Each thread ends when this is dropped.
pub struct Threads(Vec<(Sender<Arc<Order>>, Receiver<Report>)>);

/// Polls before it sleeps, because a core that sleeps starts its next round late.
fn receive<T>(messages: &Receiver<T>) -> Option<T> {
    let started = Instant::now();
    while started.elapsed() < POLLING {
        if let Ok(message) = messages.try_recv() {
            return Some(message);
        }
        thread::yield_now();
    }
    messages.recv().ok()
}

impl Threads {
    pub fn spawn(instance: &Arc<Instance>, count: usize) -> Result<Self> {
        let spawn = |index: usize| {
            let ((order_sender, orders), (report_sender, reports)) = (channel::<Arc<Order>>(), channel());
            let mut member = Member::new(instance.clone(), index);
            let serve = move || {
                std::iter::from_fn(|| receive(&orders))
                    .filter_map(|order| member.obey(&order))
                    .try_for_each(|report| report_sender.send(report))
            };
            thread::Builder::new().spawn(serve).context("cannot start a thread")?;
            Ok((order_sender, reports))
        };
        (1..=count).map(spawn).collect::<Result<_>>().map(Self)
    }
}

impl Crew for Threads {
    fn muster(&mut self) -> usize {
        self.0.len()
    }

    fn send(&mut self, order: &Arc<Order>) {
        // A thread that has failed shows when its report is due.
        self.0.iter().for_each(|(orders, _)| drop(orders.send(order.clone())));
    }

    async fn gather(&mut self) -> Option<Vec<Report>> {
        self.0.iter().map(|(_, reports)| receive(reports)).collect()
    }
}
