//! ELG's neighbourhood: the nearest stops that may come next, found on the device.
//!
//! Sorting there would hide a read-back. So each node's stops are sorted once, on the host, and a
//! step only counts along them.

use burn::tensor::{Device, IndexingUpdateOp, Int, Tensor, TensorData, s};

use super::scene::Loads;
use crate::policy::View;

/// S slots for each rollout, nearest first. A CVRP has the depot in front, with features of 0.
#[derive(Clone)]
pub struct Neighbourhood {
    /// [V, R, S].
    pub nodes: Tensor<3, Int>,
    /// 1 for a slot that holds an open node, else 0.
    pub used: Tensor<3>,
    /// [F, V, R, S]: the distance as a share of the farthest, the angle, and in a CVRP the demand
    /// as a share of the room.
    pub features: Tensor<4>,
}

impl Neighbourhood {
    pub fn join(steps: Vec<Self>) -> Self {
        Self {
            nodes: Tensor::cat(steps.iter().map(|step| step.nodes.clone()).collect(), 1),
            used: Tensor::cat(steps.iter().map(|step| step.used.clone()).collect(), 1),
            features: Tensor::cat(steps.into_iter().map(|step| step.features).collect(), 2),
        }
    }
}

/// For each of the V * N nodes, a row with every stop, nearest first.
pub struct Atlas {
    stops: Tensor<2, Int>,
    distances: Tensor<1>,
    angles: Tensor<1>,
    neighbours: usize,
}

impl Atlas {
    pub fn new(views: &[View], neighbours: usize, device: &Device) -> Self {
        let (mut stops, mut distances, mut angles) = (Vec::new(), Vec::new(), Vec::new());
        for view in views {
            let points = view.points();
            for [x, y] in &points {
                let offset = |stop: usize| (points[stop][0] - x, points[stop][1] - y, stop);
                let polar =
                    |(x, y, stop): (f32, f32, usize)| ((x * x + y * y).sqrt(), y.atan2(x), stop as i32);
                let mut row: Vec<_> = view.instance.stops().map(offset).map(polar).collect();
                row.sort_unstable_by_key(|&(distance, _, stop)| (distance.to_bits(), stop));
                distances.extend(row.iter().map(|entry| entry.0));
                angles.extend(row.iter().map(|entry| entry.1));
                stops.extend(row.iter().map(|entry| entry.2));
            }
        }
        let shape = [views.len() * views[0].instance.node_count(), views[0].instance.stops().len()];
        Self {
            stops: Tensor::from_data(TensorData::new(stops, shape), device),
            distances: Tensor::from_data(distances.as_slice(), device),
            angles: Tensor::from_data(angles.as_slice(), device),
            neighbours,
        }
    }

    /// `loads` comes with each rollout's room.
    pub fn around(
        &self,
        current_rows: &Tensor<3, Int>,
        mask: &Tensor<3>,
        loads: Option<(&Loads, Tensor<3>)>,
    ) -> Neighbourhood {
        let ([views, rollouts, _], device) = (mask.dims(), mask.device());
        let ([_, stops], rows, slots) = (self.stops.dims(), views * rollouts, self.neighbours);
        let open = (mask.clone() + 1.0).clamp_min(0.0);
        let sorted = self.stops.clone().select(0, current_rows.clone().reshape([rows]));
        let is_open = open.clone().flatten::<2>(0, 1).gather(1, sorted.clone());
        let ranks = is_open.clone().cumsum(1);

        // Column 0 collects the closed stops, and the last one those beyond the neighbourhood.
        let columns = (ranks.clone() * is_open).clamp_max((slots + 1) as f32).int();
        let all_positions =
            Tensor::<1, Int>::arange(0..stops as i64, &device).unsqueeze::<2>().expand([rows, stops]);
        let positions = Tensor::zeros([rows, slots + 2], &device)
            .scatter(1, columns, all_positions, IndexingUpdateOp::Add)
            .slice(s![.., 1..slots + 1]);
        let slot_numbers = Tensor::<1, Int>::arange(0..slots as i64, &device).float().unsqueeze::<2>();
        let shape = [views, rollouts, slots];
        let used = (ranks.slice(s![.., stops - 1..]) - slot_numbers).clamp(0.0, 1.0).reshape(shape);
        let nodes = sorted.gather(1, positions.clone()).reshape(shape);

        let entries = (current_rows.clone().reshape([rows, 1]) * stops as i32 + positions).flatten(0, 1);
        let look_up = |table: &Tensor<1>| table.clone().select(0, entries.clone()).reshape(shape);
        let distances = look_up(&self.distances) * used.clone();
        let mut features = vec![distances.clone() / (distances.max_dim(2) + 1e-6), look_up(&self.angles)];
        let Some((loads, room)) = loads else {
            return Neighbourhood { nodes, features: Tensor::stack(features, 0), used };
        };
        let demands = loads.demands.clone().flatten::<2>(1, 2).gather(1, nodes.clone().flatten(1, 2));
        features.push(demands.reshape(shape) * used.clone() / room.clamp_min(1.0));
        Neighbourhood {
            nodes: Tensor::cat(vec![Tensor::zeros([views, rollouts, 1], &device), nodes], 2),
            used: Tensor::cat(vec![open.slice(s![.., .., ..1]), used], 2),
            features: Tensor::cat(
                vec![Tensor::zeros([3, views, rollouts, 1], &device), Tensor::stack(features, 0)],
                3,
            ),
        }
    }
}
