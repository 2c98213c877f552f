//! Some views of equal size, as tensors.

use burn::tensor::{Device, Int, Tensor, TensorData};
use shared::instance::{Instance, Problem};

use crate::policy::View;

/// Single precision counts exactly up to here.
const MOST_LOAD_UNITS: u64 = 1 << 24;

/// In whole units, so that no sum of them rounds.
pub struct Loads {
    /// [V, 1, N].
    pub demands: Tensor<3>,
    /// [V, 1, 1].
    pub capacity: Tensor<3>,
}

pub struct Scene {
    /// [V, N, 2].
    pub points: Tensor<3>,
    pub loads: Option<Loads>,
    /// [V, 1, 1]: where each view's nodes begin in a table of all V * N.
    first_rows: Tensor<3, Int>,
}

impl Scene {
    pub fn new(views: &[View], device: &Device) -> Self {
        let (count, nodes) = (views.len(), views[0].instance.node_count());
        let tensor =
            |values: Vec<f32>, shape: [usize; 3]| Tensor::from_data(TensorData::new(values, shape), device);
        let loads = (views[0].instance.problem() == Problem::Cvrp).then(|| {
            let (demands, capacities): (Vec<_>, _) =
                views.iter().map(|view| load_units(&view.instance)).unzip();
            Loads {
                demands: tensor(demands.concat(), [count, 1, nodes]),
                capacity: tensor(capacities, [count, 1, 1]),
            }
        });
        Self {
            points: tensor(views.iter().flat_map(View::points).flatten().collect(), [count, nodes, 2]),
            loads,
            first_rows: Tensor::<1, Int>::arange_step(0..(count * nodes) as i64, nodes, device)
                .reshape([count, 1, 1]),
        }
    }

    /// The rows of these nodes, [V, R, 1], in a table of every view's nodes.
    pub fn rows(&self, nodes: Tensor<3, Int>) -> Tensor<3, Int> {
        nodes + self.first_rows.clone()
    }
}

/// The demands and the capacity. Where units must be merged, both are rounded to the safe side.
fn load_units(instance: &Instance) -> (Vec<f32>, f32) {
    let capacity = instance.limits().capacity.max(1) as u64;
    let unit = capacity.div_ceil(MOST_LOAD_UNITS);
    let demand = |node| (instance.demand(node) as u64).div_ceil(unit).min(capacity / unit) as f32;
    ((0..instance.node_count()).map(demand).collect(), (capacity / unit) as f32)
}
