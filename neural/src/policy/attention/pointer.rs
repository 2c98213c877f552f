//! The pointer: a query from the situation glances at the open nodes, and then scores each.

use burn::module::Module;
use burn::nn::Linear;
use burn::tensor::{Int, Tensor};
use shared::instance::Problem;

use super::walk::Situation;
use super::{Shape, Variant};
use crate::layers::{attend, split_heads};
use crate::parameters::Parameters;

#[derive(Module, Debug)]
pub struct Pointer {
    /// The query is the sum of these four.
    current: Linear,
    first: Option<Linear>,
    room: Option<Linear>,
    mean: Option<Linear>,
    key: Linear,
    value: Linear,
    output: Linear,
    #[module(skip)]
    heads: usize,
}

/// Every product that depends on the nodes alone, so that a step has no [W, W] product left.
pub struct Memory {
    /// [V * N, W].
    as_current: Tensor<2>,
    as_first: Option<Tensor<2>>,
    keys: Tensor<4>,
    values: Tensor<4>,
    /// [V, W, N] and [V, 1, N]: the output map's weight and bias, multiplied into the nodes.
    targets: Tensor<3>,
    offsets: Tensor<3>,
}

impl Pointer {
    pub fn build<E>(
        variant: Variant,
        shape: Shape,
        problem: Problem,
        parameters: &mut Parameters<'_, E>,
    ) -> Result<Self, E> {
        let (width, is_tour) = (shape.width, problem == Problem::Tsp);
        Ok(Self {
            current: parameters.linear("pointer.current", width, width)?,
            first: is_tour.then(|| parameters.linear("pointer.first", width, width)).transpose()?,
            room: (!is_tour).then(|| parameters.linear("pointer.room", 1, width)).transpose()?,
            mean: (variant == Variant::Sym)
                .then(|| parameters.linear("pointer.mean", width, width))
                .transpose()?,
            key: parameters.linear("pointer.key", width, width)?,
            value: parameters.linear("pointer.value", width, width)?,
            output: parameters.affine("pointer.output", width, width)?,
            heads: shape.heads,
        })
    }

    pub fn remember(&self, nodes: Tensor<3>) -> Memory {
        let [views, count, width] = nodes.dims();
        let mut as_current = self.current.forward(nodes.clone());
        if let Some(mean) = &self.mean {
            as_current = as_current + mean.forward(nodes.clone().mean_dim(1));
        }
        let scaled = nodes.clone().flatten::<2>(0, 1) / (width as f32).sqrt();
        let bias = self
            .output
            .bias
            .as_ref()
            .map_or_else(|| Tensor::zeros([width], &nodes.device()), |bias| bias.val());
        Memory {
            as_current: as_current.flatten(0, 1),
            as_first: self.first.as_ref().map(|first| first.forward(nodes.clone()).flatten(0, 1)),
            keys: split_heads(self.key.forward(nodes.clone()), self.heads),
            values: split_heads(self.value.forward(nodes), self.heads),
            targets: scaled
                .clone()
                .matmul(self.output.weight.val().transpose())
                .reshape([views, count, width])
                .transpose(),
            offsets: scaled.matmul(bias.reshape([width, 1])).reshape([views, 1, count]),
        }
    }

    /// [V, R, N], before clipping and masking.
    pub fn scores(&self, memory: &Memory, situation: &Situation) -> Tensor<3> {
        let [views, rows, _] = situation.mask.dims();
        let look_up = |table: &Tensor<2>, rows_wanted: &Tensor<3, Int>| {
            table.clone().select(0, rows_wanted.clone().flatten(0, 2)).reshape([views, rows, table.dims()[1]])
        };
        let mut queries = look_up(&memory.as_current, &situation.current_rows);
        if let Some(as_first) = &memory.as_first {
            queries = queries + look_up(as_first, &situation.first_rows);
        }
        if let Some((map, room)) = self.room.as_ref().zip(situation.room.clone()) {
            queries = queries + map.forward(room);
        }
        let queries = split_heads(queries, self.heads);
        let glance =
            attend(queries, memory.keys.clone(), memory.values.clone(), Some(situation.mask.clone()));
        glance.matmul(memory.targets.clone()) + memory.offsets.clone()
    }
}
