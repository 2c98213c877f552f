//! Several searches on one instance. They share no memory, only messages, so threads and browser
//! workers can carry them alike.
//!
//! The team works in rounds. In each, the lead gives one order to every member, itself included,
//! and gathers their reports for the next order. The plan does not depend on who is quickest.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::routes::RouteReport;
use super::{Progress, Search, begin};
use crate::delegation::{OwnSearch, Revision, Task};
use crate::instance::Instance;
use crate::plan::Plan;
use crate::random::seeded;
use crate::segments::Instability;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    /// The lead's is 0.
    pub index: usize,
    pub count: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Report {
    Routes(RouteReport),
    Tour(Plan),
    /// The answer to `Order::Revise`.
    Revised(Revision),
}

impl Report {
    pub fn routes(&self) -> Option<&RouteReport> {
        if let Self::Routes(report) = self { Some(report) } else { None }
    }

    pub fn revision(self) -> Option<Revision> {
        if let Self::Revised(revision) = self { Some(revision) } else { None }
    }

    pub fn tour(&self) -> Option<&Plan> {
        if let Self::Tour(plan) = self { Some(plan) } else { None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Order {
    /// It has no answer.
    Begin {
        plan: Plan,
        seed: u64,
        seats: usize,
    },
    Round {
        reports: Vec<Report>,
        iterations: u64,
        progress: Progress,
    },
    /// It has no answer.
    Advise(Instability),
    /// A task for each of the first members after the lead. The others answer that they gained nothing.
    Revise(Vec<Task>),
}

/// The lead's line to the other members.
pub trait Crew {
    /// Settles who takes part, before the first order. Returns their number, without the lead.
    fn muster(&mut self) -> usize;

    /// Hands the order to each member, without waiting for them.
    fn send(&mut self, order: &Arc<Order>);

    /// Each member's answer to a round, by seat. `None` if one of them has failed.
    fn gather(&mut self) -> impl Future<Output = Option<Vec<Report>>>;
}

/// The crew of a search that works alone.
pub struct Nobody;

impl Crew for Nobody {
    fn muster(&mut self) -> usize {
        0
    }

    fn send(&mut self, _: &Arc<Order>) {}

    async fn gather(&mut self) -> Option<Vec<Report>> {
        Some(Vec::new())
    }
}

pub struct Member {
    instance: Arc<Instance>,
    seat: Seat,
    search: Option<Box<dyn Search>>,
    has_improved: bool,
}

impl Member {
    pub fn new(instance: Arc<Instance>, index: usize) -> Self {
        Self { instance, seat: Seat { index, count: 1 }, search: None, has_improved: false }
    }

    pub fn obey(&mut self, order: &Order) -> Option<Report> {
        match order {
            Order::Begin { plan, seed, seats } => {
                self.seat.count = *seats;
                self.search =
                    Some(begin(self.instance.clone(), plan, seeded(*seed, 1 + self.seat.index as u64)));
                None
            }
            Order::Round { reports, iterations, progress } => {
                let (search, has_team) = (self.search.as_mut()?, self.seat.count > 1);
                self.has_improved |= has_team && search.confer(self.seat, reports, *progress);
                self.has_improved |= search.run(*iterations, *progress);
                has_team.then(|| search.report())
            }
            Order::Advise(instability) => {
                self.search.as_mut()?.advise(instability);
                None
            }
            Order::Revise(tasks) => {
                let revision =
                    tasks.get(self.seat.index - 1).and_then(|task| task.run(&self.instance, &OwnSearch).ok());
                Some(Report::Revised(revision.unwrap_or_default()))
            }
        }
    }
}

/// The member that gives the orders, and holds the team's best plan.
pub struct Lead {
    member: Member,
    seed: u64,
    reports: Vec<Report>,
}

impl Lead {
    pub fn begin(instance: Arc<Instance>, plan: Plan, seed: u64, crew: &mut impl Crew) -> Self {
        let order = Arc::new(Order::Begin { plan, seed, seats: 1 + crew.muster() });
        crew.send(&order);
        let mut member = Member::new(instance, 0);
        member.obey(&order);
        Self { member, seed, reports: Vec::new() }
    }

    /// The iterations that the next round should have, where the caller would ask one search for `alone`.
    pub fn round_length(&self, alone: u64) -> u64 {
        self.member
            .search
            .as_ref()
            .filter(|_| self.member.seat.count > 1)
            .map_or(alone, |search| search.round_length())
    }

    /// Gives each member `iterations`. Returns whether the best plan improved. What the crew finds
    /// is taken in by the next round, so the last one should have no iterations.
    pub async fn round(&mut self, iterations: u64, progress: Progress, crew: &mut impl Crew) -> bool {
        let order =
            Arc::new(Order::Round { reports: std::mem::take(&mut self.reports), iterations, progress });
        let needs_crew = self.member.seat.count > 1 && iterations > 0;
        if needs_crew {
            crew.send(&order);
        }
        self.reports.extend(self.member.obey(&order));
        let has_improved = std::mem::take(&mut self.member.has_improved);
        if needs_crew {
            match crew.gather().await {
                Some(reports) => self.reports.extend(reports),
                // The lost member's routes are lost too, so go on alone from the best plan.
                None => {
                    *self = Self::begin(
                        self.member.instance.clone(),
                        self.best().unwrap_or_default(),
                        self.seed,
                        &mut Nobody,
                    )
                }
            }
        }
        has_improved
    }

    pub fn wants_advice(&self, progress: Progress) -> bool {
        self.member.search.as_ref().is_some_and(|search| search.wants_advice(progress))
    }

    pub fn advise(&mut self, instability: Instability, crew: &mut impl Crew) {
        let order = Arc::new(Order::Advise(instability));
        crew.send(&order);
        self.member.obey(&order);
    }

    pub fn best(&self) -> Option<Plan> {
        self.member.search.as_ref()?.best()
    }
}
