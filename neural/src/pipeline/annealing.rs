//! Our own search on the whole plan. A rule does not freeze anything here: before each stage it
//! tells the search where to ruin, and which stops to move together on its coarse levels.

use std::sync::Arc;

use shared::delegation::{OwnSearch, Task};
use shared::instance::{Instance, Node};
use shared::plan::Plan;
use shared::random::{Random, seeded};
use shared::search::Progress;
use shared::search::team::{Crew, Lead};
use shared::segments::changed_edges;

use super::rule::{Rule, Situation};
use super::{ITERATIONS_PER_STEP, SolveError};

/// Of the whole budget, for each of the oracle's look aheads.
const LOOK_AHEAD_SHARE: f64 = 0.3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Advice {
    NotDue,
    Due,
    Given,
}

pub struct Annealing {
    instance: Arc<Instance>,
    pub lead: Lead,
    rule: Option<Rule>,
    advice: Advice,
    /// The plan that the last advice was about.
    advised_on: Option<Plan>,
    random: Random,
}

impl Annealing {
    pub fn begin(
        instance: Arc<Instance>,
        plan: Plan,
        rule: Option<Rule>,
        seed: u64,
        crew: &mut impl Crew,
    ) -> Self {
        let lead = Lead::begin(instance.clone(), plan, seed, crew);
        Self {
            instance,
            lead,
            rule,
            advice: Advice::NotDue,
            advised_on: None,
            random: seeded(seed, u64::MAX),
        }
    }

    pub fn is_advice_due(&self) -> bool {
        self.advice == Advice::Due
    }

    /// Does a little work, and returns its iterations and whether the best plan improved. With none `left`, it winds up.
    pub async fn advance(
        &mut self,
        left: u64,
        progress: Progress,
        crew: &mut impl Crew,
    ) -> Result<(u64, bool), SolveError> {
        match self.advice {
            _ if left == 0 || self.rule.is_none() => {}
            Advice::NotDue if self.lead.wants_advice(progress) => {
                self.advice = Advice::Due;
                return Ok((0, false));
            }
            Advice::Due => {
                self.advice = Advice::Given;
                return self.advise(progress, crew).await.map(|()| (0, false));
            }
            Advice::NotDue | Advice::Given => self.advice = Advice::NotDue,
        }
        let batch = left.min(self.lead.round_length(ITERATIONS_PER_STEP));
        // A search that is over must not move on to the stage that its progress names.
        let progress = if left == 0 { Progress { spent: 0.0, ..progress } } else { progress };
        Ok((batch, self.lead.round(batch, progress, crew).await))
    }

    async fn advise(&mut self, progress: Progress, crew: &mut impl Crew) -> Result<(), SolveError> {
        let (Some(rule), Some(plan), instance) = (&self.rule, self.lead.best(), &*self.instance) else {
            return Ok(());
        };
        let mut ages = vec![1; instance.node_count()];
        for (from, to) in self.advised_on.iter().flat_map(|earlier| changed_edges(instance, &plan, earlier)) {
            (ages[from], ages[to]) = (0, 0);
        }
        let look_ahead = |seed: u64| {
            let (routes, vehicles) = (plan.routes.clone(), instance.limits().vehicles);
            let most_iterations = (LOOK_AHEAD_SHARE * progress.planned_iterations) as u64;
            let task = Task {
                routes,
                vehicles,
                cuts: None,
                experience: f64::INFINITY,
                lengthening: 1,
                most_iterations,
                seed,
            };
            let originals = task.part(instance).originals;
            let in_whole = |(from, to): (Node, Node)| (originals[from], originals[to]);
            Ok(task.run(instance, &OwnSearch)?.changed.into_iter().map(in_whole).collect())
        };
        let experience = progress.spent * progress.planned_iterations / instance.node_count() as f64;
        let open = &Vec::from_iter(instance.stops());
        let situation = Situation {
            instance,
            plan: &plan,
            open,
            experience,
            age: &|stop| ages[stop],
            look_ahead: &look_ahead,
        };
        let instability = rule.score(&situation, &mut self.random).await?;
        self.lead.advise(instability, crew);
        self.advised_on = Some(plan);
        Ok(())
    }
}
