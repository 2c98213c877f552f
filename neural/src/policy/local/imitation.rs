//! Learning the choices that would have built good plans.

use std::sync::Arc;

use burn::tensor::Tensor;
use rand::RngExt;
use shared::instance::{DEPOT, Instance, Node, Problem};
use shared::plan::Plan;
use shared::random::{Random, below};

use super::Network;
use super::features::Observations;
use super::rollout::Rollout;
use super::slots::Slots;
use super::terrain::Terrain;

/// Few enough that a batch spans many instances.
const CHOICES_PER_EXAMPLE: f64 = 12.0;

/// A plan to imitate. Its instance must be symmetric and have no fixed edges.
pub struct Example {
    terrain: Arc<Terrain>,
    plan: Plan,
}

impl Example {
    pub fn new(instance: Arc<Instance>, plan: Plan) -> Self {
        Self { terrain: Arc::new(Terrain::new(instance)), plan }
    }
}

/// The cross-entropy of about `size` random steps. A step whose choice is in no slot teaches
/// nothing and is left out, so there may be no loss.
pub fn imitation_loss(
    network: &Network,
    examples: &[Example],
    size: usize,
    random: &mut Random,
) -> Option<Tensor<1>> {
    let (mut observations, mut chosen, mut slots) = (Observations::default(), Vec::new(), Slots::default());
    for _ in 0..size {
        let Example { terrain, plan } = &examples[below(random, examples.len())];
        let mut rollout = Rollout::new(terrain.clone(), random.random());
        let choices = choices_of(terrain, plan, random);
        let share = CHOICES_PER_EXAMPLE / choices.len() as f64;
        for choice in choices {
            if rollout.is_done() || chosen.len() == size {
                break;
            }
            if random.random::<f64>() < share {
                slots.fill(&rollout);
                let offered = slots.nodes();
                if let Some(slot) =
                    offered.iter().position(|&node| node == choice).filter(|_| offered.len() > 1)
                {
                    observations.push(&rollout, &slots);
                    chosen.push(slot);
                }
            }
            rollout.advance(choice, |_| ());
        }
        if chosen.len() == size {
            break;
        }
    }
    (!chosen.is_empty()).then(|| -network.log_probabilities(&observations, &chosen).mean())
}

/// Choices that build `plan`, with each route in a random direction. A rollout may be done before
/// the last few, which are depots.
fn choices_of(terrain: &Terrain, plan: &Plan, random: &mut Random) -> Vec<Node> {
    let mut routes = plan.routes.clone();
    routes.iter_mut().filter(|_| random.random()).for_each(|route| route.reverse());
    if terrain.instance.problem() == Problem::Tsp {
        let mut tour = routes.concat();
        let start = below(random, tour.len());
        tour.rotate_left(start);
        return tour;
    }
    let mut place = vec![(0, 0); terrain.instance.node_count()];
    for (route, stops) in routes.iter().enumerate() {
        stops.iter().enumerate().for_each(|(position, &stop)| place[stop] = (route, position));
    }
    let mut choices = Vec::new();
    for (route, position) in terrain.farthest_first.iter().map(|&stop| place[stop]) {
        let stops = std::mem::take(&mut routes[route]);
        if let Some((backward, forward)) = stops.split_at_checked(position + 1) {
            choices.extend(backward.iter().rev().chain(&[DEPOT]).chain(forward).chain(&[DEPOT]));
        }
    }
    choices
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use shared::checker::certify;
    use shared::generate::{Distribution, Sample};
    use shared::instance::Problem;
    use shared::random::seeded;
    use shared::savings::savings;

    use super::{Rollout, Terrain, choices_of};

    #[test]
    fn the_choices_of_a_plan_rebuild_it() {
        for (seed, problem) in (0..20).zip([Problem::Cvrp, Problem::Tsp].into_iter().cycle()) {
            let sample = Sample { problem, distribution: Distribution::X, stops: 40, capacity: None, seed };
            let instance = Arc::new(sample.generate().unwrap());
            let plan = certify(&instance, savings(&instance)).unwrap();
            let terrain = Arc::new(Terrain::new(instance.clone()));
            let mut rollout = Rollout::new(terrain.clone(), false);
            for choice in choices_of(&terrain, plan.plan(), &mut seeded(seed, 1)) {
                if !rollout.is_done() {
                    rollout.advance(choice, |_| ());
                }
            }
            assert_eq!(rollout.cost() as f64, plan.cost());
            assert_eq!(certify(&instance, rollout.plan()).unwrap().cost(), plan.cost());
        }
    }
}
