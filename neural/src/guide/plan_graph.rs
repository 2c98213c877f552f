//! What the segmenter sees: a plan's nodes in the order of their routes, each with its two route
//! edges and the edges to its nearest stops. Lengths are in units of the stops' mean spacing.

use shared::delegation::centroid;
use shared::instance::{DEPOT, Instance, Node, Point};
use shared::plan::{Plan, arcs};
use shared::segments::marks;
use shared::spatial::Neighbours;

use super::{maturity, squashed};

const NEAREST: usize = 5;
/// The edge to the next node, the one to the node before, and those to the nearest.
pub const EDGES: usize = 2 + NEAREST;
pub const NODE_FEATURES: usize = 20;
pub const EDGE_FEATURES: usize = 8;
/// Stops farther apart on one route are as good as on two.
const REACH: usize = 8;

pub struct PlanGraph {
    /// The node of each row.
    pub order: Vec<Node>,
    /// The instance's.
    pub(super) node_count: usize,
    pub(super) nodes: Vec<[f32; NODE_FEATURES]>,
    pub(super) edges: Vec<[f32; EDGE_FEATURES]>,
    /// The row at the far end of each edge, or its own if that stop is not open.
    pub(super) targets: Vec<i32>,
    /// The mean spacing, in cost units.
    pub unit: f32,
}

/// A node's place in the plan.
#[derive(Clone, Copy, Default)]
struct Place {
    row: Option<usize>,
    /// 0 for a depot.
    route: usize,
    position: usize,
    before: Node,
    after: Node,
}

#[derive(Clone, Copy, Default)]
struct RouteOutline {
    stops: usize,
    room: f32,
    centroid: Point,
}

struct Layout<'a> {
    instance: &'a Instance,
    neighbours: Neighbours,
    places: Vec<Place>,
    routes: Vec<RouteOutline>,
    unit: f32,
    mean_demand: f32,
    /// The mean distance from the depot, in the plane.
    extent: f64,
}

/// The mean cost from a stop to its nearest ones, and at least 1.
pub(super) fn mean_spacing(instance: &Instance, neighbours: &Neighbours, sources: &[Node]) -> f32 {
    let spacings = sources.iter().enumerate().skip(instance.stops().start).flat_map(|(index, &stop)| {
        let roads = neighbours
            .of(index)
            .iter()
            .filter(move |&&other| !instance.distances().is_roadless(stop, other as Node));
        roads.map(move |&other| instance.cost(stop, other as Node) as f64)
    });
    let (count, sum) = spacings.fold((0.0, 0.0), |(count, sum), cost| (count + 1.0, sum + cost));
    (sum / count).max(1.0) as f32
}

pub(super) fn mean_demand(instance: &Instance) -> f32 {
    (instance.total_demand().max(1.0) / instance.stops().len() as f64) as f32
}

impl PlanGraph {
    /// It has the depot and the `open` stops. `experience` is the search's iterations so far for each stop.
    pub fn new(instance: &Instance, plan: &Plan, open: &[Node], experience: f64) -> Self {
        let is_open = marks(instance.node_count(), open.iter().copied());
        let stops = plan.routes.iter().flatten().copied().filter(|&stop| is_open[stop]);
        let order: Vec<_> = (0..instance.stops().start).chain(stops).collect();
        let layout = Layout::new(instance, plan, &order);
        let (mut nodes, mut edges, mut targets) = (Vec::new(), Vec::new(), Vec::new());
        for (row, &node) in order.iter().enumerate() {
            let Place { before, after, .. } = layout.places[node];
            let nearest = layout.neighbours.of(row);
            let ends: [Node; EDGES] = std::array::from_fn(|slot| match slot {
                0 => after,
                1 => before,
                _ => nearest.get(slot - 2).map_or(node, |&other| other as Node),
            });
            let around: [_; EDGES] = std::array::from_fn(|slot| layout.edge(node, ends[slot], slot));
            nodes.push(layout.node(node, &around, maturity(experience)));
            edges.extend(around);
            targets.extend(ends.map(|end| layout.places[end].row.unwrap_or(row) as i32));
        }
        Self { order, node_count: instance.node_count(), nodes, edges, targets, unit: layout.unit }
    }
}

impl<'a> Layout<'a> {
    fn new(instance: &'a Instance, plan: &Plan, order: &[Node]) -> Self {
        let (points, mean_demand) = (instance.points(), mean_demand(instance));
        let mut places = vec![Place::default(); instance.node_count()];
        let mut routes = vec![RouteOutline { stops: 1, room: 0.0, centroid: points[DEPOT] }];
        for stops in &plan.routes {
            for (from, to) in arcs(instance, stops) {
                (places[from].after, places[to].before) = (to, from);
            }
            for (position, &stop) in stops.iter().enumerate() {
                places[stop] = Place { route: routes.len(), position, ..places[stop] };
            }
            let load: i64 = stops.iter().map(|&stop| instance.demand(stop)).sum();
            routes.push(RouteOutline {
                stops: stops.len(),
                room: (instance.limits().capacity - load) as f32 / mean_demand,
                centroid: centroid(instance, stops),
            });
        }
        places[..instance.stops().start].fill(Place::default());
        order.iter().enumerate().for_each(|(row, &node)| places[node].row = Some(row));
        let neighbours = Neighbours::between(
            instance.distances().geometry(),
            order,
            &order[instance.stops().start..],
            NEAREST,
        );
        let extent =
            points.iter().map(|&point| between(point, points[DEPOT])).sum::<f64>() / points.len() as f64;
        let (unit, extent) = (mean_spacing(instance, &neighbours, order), extent.max(f64::MIN_POSITIVE));
        Self { instance, neighbours, places, routes, unit, mean_demand, extent }
    }

    fn length(&self, from: Node, to: Node) -> f32 {
        self.instance.cost(from, to) as f32 / self.unit
    }

    /// What the plan would save if the stop left it.
    fn detour(&self, stop: Node) -> f32 {
        let Place { before, after, .. } = self.places[stop];
        self.length(before, stop) + self.length(stop, after) - self.length(before, after)
    }

    fn edge(&self, from: Node, to: Node, slot: usize) -> [f32; EDGE_FEATURES] {
        let (ours, theirs, length) = (self.places[from], self.places[to], self.length(from, to));
        let is_used = to == ours.after || to == ours.before;
        let is_same_route = ours.route == theirs.route;
        let is_close = is_same_route && ours.position.abs_diff(theirs.position) <= REACH;
        // What it would cost to bring the edge into the plan, by exchanging two edges or by moving the stop.
        let exchange =
            |a: Node, b: Node| length + self.length(a, b) - self.length(from, a) - self.length(to, b);
        let insertion = |beside: Node| length + self.length(from, beside) - self.length(to, beside);
        let (exchange, relocation) = if is_used {
            (0.0, 0.0)
        } else {
            (
                exchange(ours.after, theirs.after)
                    .min(exchange(ours.before, theirs.before))
                    .min(exchange(ours.after, theirs.before))
                    .min(exchange(ours.before, theirs.after)),
                insertion(theirs.after).min(insertion(theirs.before)) - self.detour(from),
            )
        };
        [
            squashed(length),
            f32::from(is_used),
            f32::from(slot == 0),
            f32::from(slot == 1),
            f32::from(is_same_route),
            f32::from(is_close),
            squashed(2.0 * exchange),
            squashed(2.0 * relocation),
        ]
    }

    fn node(&self, node: Node, edges: &[[f32; EDGE_FEATURES]; EDGES], maturity: f32) -> [f32; NODE_FEATURES] {
        let (place, points) = (self.places[node], self.instance.points());
        let (route, nearest) = (self.routes[place.route], &edges[2..]);
        let offset = |axis: usize| ((points[node][axis] - points[DEPOT][axis]) / self.extent) as f32;
        let mean = |feature: usize| nearest.iter().map(|edge| edge[feature]).sum::<f32>() / NEAREST as f32;
        let unused = || nearest.iter().filter(|edge| edge[1] == 0.0);
        let least = |feature: usize| unused().map(|edge| edge[feature]).fold(3.0, f32::min);
        let from_an_end = place.position.min(route.stops - 1 - place.position);
        [
            f32::from(place.route == 0),
            squashed(offset(0)),
            squashed(offset(1)),
            squashed(offset(0).hypot(offset(1))),
            squashed(self.instance.demand(node) as f32 / self.mean_demand),
            edges[0][0],
            edges[1][0],
            squashed(2.0 * self.detour(node)),
            nearest[0][0],
            nearest[1][0],
            least(0),
            mean(4),
            mean(5),
            least(6),
            least(7),
            squashed(route.room),
            squashed(route.stops as f32 / 50.0),
            from_an_end as f32 / route.stops as f32,
            squashed((between(points[node], route.centroid) / self.extent) as f32),
            maturity,
        ]
    }
}

pub(super) fn between(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}
