//! ELG's local policy and distance penalty (Gao et al., 2024).
//!
//! A slot's embedding is affine in its F features, and the only query is a constant. So the maps
//! are applied to the rows of a small table, and the embeddings themselves are never made.

use burn::module::{Module, Param};
use burn::nn::Linear;
use burn::tensor::{IndexingUpdateOp, Tensor, TensorData, s};
use shared::instance::Problem;

use super::neighbourhood::Neighbourhood;
use crate::layers::{exponentials, split_heads};
use crate::parameters::{Initial, Parameters};
use crate::policy::CLOSED_SCORE;

const WIDTH: usize = 32;
const HEADS: usize = 4;

#[derive(Module, Debug)]
pub struct NeighbourhoodPolicy {
    embedding: Param<Tensor<2>>,
    embedding_bias: Param<Tensor<2>>,
    context: Param<Tensor<2>>,
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
    #[module(skip)]
    slots: usize,
}

/// Each has a row for each of the F features, and then one for each of the S slots.
pub struct Tables {
    /// [F + S, WIDTH].
    embeddings: Tensor<2>,
    /// [HEADS, F + S].
    affinities: Tensor<2>,
    /// [HEADS, F + S, WIDTH / HEADS].
    values: Tensor<3>,
}

impl NeighbourhoodPolicy {
    pub fn build<E>(
        neighbours: usize,
        problem: Problem,
        parameters: &mut Parameters<'_, E>,
    ) -> Result<Self, E> {
        let has_depot = usize::from(problem == Problem::Cvrp);
        let features = 2 + has_depot;
        let initial = Initial::Within((features as f32).sqrt().recip());
        Ok(Self {
            embedding: parameters.tensor("neighbourhood.embedding", [features, WIDTH], initial)?,
            embedding_bias: parameters.tensor("neighbourhood.embedding_bias", [1, WIDTH], initial)?,
            context: parameters.tensor("neighbourhood.context", [1, WIDTH], Initial::Within(1.0))?,
            query: parameters.linear("neighbourhood.query", WIDTH, WIDTH)?,
            key: parameters.linear("neighbourhood.key", WIDTH, WIDTH)?,
            value: parameters.linear("neighbourhood.value", WIDTH, WIDTH)?,
            output: parameters.affine("neighbourhood.output", WIDTH, WIDTH)?,
            slots: neighbours + has_depot,
        })
    }

    /// [S, WIDTH]: what a slot's embedding has beside its features.
    fn slot_codes(&self) -> Tensor<2> {
        const HALF: usize = WIDTH / 2;
        let code = |at: usize| {
            let phase = (at / WIDTH) as f32 * 1e4_f32.powf(-((at % HALF) as f32) / (HALF - 1) as f32);
            if at % WIDTH < HALF { phase.sin() } else { phase.cos() }
        };
        let bias = self.embedding_bias.val();
        let codes = TensorData::new((0..self.slots * WIDTH).map(code).collect(), [self.slots, WIDTH]);
        Tensor::from_data(codes, &bias.device()) + bias
    }

    pub fn tables(&self) -> Tables {
        let embeddings = Tensor::cat(vec![self.embedding.val(), self.slot_codes()], 0);
        let by_head = |rows: Tensor<2>| split_heads(rows.unsqueeze(), HEADS).squeeze_dim::<3>(0);
        let query = by_head(self.query.forward(self.context.val())) / ((WIDTH / HEADS) as f32).sqrt();
        Tables {
            affinities: query
                .matmul(by_head(self.key.forward(embeddings.clone())).transpose())
                .squeeze_dim(1),
            values: by_head(self.value.forward(embeddings.clone())),
            embeddings,
        }
    }

    /// [V * R, S].
    fn slot_scores(&self, tables: &Tables, neighbourhood: &Neighbourhood) -> Tensor<2> {
        let [count, views, rollouts, slots] = neighbourhood.features.dims();
        let rows = views * rollouts;
        let features = neighbourhood.features.clone().reshape([count, rows, slots]);
        let closed = (-neighbourhood.used.clone() + 1.0).reshape([1, rows, slots]) * CLOSED_SCORE;

        let of_features =
            tables.affinities.clone().slice(s![.., ..count]).matmul(features.clone().flatten(1, 2));
        let of_slots = tables.affinities.clone().slice(s![.., count..]).unsqueeze_dim(1);
        let weights = exponentials(of_features.reshape([HEADS, rows, slots]) + of_slots + closed).0;
        let feature_sums = features.clone().iter_dim(0).map(|feature| (weights.clone() * feature).sum_dim(2));
        let pooled = Tensor::cat(feature_sums.chain([weights.clone()]).collect(), 2);
        let mixed = pooled.matmul(tables.values.clone()) / weights.sum_dim(2);
        let context =
            self.output.forward(mixed.swap_dims(0, 1).reshape([rows, WIDTH])) / (WIDTH as f32).sqrt();

        let products = context.matmul(tables.embeddings.clone().transpose());
        let by_feature = products.clone().slice(s![.., ..count]).transpose().unsqueeze_dim(2) * features;
        by_feature.sum_dim(0).squeeze_dim(0) + products.slice(s![.., count..])
    }

    /// Adds the local scores and the penalty to the pointer's scores, [V, R, N].
    pub fn adjust(&self, tables: &Tables, neighbourhood: &Neighbourhood, scores: Tensor<3>) -> Tensor<3> {
        let shape = scores.dims();
        let distances = neighbourhood.features.clone().slice(s![..1]).flatten::<2>(0, 2);
        // Every node is penalised by 1, and a neighbour gets back all but its distance.
        let gains = (self.slot_scores(tables, neighbourhood) + (-distances + 1.0))
            * neighbourhood.used.clone().flatten(0, 1);
        let nodes = neighbourhood.nodes.clone().flatten(0, 1);
        (scores - 1.0).flatten::<2>(0, 1).scatter(1, nodes, gains, IndexingUpdateOp::Add).reshape(shape)
    }
}

#[cfg(test)]
mod tests {
    use burn::tensor::Tensor;
    use burn::tensor::activation::softmax;
    use rand::RngExt;
    use shared::instance::Problem;
    use shared::random::seeded;

    use super::{HEADS, Neighbourhood, NeighbourhoodPolicy, Parameters, WIDTH, split_heads};
    use crate::device::cpu;

    #[test]
    fn the_tables_give_the_scores_of_plain_attention_over_the_used_slots() {
        let (device, random) = (cpu(), &mut seeded(0, 0));
        let mut draw = |_: &str, shape: &[usize], _| {
            Ok::<_, ()>((0..shape.iter().product()).map(|_| random.random_range(-0.4..0.4)).collect())
        };
        let policy =
            NeighbourhoodPolicy::build(4, Problem::Tsp, &mut Parameters::new(&device, &mut draw)).unwrap();
        let features = Tensor::<2>::from_data([[0.2, 0.5, 1.0, 0.0], [-2.0, 0.3, 1.4, 3.0]], &device);
        let neighbourhood = Neighbourhood {
            nodes: Tensor::zeros([1, 1, 4], &device),
            used: Tensor::from_data([[[1.0, 1.0, 1.0, 0.0]]], &device),
            features: features.clone().reshape([2, 1, 1, 4]),
        };

        let slots =
            (features.transpose().matmul(policy.embedding.val()) + policy.slot_codes()).narrow(0, 0, 3);
        let [query, keys, values] = [
            (&policy.query, policy.context.val()),
            (&policy.key, slots.clone()),
            (&policy.value, slots.clone()),
        ]
        .map(|(map, input)| split_heads(map.forward(input).unsqueeze(), HEADS));
        let mixed = softmax(query.matmul(keys.transpose()) / 8_f32.sqrt(), 3).matmul(values);
        let expected =
            policy.output.forward(mixed.reshape([1, WIDTH])).matmul(slots.transpose()) / 32_f32.sqrt();

        let found = policy.slot_scores(&policy.tables(), &neighbourhood).narrow(1, 0, 3);
        assert!(expected.clone().abs().min().into_scalar::<f32>() > 1e-2);
        assert!((found - expected).abs().max().into_scalar::<f32>() < 1e-4);
    }
}
