//! Sequential moves of two or three edges. They include 2-opt, and Or-opt at any length.
//!
//! The names are Lin and Kernighan's: the edges t1-t2, t3-t4 and t5-t6 leave the tour, and t2-t3,
//! t4-t5 and t6-t1 enter it.

use super::graph::{City, Graph};
use super::segmented_tour::SegmentedTour;
use super::work::Work;
use crate::instance::Cost;

const WORK_PER_SEARCH: Work = 30;
const WORK_PER_EDGE_TRIED: Work = 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// t5 and t6 repeat t3 and t4.
    TwoOpt,
    /// Two 2-opt moves in a row.
    Nested,
    /// The two paths between t2 and t3 change places.
    Swapped,
    /// The two paths between t2 and t3 are each turned.
    Turned,
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub shape: Shape,
    pub cities: [City; 6],
    /// What the chain has gained, before paying for the edge that closes the tour.
    pub open_gain: Cost,
}

impl Move {
    /// The city that the closing edge joins to t1.
    pub fn loose_end(&self) -> City {
        self.cities[5]
    }

    #[inline(always)]
    pub fn gain(&self, graph: &Graph) -> Cost {
        self.open_gain - graph.cost(self.loose_end(), self.cities[0])
    }

    pub fn apply(&self, tour: &mut SegmentedTour) {
        let [t1, t2, t3, t4, t5, t6] = self.cities;
        let exchanges: &[[City; 4]] = match self.shape {
            Shape::TwoOpt => &[[t1, t2, t4, t3]],
            Shape::Nested => &[[t1, t2, t4, t3], [t1, t4, t6, t5]],
            Shape::Swapped => &[[t1, t2, t3, t4], [t1, t3, t6, t5], [t3, t5, t2, t4]],
            Shape::Turned => &[[t1, t2, t6, t5], [t2, t5, t3, t4]],
        };
        exchanges.iter().for_each(|&exchange| tour.exchange(exchange));
    }
}

/// The first move from the edge t1-t2 that shortens the tour, or else the one with the most open
/// gain whose last edge `may_break`. `open_gain` counts t1-t2 as already removed.
pub fn best_move(
    graph: &Graph,
    tour: &SegmentedTour,
    [t1, t2]: [City; 2],
    open_gain: Cost,
    may_break: impl Fn(City, City) -> bool,
    work: &mut Work,
) -> Option<Move> {
    let forward = tour.step(t1, true) == t2;
    *work += WORK_PER_SEARCH;
    let mut best: Option<Move> = None;

    for (t3, added) in graph.candidates(t2).take_while(|&(_, added)| added < open_gain) {
        if tour.has_edge(t2, t3) {
            continue;
        }
        for closes in [true, false] {
            let t4 = tour.step(t3, forward != closes);
            if graph.is_fixed(t3, t4) {
                continue;
            }
            let open_gain = open_gain - added + graph.cost(t3, t4);
            let two_opt = Move { shape: Shape::TwoOpt, cities: [t1, t2, t3, t4, t3, t4], open_gain };
            if closes && two_opt.gain(graph) > 0 {
                return Some(two_opt);
            }
            for (t5, added) in graph.candidates(t4).take_while(|&(_, added)| added < open_gain) {
                *work += WORK_PER_EDGE_TRIED;
                if t5 == t1 || tour.has_edge(t4, t5) {
                    continue;
                }
                let is_inside = tour.between(t2, t5, t3, forward);
                let endings: &[(Shape, bool)] = match (closes, is_inside) {
                    (true, _) => &[(Shape::Nested, is_inside)],
                    (false, true) if t5 == t2 => &[(Shape::Swapped, true)],
                    (false, true) => &[(Shape::Swapped, true), (Shape::Turned, false)],
                    (false, false) => &[],
                };
                for &(shape, onward) in endings {
                    let t6 = tour.step(t5, forward == onward);
                    if graph.is_fixed(t5, t6) {
                        continue;
                    }
                    let open_gain = open_gain - added + graph.cost(t5, t6);
                    let found = Move { shape, cities: [t1, t2, t3, t4, t5, t6], open_gain };
                    if found.gain(graph) > 0 {
                        return Some(found);
                    }
                    if best.is_none_or(|best| open_gain > best.open_gain) && may_break(t5, t6) {
                        best = Some(found);
                    }
                }
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::super::array_tour::ArrayTour;
    use super::super::testing::{checked_length, shuffled_cities};
    use super::{Graph, SegmentedTour, Shape, best_move};
    use crate::random::seeded;
    use crate::testing::random_tsp;

    #[test]
    fn every_shape_gains_what_it_predicts_and_can_be_undone() {
        let mut shapes = Vec::new();
        for seed in 0..60 {
            let graph = Graph::new(random_tsp(seed, 5 + seed as usize % 20));
            let mut tour = SegmentedTour::new(ArrayTour::new(&shuffled_cities(&graph, &mut seeded(seed, 1))));
            for (t1, forward) in (0..3 * graph.size()).map(|turn| (turn % graph.size(), turn % 2 == 0)) {
                let t2 = tour.step(t1, forward);
                let found = best_move(&graph, &tour, [t1, t2], graph.cost(t1, t2), |_, _| true, &mut 0);
                let Some(found) =
                    found.filter(|found| !graph.is_fixed(t1, t2) && found.gain(&graph) > -1_000)
                else {
                    continue;
                };
                let before = checked_length(&graph, tour.cities());
                found.apply(&mut tour);
                assert_eq!(before - checked_length(&graph, tour.cities()), found.gain(&graph), "{found:?}");
                if found.gain(&graph) <= 0 {
                    tour.undo_to(0);
                    assert_eq!(checked_length(&graph, tour.cities()), before);
                }
                tour.commit();
                shapes.push(found.shape);
            }
        }
        for shape in [Shape::TwoOpt, Shape::Nested, Shape::Swapped, Shape::Turned] {
            assert!(shapes.contains(&shape), "no {shape:?} move was tried");
        }
    }
}
