//! Turns what a rebuild did in its table of slots into edits of the routes.

use super::insertion::Placement;
use super::revision::Revision;
use super::route_arrays::{RouteArrays, Visit};
use super::ruin::Ruin;
use super::slots::{Lane, Slots};
use super::tail_swap::TailSwap;

/// A slot that changes: the visit before it, the kept visit after it, and its lane.
type Change = (Visit, Visit, Lane);

/// Of a route that a tail swap cuts.
#[derive(Clone, Copy)]
enum Part {
    Head,
    Tail,
    TurnedHead,
    TurnedTail,
}

#[derive(Default)]
pub struct Reviser {
    changes: Vec<Change>,
    stops: Vec<u32>,
}

impl Reviser {
    /// Makes `revision` the edits that the ruin, the swap and the placements amount to.
    pub fn revise(
        &mut self,
        routes: &RouteArrays,
        ruin: &Ruin,
        swap: Option<&TailSwap>,
        (slots, placements): (&Slots, &[Placement]),
        revision: &mut Revision,
    ) {
        let Self { changes, stops } = self;
        revision.clear();
        let first_made = slots.len() - placements.len();
        let filling = Filling { routes, placements, first_made };
        changes.clear();
        changes.extend(ruin.gaps.iter().enumerate().map(|(lane, gap)| (gap.before, gap.after, lane)));
        let filled = placements
            .iter()
            .map(|placed| placed.lane)
            .filter(|lane| (ruin.gaps.len()..first_made).contains(lane));
        changes.extend(filled.map(|lane| (slots.origin(lane), slots.origin(lane) + 1, lane)));
        changes.sort_unstable();
        changes.dedup();

        let mut swapped: [&[Change]; 2] = [&[]; 2];
        for on_route in changes.chunk_by(|a, b| routes.route_at(a.0) == routes.route_at(b.0)) {
            let side = |swap: &TailSwap| {
                swap.gaps.iter().position(|&gap| on_route.iter().any(|change| change.2 == gap))
            };
            if let Some(side) = swap.and_then(side) {
                swapped[side] = on_route;
                continue;
            }
            let bounds = [on_route[0].0, on_route[on_route.len() - 1].1];
            stops.clear();
            filling.walk(bounds[0] + 1..bounds[1], on_route, stops);
            revision.replace(routes, bounds, stops);
        }

        let Some(swap) = swap else { return };
        let ends = swapped.map(|changes| routes.ends(routes.route_at(changes[0].0)));
        let gaps = swap.gaps.map(|gap| &ruin.gaps[gap]);
        let append = |(side, part): (usize, Part), stops: &mut Vec<u32>| {
            let at = swapped[side].partition_point(|change| change.0 < gaps[side].before);
            let length = stops.len();
            if matches!(part, Part::Tail | Part::TurnedTail) {
                filling.walk(gaps[side].after..ends[side][1], &swapped[side][at + 1..], stops);
            } else {
                filling.walk(ends[side][0] + 1..gaps[side].before + 1, &swapped[side][..at], stops);
            }
            if matches!(part, Part::TurnedHead | Part::TurnedTail) {
                stops[length..].reverse();
            }
        };
        let joins = if swap.is_turned {
            [[(0, Part::Head), (1, Part::TurnedHead)], [(0, Part::TurnedTail), (1, Part::Tail)]]
        } else {
            [[(0, Part::Head), (1, Part::Tail)], [(1, Part::Head), (0, Part::Tail)]]
        };
        for (side, [leading, trailing]) in joins.into_iter().enumerate() {
            stops.clear();
            append(leading, stops);
            filling.contents(swap.gaps[side], 0, stops);
            append(trailing, stops);
            revision.replace(routes, ends[side], stops);
        }
    }
}

/// Reads the placements back as lists of stops.
struct Filling<'a> {
    routes: &'a RouteArrays,
    placements: &'a [Placement],
    first_made: Lane,
}

impl Filling<'_> {
    /// The stops that were put in a lane by the placements from `since` on.
    fn contents(&self, lane: Lane, since: usize, stops: &mut Vec<u32>) {
        // Each placement in a lane goes before the earlier ones.
        for (index, placed) in
            self.placements.iter().enumerate().skip(since).rev().filter(|(_, placed)| placed.lane == lane)
        {
            let strand = self.routes.nodes[placed.strand.first..=placed.strand.last].iter();
            if placed.is_turned {
                stops.extend(strand.rev())
            } else {
                stops.extend(strand)
            }
            self.contents(self.first_made + index, index + 1, stops);
        }
    }

    /// The stops that take the place of these visits, after the changes among them.
    fn walk(&self, visits: std::ops::Range<Visit>, changes: &[Change], stops: &mut Vec<u32>) {
        let mut next = visits.start;
        for &(before, after, lane) in changes {
            stops.extend_from_slice(&self.routes.nodes[next..before + 1]);
            self.contents(lane, 0, stops);
            next = after;
        }
        stops.extend_from_slice(&self.routes.nodes[next.min(visits.end)..visits.end]);
    }
}
