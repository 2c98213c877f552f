//! Rollouts under way. Their state stays on the device, and is read back only when they end.

use burn::tensor::{IndexingUpdateOp, Int, Tensor, TensorData, s};
use rand::RngExt;
use shared::instance::{DEPOT, Instance, Node};
use shared::plan::Plan;
use shared::random::Random;

use super::neighbourhood::{Atlas, Neighbourhood};
use super::scene::Scene;
use crate::device::{DeviceError, read_back};
use crate::layers::exponentials;
use crate::policy::{Attempt, CLOSED_SCORE};

/// What the network knows at a step. Each tensor is [V, R, ...].
#[derive(Clone)]
pub struct Situation {
    pub current_rows: Tensor<3, Int>,
    pub first_rows: Tensor<3, Int>,
    /// The share of the capacity that is left.
    pub room: Option<Tensor<3>>,
    /// [V, R, N]: 0 for a node that may come next.
    pub mask: Tensor<3>,
    pub neighbourhood: Option<Neighbourhood>,
}

impl Situation {
    /// The steps side by side, so that one pass scores them all.
    pub fn join(steps: Vec<Self>) -> Self {
        Self {
            current_rows: Tensor::cat(steps.iter().map(|step| step.current_rows.clone()).collect(), 1),
            first_rows: Tensor::cat(steps.iter().map(|step| step.first_rows.clone()).collect(), 1),
            room: steps
                .iter()
                .map(|step| step.room.clone())
                .collect::<Option<_>>()
                .map(|all| Tensor::cat(all, 1)),
            mask: Tensor::cat(steps.iter().map(|step| step.mask.clone()).collect(), 1),
            neighbourhood: steps
                .into_iter()
                .map(|step| step.neighbourhood)
                .collect::<Option<_>>()
                .map(Neighbourhood::join),
        }
    }
}

pub struct Walk {
    pub scene: Scene,
    atlas: Option<Atlas>,
    /// [V, R, N]: closed for the stops that are served.
    served: Tensor<3>,
    /// These three are [V, R, 1].
    room: Option<Tensor<3>>,
    stops_left: Tensor<3>,
    choices: Vec<Tensor<3, Int>>,
    /// No rollout can end in fewer choices.
    least_choices: usize,
}

impl Walk {
    /// `starts` lists the first stops of each view's rollouts in turn.
    pub fn new(scene: Scene, atlas: Option<Atlas>, starts: &[Node]) -> Self {
        let ([views, nodes, _], device) = (scene.points.dims(), scene.points.device());
        let shape = [views, starts.len() / views, 1];
        let stops = nodes - usize::from(scene.loads.is_some());
        let mut walk = Self {
            served: Tensor::zeros([views, shape[1], nodes], &device),
            room: scene.loads.as_ref().map(|loads| loads.capacity.clone().expand(shape)),
            stops_left: Tensor::full(shape, stops as f32, &device),
            choices: Vec::new(),
            least_choices: stops,
            scene,
            atlas,
        };
        let starts = starts.iter().map(|&stop| stop as i32).collect();
        walk.advance(Tensor::from_data(TensorData::new(starts, shape), &device));
        walk
    }

    /// A tour needs no read-back to tell. Routes need a few, as their returns to the depot add choices.
    pub async fn is_done(&mut self) -> Result<bool, DeviceError> {
        if self.choices.len() == self.least_choices && self.room.is_some() {
            let most_left = read_back(self.stops_left.clone().max()).await?[0] as usize;
            // Only scores that are not numbers could keep a rollout at the depot.
            self.least_choices = (self.least_choices + most_left).min(2 * self.served.dims()[2]);
        }
        Ok(self.choices.len() >= self.least_choices)
    }

    pub fn situation(&self) -> Situation {
        let current = self.choices[self.choices.len() - 1].clone();
        let mut mask = self.served.clone();
        let loads = self.scene.loads.as_ref().zip(self.room.clone());
        if let Some((loads, room)) = &loads {
            let overload = (loads.demands.clone() - room.clone()).clamp(0.0, 1.0);
            let must_leave =
                current.clone().equal_elem(DEPOT as i32).float() * self.stops_left.clone().clamp_max(1.0);
            mask = (overload * CLOSED_SCORE + mask).slice_assign(s![.., .., ..1], must_leave * CLOSED_SCORE);
        }
        let current_rows = self.scene.rows(current);
        Situation {
            neighbourhood: self.atlas.as_ref().map(|atlas| atlas.around(&current_rows, &mask, loads.clone())),
            room: loads.map(|(loads, room)| room / loads.capacity.clone()),
            first_rows: self.scene.rows(self.choices[0].clone()),
            current_rows,
            mask,
        }
    }

    pub fn advance(&mut self, choice: Tensor<3, Int>) {
        let mut is_stop = self.stops_left.ones_like();
        if let Some((loads, room)) = self.scene.loads.as_ref().zip(self.room.take()) {
            let is_depot = choice.clone().equal_elem(DEPOT as i32);
            let demand = loads.demands.clone().gather(2, choice.clone().transpose()).transpose();
            let full = loads.capacity.clone().expand(room.dims());
            self.room = Some((room - demand).mask_where(is_depot.clone(), full));
            is_stop = is_stop.mask_fill(is_depot, 0.0);
        }
        self.stops_left = self.stops_left.clone() - is_stop.clone();
        self.served.inplace(|served| {
            served.scatter(2, choice.clone(), is_stop * CLOSED_SCORE, IndexingUpdateOp::Add)
        });
        self.choices.push(choice);
    }

    /// [V, steps * R, 1]: every choice but the forced first ones, in the order of their situations.
    pub fn free_choices(&self) -> Tensor<3, Int> {
        Tensor::cat(self.choices[1..].to_vec(), 1)
    }

    /// The nodes that each rollout chose. One that ends early stays at the depot.
    pub async fn sequences(&self) -> Result<Vec<Vec<Node>>, DeviceError> {
        let nodes = read_back(Tensor::cat(self.choices.clone(), 2).float()).await?;
        Ok(nodes
            .chunks(self.choices.len())
            .map(|chunk| chunk.iter().map(|&node| node as Node).collect())
            .collect())
    }
}

/// Draws a node from the softmax of each row of scores.
pub fn sample(scores: Tensor<3>, random: &mut Random) -> Tensor<3, Int> {
    let [views, rows, nodes] = scores.dims();
    let draws: Vec<f32> = (0..views * rows).map(|_| 1.0 - random.random::<f32>()).collect();
    let draws = Tensor::from_data(TensorData::new(draws, [views, rows, 1]), &scores.device());
    // A closed node's share is lost in a sum as large as any draw, so it is never the first to reach one.
    let sums = exponentials(scores).0.cumsum(2);
    let target = sums.clone().slice(s![.., .., nodes - 1..]) * draws;
    sums.lower(target.expand([views, rows, nodes])).float().sum_dim(2).int()
}

pub fn attempt(instance: &Instance, sequence: &[Node]) -> Attempt {
    let plan = Plan::from_sequence(instance.problem(), sequence);
    Attempt { cost: plan.cost(instance), plan }
}
