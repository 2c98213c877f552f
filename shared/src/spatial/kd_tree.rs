//! A static k-d tree, with cheap views from which points can be removed.
//!
//! The published trees remove points from the tree itself. Each of a policy's rollouts needs
//! its own removals over one shared tree.

use std::ops::Range;

const LEAF_SIZE: usize = 12;

/// An implicit tree: cell 1 holds every entry, and cells `2c` and `2c + 1` are the halves of `c`.
#[derive(Clone, Debug)]
pub struct KdTree<const D: usize> {
    entries: Vec<([f64; D], u32)>,
    /// Each inner cell's axis and dividing value.
    splits: Vec<(usize, f64)>,
    leaf_of: Vec<u32>,
}

/// The points of a tree that have not been removed.
#[derive(Clone, Debug)]
pub struct Remaining {
    present: Vec<bool>,
    count_in_cell: Vec<u32>,
}

struct Query<'a, const D: usize, F> {
    target: [f64; D],
    wanted: usize,
    remaining: Option<&'a Remaining>,
    accept: F,
    found: &'a mut Vec<(f64, usize)>,
    /// The squared distance that a point must beat.
    reach: f64,
}

fn halves(range: Range<usize>) -> [Range<usize>; 2] {
    let middle = range.start.midpoint(range.end);
    [range.start..middle, middle..range.end]
}

impl<const D: usize> KdTree<D> {
    pub fn new(points: impl IntoIterator<Item = [f64; D]>) -> Self {
        let entries: Vec<_> = points.into_iter().zip(0..).collect();
        let leaves = entries.len().div_ceil(LEAF_SIZE).next_power_of_two();
        let mut tree = Self { splits: vec![(0, 0.0); leaves], leaf_of: vec![0; entries.len()], entries };
        tree.divide(1, 0..tree.entries.len());
        tree
    }

    fn divide(&mut self, cell: usize, range: Range<usize>) {
        let entries = &mut self.entries[range.clone()];
        if cell >= self.splits.len() {
            entries.iter().for_each(|&(_, index)| self.leaf_of[index as usize] = cell as u32);
            return;
        }
        let spreads: [f64; D] = std::array::from_fn(|axis| {
            let values = entries.iter().map(|entry| entry.0[axis]);
            values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min)
        });
        let axis = (0..D).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).unwrap_or(0);
        let [low, high] = halves(range);
        let (_, median, _) =
            entries.select_nth_unstable_by(low.len(), |a, b| a.0[axis].total_cmp(&b.0[axis]));
        self.splits[cell] = (axis, median.0[axis]);
        self.divide(2 * cell, low);
        self.divide(2 * cell + 1, high);
    }

    /// Every point's index, in an order that keeps near points together.
    pub fn spatial_order(&self) -> impl Iterator<Item = usize> + '_ {
        self.entries.iter().map(|&(_, index)| index as usize)
    }

    pub fn all_remaining(&self) -> Remaining {
        let mut count_in_cell = vec![0; 2 * self.splits.len()];
        self.leaf_of.iter().for_each(|&leaf| count_in_cell[leaf as usize] += 1);
        for cell in (1..self.splits.len()).rev() {
            count_in_cell[cell] = count_in_cell[2 * cell] + count_in_cell[2 * cell + 1];
        }
        Remaining { present: vec![true; self.entries.len()], count_in_cell }
    }

    pub fn remove(&self, remaining: &mut Remaining, index: usize) {
        if std::mem::take(&mut remaining.present[index]) {
            let mut cell = self.leaf_of[index] as usize;
            while cell > 0 {
                remaining.count_in_cell[cell] -= 1;
                cell /= 2;
            }
        }
    }

    /// Fills `found` with the squared distances and indices of the `wanted` nearest points that
    /// remain and are accepted, nearest first.
    pub fn nearest(
        &self,
        target: [f64; D],
        wanted: usize,
        remaining: Option<&Remaining>,
        accept: impl FnMut(usize) -> bool,
        found: &mut Vec<(f64, usize)>,
    ) {
        found.clear();
        if wanted > 0 {
            let mut query = Query { target, wanted, remaining, accept, found, reach: f64::INFINITY };
            self.visit(1, 0..self.entries.len(), [0.0; D], &mut query);
        }
    }

    /// `gaps` holds the squared distance from the target to the cell along each axis.
    fn visit<F: FnMut(usize) -> bool>(
        &self,
        cell: usize,
        range: Range<usize>,
        mut gaps: [f64; D],
        query: &mut Query<'_, D, F>,
    ) {
        if query.remaining.is_some_and(|remaining| remaining.count_in_cell[cell] == 0) {
            return;
        }
        let Some(&(axis, value)) = self.splits.get(cell) else {
            return self.entries[range].iter().for_each(|&(point, index)| query.offer(point, index as usize));
        };
        let offset = query.target[axis] - value;
        let near = usize::from(offset >= 0.0);
        let halves = halves(range);
        self.visit(2 * cell + near, halves[near].clone(), gaps, query);
        gaps[axis] = offset * offset;
        if gaps.iter().sum::<f64>() < query.reach {
            self.visit(2 * cell + 1 - near, halves[1 - near].clone(), gaps, query);
        }
    }
}

impl<const D: usize, F: FnMut(usize) -> bool> Query<'_, D, F> {
    #[inline]
    fn offer(&mut self, point: [f64; D], index: usize) {
        let squared: f64 = (0..D).map(|axis| (point[axis] - self.target[axis]).powi(2)).sum();
        if squared >= self.reach
            || self.remaining.is_some_and(|remaining| !remaining.present[index])
            || !(self.accept)(index)
        {
            return;
        }
        if self.found.len() < self.wanted {
            self.found.push((squared, index));
        }
        let mut at = self.found.len() - 1;
        while at > 0 && self.found[at - 1].0 > squared {
            self.found[at] = self.found[at - 1];
            at -= 1;
        }
        self.found[at] = (squared, index);
        if self.found.len() == self.wanted {
            self.reach = self.found[self.wanted - 1].0;
        }
    }
}

impl Remaining {
    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.present[index]
    }

    pub fn count(&self) -> usize {
        self.count_in_cell[1] as usize
    }
}

#[cfg(test)]
mod tests {
    use super::KdTree;
    use crate::random::{below, seeded};

    #[test]
    fn queries_match_a_full_scan_with_duplicates_and_removals() {
        let mut random = seeded(1, 0);
        for size in [1, 2, 13, 25, 300] {
            let mut point = || [below(&mut random, 12) as f64, below(&mut random, 40) as f64];
            let points: Vec<_> = (0..size).map(|_| point()).collect();
            let tree = KdTree::new(points.clone());
            let mut remaining = tree.all_remaining();
            (0..size).step_by(3).for_each(|index| tree.remove(&mut remaining, index));
            assert_eq!(remaining.count(), size - size.div_ceil(3));

            for target in (0..30).map(|_| point()) {
                let mut found = Vec::new();
                tree.nearest(target, 7, Some(&remaining), |index| index % 5 != 1, &mut found);
                let mut expected: Vec<_> = (0..size)
                    .filter(|index| index % 3 != 0 && index % 5 != 1)
                    .map(|index| {
                        (points[index][0] - target[0]).powi(2) + (points[index][1] - target[1]).powi(2)
                    })
                    .collect();
                expected.sort_by(f64::total_cmp);
                expected.truncate(7);
                assert_eq!(found.iter().map(|entry| entry.0).collect::<Vec<_>>(), expected);
            }
        }
    }
}
