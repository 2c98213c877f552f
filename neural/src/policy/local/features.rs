//! What the network sees: each slot, and the step's context.
//!
//! Offsets are turned so that home lies along the first axis, measured in local spacings, and
//! compressed by a logarithm. Loads are shares of the capacity or of the mean demand.

use shared::instance::{DEPOT, Node, Problem};

use super::rollout::{Leg, Rollout};
use super::slots::{SLOTS, Slots};
use super::terrain::Vector;

/// Weights are trained for one feature set. Any change here or to the slots needs a new name.
pub const FEATURE_SET: &str = "local-1";
pub(super) const SLOT_FEATURES: usize = 32;
pub(super) const CONTEXT_FEATURES: usize = 32;

/// Network inputs for a batch of steps.
#[derive(Clone, Debug, Default)]
pub struct Observations {
    /// Zero for a slot that is not in use. The first feature of the others is 1.
    pub(super) slots: Vec<[[f32; SLOT_FEATURES]; SLOTS]>,
    pub(super) contexts: Vec<[f32; CONTEXT_FEATURES]>,
}

impl Observations {
    pub fn len(&self) -> usize {
        self.contexts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.contexts.is_empty()
    }

    pub fn push(&mut self, rollout: &Rollout, slots: &Slots) {
        let view = View::new(rollout, slots);
        self.contexts.push(view.context());
        self.slots.push(std::array::from_fn(|slot| {
            slots.nodes().get(slot).map_or([0.0; SLOT_FEATURES], |&node| view.slot(node))
        }));
    }

    pub fn push_from(&mut self, other: &Self, row: usize) {
        self.slots.push(other.slots[row]);
        self.contexts.push(other.contexts[row]);
    }
}

/// A cheap stand-in for sign(x) ln(1 + |x|): a float's bits are nearly its logarithm.
#[inline]
fn compress(value: f32) -> f32 {
    const PER_BIT: f32 = std::f32::consts::LN_2 / (1 << 23) as f32;
    (((1.0 + value.abs()).to_bits() - 1_f32.to_bits()) as f32 * PER_BIT).copysign(value)
}

fn flag(condition: bool) -> f32 {
    f32::from(u8::from(condition))
}

struct View<'a> {
    rollout: &'a Rollout,
    slots: &'a Slots,
    here: Vector,
    home: Vector,
    /// The end of the route that is not growing.
    other_end: Vector,
    toward_home: Vector,
    heading: Vector,
    toward_remaining: Vector,
    /// 1, or -1 in the mirror.
    handedness: f32,
    spacing: f32,
    nearest: f32,
    capacity: f32,
    room: f32,
}

impl<'a> View<'a> {
    fn new(rollout: &'a Rollout, slots: &'a Slots) -> Self {
        let terrain = &rollout.terrain;
        let (here, home) = (terrain.point(rollout.here()), terrain.point(rollout.home()));
        let toward_remaining = (rollout.centre_of_remaining() - here).unit();
        let around = &slots.surroundings[..slots.surroundings.len().min(6)];
        let local = around.iter().map(|&(squared, _)| squared.sqrt() as f32).sum::<f32>()
            / around.len().max(1) as f32;
        let capacity = terrain.instance.limits().capacity;
        let (behind, other_end) = match rollout.leg {
            Leg::Opening => (here, here),
            Leg::Backward => (terrain.point(rollout.behind), terrain.point(rollout.route.last)),
            Leg::Forward => (terrain.point(rollout.behind), terrain.point(rollout.route.first)),
        };
        Self {
            rollout,
            slots,
            here,
            home,
            other_end,
            toward_home: if here == home { toward_remaining } else { (home - here).unit() },
            heading: (here - behind).unit(),
            toward_remaining,
            handedness: if rollout.mirrored { -1.0 } else { 1.0 },
            spacing: (0.6 * local).max(0.1 * terrain.spacing),
            nearest: around.first().map_or(0.0, |&(squared, _)| squared.sqrt() as f32),
            capacity: capacity.max(1) as f32,
            room: (capacity - rollout.route.totals.load) as f32,
        }
    }

    #[inline]
    fn length(&self, length: f32) -> f32 {
        compress(length / self.spacing)
    }

    #[inline]
    fn turned(&self, offset: Vector) -> Vector {
        Vector(self.toward_home.dot(offset), self.handedness * self.toward_home.cross(offset))
    }

    #[inline]
    fn offset(&self, offset: Vector) -> Vector {
        self.turned(offset.unit()) * self.length(offset.norm())
    }

    fn demand(&self, node: Node) -> f32 {
        self.rollout.terrain.instance.demand(node) as f32
    }

    fn context(&self) -> [f32; CONTEXT_FEATURES] {
        let (rollout, terrain) = (self.rollout, &self.rollout.terrain);
        let (mut sectors, mut nearby_load) = ([0.0; 8], 0.0);
        for &(_, stop) in &self.slots.surroundings {
            let Vector(along, across) = self.turned(terrain.point(stop) - self.here);
            sectors[4 * usize::from(along > 0.0)
                + 2 * usize::from(across > 0.0)
                + usize::from(along.abs() > across.abs())] += 0.2;
            nearby_load += self.demand(stop);
        }
        let radius = self.slots.surroundings.last().map_or(0.0, |&(squared, _)| squared.sqrt() as f32);
        let loads_left = rollout.remaining_load as f32 / self.capacity;
        // How much of the last vehicle would be left if every vehicle from this one on were filled.
        let slack = ((self.room - rollout.remaining_load as f32) / self.capacity).rem_euclid(1.0);
        let (heading, other_end) = (self.turned(self.heading), self.offset(self.other_end - self.here));
        let remaining = self.turned(self.toward_remaining);
        let to_home = (self.home - self.here).norm();
        let general = [
            flag(rollout.leg == Leg::Opening),
            flag(rollout.leg == Leg::Backward),
            0.5 * self.length(to_home),
            to_home / (to_home + (self.home - self.other_end).norm()).max(1e-9),
            heading.0,
            heading.1,
            0.5 * other_end.0,
            0.5 * other_end.1,
            remaining.0,
            remaining.1,
            0.5 * self.length((rollout.centre_of_remaining() - self.here).norm()),
            0.3 * compress(rollout.remaining.count().min(100) as f32),
            0.5 * self.length(radius),
            compress(self.spacing / terrain.spacing),
            0.5 * self.length((terrain.point(rollout.behind) - self.here).norm())
                * flag(rollout.leg != Leg::Opening),
            self.slots.nodes().len() as f32 / SLOTS as f32,
            self.room / self.capacity,
            0.5 * compress((self.room / terrain.mean_demand).min(50.0)),
            (terrain.mean_demand / self.capacity).max(0.02).sqrt(),
            0.5 * compress(loads_left.min(10.0)),
            slack / (1.0 + 0.1 * loads_left),
            0.5 * compress(nearby_load / self.room.max(0.02 * self.capacity)),
            0.3 * self.length(2.0 * to_home * self.room / self.capacity),
            0.3 * compress(rollout.route.totals.stops.min(30) as f32),
        ];
        std::array::from_fn(|at| general.get(at).copied().unwrap_or_else(|| sectors[at - general.len()]))
    }

    fn slot(&self, node: Node) -> [f32; SLOT_FEATURES] {
        let terrain = &self.rollout.terrain;
        let point = terrain.point(node);
        let (step, direction) = ((point - self.here).norm(), (point - self.here).unit());
        let nearer_home = (self.home - self.here).norm() - (self.home - point).norm();
        let offset = self.offset(point - self.here);

        let Company { nearest: [first, second, third], share, pull } = self.company(node);
        let (to_first, to_second) = ((first - point).norm(), (second - point).norm());
        let (first_offset, second_offset, pull) =
            (self.offset(first - point), self.offset(second - point), self.turned(pull));

        let demand = self.demand(node);
        let room = self.room - demand;
        let others = self.slots.nodes().iter().filter(|&&other| other != node && other != DEPOT);
        let (still_fit, best_fill) = others
            .map(|&other| self.demand(other))
            .filter(|&other| other <= room)
            .fold((0.0, 0.0), |(count, most), other| (count + 1.0, other.max(most)));
        [
            1.0,
            flag(node == DEPOT && self.rollout.problem() == Problem::Cvrp),
            offset.0,
            offset.1,
            self.length(step),
            self.length(step - self.nearest),
            self.length(step - nearer_home),
            self.length(nearer_home),
            self.heading.dot(direction),
            self.handedness * self.heading.cross(direction),
            self.length(self.toward_remaining.dot(point - self.here)),
            self.length((point - self.other_end).norm() - step),
            self.length(to_first),
            self.length(to_second),
            self.length((third - point).norm()),
            first_offset.0,
            first_offset.1,
            second_offset.0,
            second_offset.1,
            // What the stop adds if it is served now, on the way to its neighbour, and if it is left for later.
            self.length(step + to_first - (first - self.here).norm()),
            self.length(to_first + to_second - (first - second).norm()),
            share,
            pull.0,
            pull.1,
            demand / self.room.max(1.0),
            demand / self.capacity,
            compress(demand / terrain.mean_demand),
            0.5 * compress((room / terrain.mean_demand).min(50.0)),
            still_fit / SLOTS as f32,
            ((room - best_fill) / terrain.mean_demand).min(1.0),
            0.5 * self.length(2.0 * (self.home - point).norm() * demand / self.capacity),
            0.5 * self.length(2.0 * (self.home - point).norm() * room / self.capacity),
        ]
    }

    fn company(&self, node: Node) -> Company {
        let terrain = &self.rollout.terrain;
        let (point, neighbours) = (terrain.point(node), terrain.neighbours.of(node));
        let (mut nearest, mut count, mut sum) = ([point; 4], 0, Vector::default());
        for &other in neighbours {
            // Written without a branch, which would be mispredicted half the time.
            let is_unvisited = self.rollout.remaining.contains(other as Node);
            nearest[count.min(3)] = terrain.point(other as Node);
            sum = sum + (terrain.point(other as Node) - point) * flag(is_unvisited);
            count += usize::from(is_unvisited);
        }
        let radius =
            neighbours.last().map_or(0.0, |&other| (terrain.point(other as Node) - point).norm()).max(1e-9);
        // Missing company is imagined just out of sight, where the remaining stops lie.
        let beyond = point + self.toward_remaining * (1.5 * radius);
        Company {
            nearest: [0, 1, 2].map(|rank| if rank < count { nearest[rank] } else { beyond }),
            share: count as f32 / neighbours.len().max(1) as f32,
            pull: sum * (2.0 / (radius * count.max(1) as f32)),
        }
    }
}

/// The unvisited stops among a slot's own neighbours.
struct Company {
    nearest: [Vector; 3],
    share: f32,
    /// Toward their centre.
    pull: Vector,
}
