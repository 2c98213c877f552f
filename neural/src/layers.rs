//! Attention, and the other parts that several networks share.

use burn::module::Module;
use burn::nn::Linear;
use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use crate::parameters::Parameters;

/// Its exponential is lost in any sum. Lower ones underflow, which is slow on a CPU.
const LEAST_EXPONENT: f32 = -50.0;

/// [V, N, W] to [V, heads, N, W / heads].
pub fn split_heads(tensor: Tensor<3>, heads: usize) -> Tensor<4> {
    let [views, rows, width] = tensor.dims();
    tensor.reshape([views, rows, heads, width / heads]).swap_dims(1, 2)
}

/// Attention with its heads joined again. `mask` is [V, R, N], and is added to the scores.
pub fn attend(queries: Tensor<4>, keys: Tensor<4>, values: Tensor<4>, mask: Option<Tensor<3>>) -> Tensor<3> {
    let [views, heads, rows, depth] = queries.dims();
    let mut scores = (queries / (depth as f32).sqrt()).matmul(keys.transpose());
    if let Some(mask) = mask {
        scores = scores + mask.unsqueeze_dim(1);
    }
    // Dividing after the product, and not in a softmax, touches a far smaller tensor.
    let weights = exponentials(scores).0;
    let mixed = weights.clone().matmul(values) / weights.sum_dim(3);
    mixed.swap_dims(1, 2).reshape([views, rows, heads * depth])
}

/// A softmax's numerators along the last dimension, and the score that stands for 1 among them.
pub fn exponentials<const D: usize>(scores: Tensor<D>) -> (Tensor<D>, Tensor<D>) {
    let highest = scores.clone().detach().max_dim(D - 1);
    ((scores - highest.clone()).clamp_min(LEAST_EXPONENT).exp(), highest)
}

#[derive(Module, Debug)]
pub struct FeedForward {
    inner: Linear,
    outer: Linear,
}

impl FeedForward {
    pub fn build<E>(
        name: &str,
        width: usize,
        hidden: usize,
        parameters: &mut Parameters<'_, E>,
    ) -> Result<Self, E> {
        Ok(Self {
            inner: parameters.affine(&format!("{name}.inner"), width, hidden)?,
            outer: parameters.affine(&format!("{name}.outer"), hidden, width)?,
        })
    }

    pub fn forward(&self, nodes: Tensor<3>) -> Tensor<3> {
        self.outer.forward(relu(self.inner.forward(nodes)))
    }
}
