//! L2Seg's network (Ouyang et al., 2025, section 2.2): a graph encoder, one transformer layer and a sigmoid.

use burn::module::Module;
use burn::nn::Linear;
use burn::tensor::activation::{relu, sigmoid};
use burn::tensor::{Int, Tensor, TensorData, s};
use shared::segments::Instability;

use super::plan_graph::{EDGE_FEATURES, EDGES, NODE_FEATURES, PlanGraph};
use super::{Shape, rows};
use crate::device::{DeviceError, read_back};
use crate::parameters::Parameters;
use crate::transformer::{Span, Transformer};

/// Attention stays within so many stops in a row along the routes, which keeps its cost linear.
const WINDOW: usize = 16;

#[derive(Module, Debug)]
struct GraphLayer {
    source: Linear,
    edge: Linear,
    own: Linear,
    gathered: Linear,
}

#[derive(Module, Debug)]
pub struct Segmenter {
    input: Linear,
    layers: Vec<GraphLayer>,
    decoder: Transformer,
    own: Linear,
    next: Linear,
    output: Linear,
    #[module(skip)]
    heads: usize,
}

impl GraphLayer {
    /// `nodes` is [N, W]. `edges` and `targets` have a row for each of a node's edges.
    fn forward(&self, nodes: Tensor<2>, edges: Tensor<2>, targets: Tensor<1, Int>) -> Tensor<2> {
        let [count, width] = nodes.dims();
        let messages = relu(self.source.forward(nodes.clone()).select(0, targets) + self.edge.forward(edges));
        let gathered = messages.reshape([count, EDGES, width]).mean_dim(1).reshape([count, width]);
        relu(self.own.forward(nodes.clone()) + self.gathered.forward(gathered)) + nodes
    }
}

impl Segmenter {
    pub(crate) fn build<E>(
        Shape { width, layers, heads }: Shape,
        parameters: &mut Parameters<'_, E>,
    ) -> Result<Self, E> {
        let input = parameters.affine("input", NODE_FEATURES, width)?;
        let layer = |index| {
            Ok(GraphLayer {
                source: parameters.affine(&format!("layers.{index}.source"), width, width)?,
                edge: parameters.linear(&format!("layers.{index}.edge"), EDGE_FEATURES, width)?,
                own: parameters.affine(&format!("layers.{index}.own"), width, width)?,
                gathered: parameters.linear(&format!("layers.{index}.gathered"), width, width)?,
            })
        };
        Ok(Self {
            input,
            layers: (0..layers).map(layer).collect::<Result<_, _>>()?,
            decoder: Transformer::build("decoder", width, width, Span::Channels, parameters)?,
            own: parameters.affine("own", width, width)?,
            next: parameters.linear("next", width, width)?,
            output: parameters.affine("output", width, 2)?,
            heads,
        })
    }

    /// [N, 2], in the graph's order: the logits of each stop, and of the edge after it.
    pub fn logits(&self, graph: &PlanGraph) -> Tensor<2> {
        let device = self.output.weight.val().device();
        let indices = |rows: Vec<i32>| {
            let count = rows.len();
            Tensor::<1, Int>::from_data(TensorData::new(rows, [count]), &device)
        };
        let (edges, targets) = (rows(&graph.edges, &device), indices(graph.targets.clone()));
        let nodes = relu(self.input.forward(rows(&graph.nodes, &device)));
        let nodes = self
            .layers
            .iter()
            .fold(nodes, |nodes, layer| layer.forward(nodes, edges.clone(), targets.clone()));

        // The first nodes fill the last window.
        let [count, width] = nodes.dims();
        let padded = count.next_multiple_of(WINDOW);
        let windows = nodes.select(0, indices((0..padded).map(|row| (row % count) as i32).collect()));
        let windows = self.decoder.forward(windows.reshape([padded / WINDOW, WINDOW, width]), self.heads);
        let nodes = windows.reshape([padded, width]).slice(s![..count]);

        let next = indices(graph.targets.iter().step_by(EDGES).copied().collect());
        self.output.forward(relu(self.own.forward(nodes.clone()) + self.next.forward(nodes).select(0, next)))
    }

    pub async fn predict(&self, graph: &PlanGraph) -> Result<Instability, DeviceError> {
        let probabilities = read_back(sigmoid(self.logits(graph))).await?;
        let mut instability =
            Instability { stops: vec![0.0; graph.node_count], edges: vec![0.0; graph.node_count] };
        for (&node, &[stop, edge]) in graph.order.iter().zip(probabilities.as_chunks().0) {
            (instability.stops[node], instability.edges[node]) = (stop, edge);
        }
        Ok(instability)
    }
}
