//! The loop of LNS, L2D and an external solver: choose routes, cut them, take a step, keep a gain.

use std::collections::HashSet;
use std::sync::Arc;

use rand::RngExt;
use rand::seq::SliceRandom;
use shared::delegation::{
    Backbone, Group, Job, Ledger, OwnSearch, Revision, Task, disjoint, neighbouring_routes,
};
use shared::event::{Event, Segmentation};
use shared::instance::Instance;
use shared::plan::Plan;
use shared::random::Random;
use shared::search::team::{Crew, Order, Report};
use shared::segments::marks;

use super::SolveError;
use super::method::{Method, Search};
use super::rule::{Rule, Situation};
use crate::device::read_back;
use crate::guide::Surveyor;

/// Groups are ranked anew once about this share of the routes has had a step. Ranking takes as
/// long as the plan is large, so on a large one it must serve many steps.
const SHARE_PER_RANKING: f64 = 0.1;
/// The oracle leaves so few pieces that a step of the usual length would not find the expert's plan again.
const ORACLE_LENGTHENING: u64 = 4;

pub struct Delegator {
    instance: Arc<Instance>,
    method: Method,
    backbone: Arc<dyn Backbone>,
    surveyor: Option<Surveyor>,
    ledger: Ledger,
    random: Random,
    seats: usize,
    /// They share no route. The last is next.
    queue: Vec<Group>,
    /// The groups on which L2D has gained nothing since the last gain anywhere.
    fruitless: HashSet<Group>,
    /// Our own turn, and the groups of everyone who has one, ours first.
    round: Option<(Turn, Vec<Group>)>,
}

/// A task is begun in a step of its own, so that a caller can time the guiding alone.
enum Turn {
    Chosen(Task),
    Begun(Box<Job>),
}

impl Delegator {
    /// `plan` must be feasible. `None` if the method takes no steps.
    pub fn new(
        instance: Arc<Instance>,
        method: &Method,
        plan: Plan,
        random: Random,
        crew: &mut impl Crew,
    ) -> Option<Self> {
        let (backbone, seats): (Arc<dyn Backbone>, _) = match &method.search {
            Search::Anneal => return None,
            Search::Lns | Search::L2d(_) => (Arc::new(OwnSearch), 1 + crew.muster()),
            Search::External(backbone) => (backbone.clone(), 1),
        };
        Some(Self {
            surveyor: matches!(method.search, Search::L2d(_)).then(|| Surveyor::new(&instance)),
            ledger: Ledger::new(&instance, plan),
            method: method.clone(),
            instance,
            backbone,
            random,
            seats,
            queue: Vec::new(),
            fruitless: HashSet::new(),
            round: None,
        })
    }

    pub fn best(&self) -> Plan {
        self.ledger.plan(self.instance.problem())
    }

    pub fn is_between_steps(&self) -> bool {
        self.round.is_none()
    }

    /// Does a little work, and returns our iterations if that ends a step. A new step has at most
    /// `left` iterations, and at 0 the step under way is cut short.
    pub async fn advance(
        &mut self,
        left: u64,
        crew: &mut impl Crew,
        mut report: impl FnMut(Event),
    ) -> Result<u64, SolveError> {
        let Some((turn, groups)) = self.round.take() else {
            if left > 0 {
                self.begin_round(left, crew, report).await?;
            }
            return Ok(0);
        };
        let mut job = match turn {
            Turn::Chosen(_) if left == 0 => return Ok(0),
            Turn::Chosen(task) => Box::new(task.begin(&self.instance, &*self.backbone)?),
            Turn::Begun(job) => job,
        };
        if left > 0 && !job.advance()? {
            self.round = Some((Turn::Begun(job), groups));
            return Ok(0);
        }
        let mut revisions = vec![job.end()?];
        let iterations = revisions[0].iterations;
        // The crew's steps cannot be cut short, so they are not waited for when the time is over.
        if groups.len() > 1 && left > 0 {
            match crew.gather().await {
                Some(reports) => revisions.extend(reports.into_iter().filter_map(Report::revision)),
                None => self.seats = 1,
            }
        }
        groups.iter().zip(revisions).for_each(|(group, revision)| self.enter(group, revision, &mut report));
        Ok(iterations)
    }

    fn enter(&mut self, group: &Group, revision: Revision, mut report: impl FnMut(Event)) {
        let edges =
            group.iter().map(|&route| self.ledger.routes()[route].len() + self.instance.stops().start).sum();
        report(Event::Stepped { edges, changed: revision.changed.len() });
        if revision.gain > 0 {
            report(Event::PlanImproved);
            self.fruitless.clear();
        } else if self.surveyor.is_some() {
            self.fruitless.insert(group.clone());
        }
        self.ledger.enter(&self.instance, group, revision);
    }

    async fn begin_round(
        &mut self,
        left: u64,
        crew: &mut impl Crew,
        mut report: impl FnMut(Event),
    ) -> Result<(), SolveError> {
        if self.queue.len() < self.seats {
            self.ledger.tidy();
            self.queue = self.next_groups().await?;
            self.queue.reverse();
        }
        let groups = self.queue.split_off(self.queue.len().saturating_sub(self.seats));
        let mut tasks = Vec::new();
        for group in &groups {
            let mut task = self.ledger.task(&self.instance, group, tasks.is_empty(), self.random.random());
            task.most_iterations = left;
            self.cut(&mut task, &mut report).await?;
            tasks.push(task);
        }
        let own = tasks.remove(0);
        if !tasks.is_empty() {
            crew.send(&Arc::new(Order::Revise(tasks)));
        }
        self.round = Some((Turn::Chosen(own), groups));
        Ok(())
    }

    async fn cut(&mut self, task: &mut Task, mut report: impl FnMut(Event)) -> Result<(), SolveError> {
        let Some(rule) = &self.method.rule else { return Ok(()) };
        let (part, cutting) = (task.part(&self.instance), self.backbone.cutting());
        let (instance, open) = (&*part.instance, &cutting.open_stops(&part.instance, &mut self.random));
        let look_ahead = |seed: u64| {
            let cuts = cutting.window.map(|_| marks(instance.node_count(), open.iter().copied()));
            Ok(Task { cuts, seed, ..task.clone() }.run(&self.instance, &*self.backbone)?.changed)
        };
        let age = |stop| self.ledger.history(part.originals[stop]).unchanged;
        let situation = Situation {
            instance,
            plan: &part.plan,
            open,
            experience: task.experience,
            age: &age,
            look_ahead: &look_ahead,
        };
        let (cuts, Segmentation { routes, probabilities }) =
            rule.cut(&situation, cutting, &mut self.random).await?;
        let routes = routes.iter().map(|segments| part.outward(segments)).collect();
        report(Event::Segmented(Segmentation { routes, probabilities }));
        task.cuts = Some(cuts);
        task.lengthening = if matches!(rule, Rule::Oracle) { ORACLE_LENGTHENING } else { 1 };
        Ok(())
    }

    /// The most promising first.
    async fn next_groups(&mut self) -> Result<Vec<Group>, SolveError> {
        let routes = self.ledger.routes();
        if self.backbone.takes_whole_plans() {
            return Ok(vec![(0..routes.len()).collect()]);
        }
        let mut groups = neighbouring_routes(&self.instance, routes);
        if groups.iter().all(|group| self.fruitless.contains(group)) {
            self.fruitless.clear();
        }
        groups.retain(|group| !self.fruitless.contains(group));
        groups.shuffle(&mut self.random);
        if let (Search::L2d(selector), Some(surveyor)) = (&self.method.search, &self.surveyor) {
            let promises =
                read_back(selector.promise(&surveyor.features(&self.instance, &self.ledger, &groups)))
                    .await?;
            let mut ranked: Vec<_> = promises.into_iter().zip(groups).collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            groups = ranked.into_iter().map(|(_, group)| group).collect();
        }
        let wanted = (SHARE_PER_RANKING * routes.len() as f64 / groups[0].len() as f64) as usize;
        Ok(disjoint(groups, routes.len(), wanted.max(1).next_multiple_of(self.seats)))
    }
}
