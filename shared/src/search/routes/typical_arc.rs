//! The unit of temperature and of prices.

use crate::instance::{Instance, Node};
use crate::spatial::Neighbours;

const NEAREST: usize = 6;
/// In median spacings. One stop far from all others must not set the unit.
const WIDEST_SPACING: f64 = 20.0;

/// About the mean arc between addresses in a good plan, whatever plan the search starts from.
pub fn typical_arc(instance: &Instance, neighbours: &Neighbours) -> f64 {
    let spacing = |stop: Node| {
        let others = neighbours.of(stop).iter().map(|&other| other as Node);
        let roads = others.filter(|&other| !instance.distances().is_roadless(stop, other));
        let costs = roads.map(|other| instance.cost(stop, other)).filter(|&cost| cost > 0).take(NEAREST);
        let (count, sum) = costs.fold((0.0, 0.0), |(count, sum), cost| (count + 1.0, sum + cost as f64));
        (count > 0.0).then(|| sum / count)
    };
    let mut spacings: Vec<_> = instance.stops().filter_map(spacing).collect();
    let Some(middle) = spacings.len().checked_sub(1).map(|last| last / 2) else { return 1.0 };
    let widest = WIDEST_SPACING * *spacings.select_nth_unstable_by(middle, f64::total_cmp).1;
    0.7 * spacings.iter().map(|spacing| spacing.min(widest)).sum::<f64>() / spacings.len() as f64
}

#[cfg(test)]
mod tests {
    use super::{Neighbours, typical_arc};
    use crate::instance::{Draft, Rounding};

    fn unit(points: impl Iterator<Item = [f64; 2]>) -> f64 {
        let instance =
            Draft::in_plane("", &points.collect::<Vec<_>>(), Rounding::Nearest).validate().unwrap();
        typical_arc(&instance, &Neighbours::new(&instance, 32))
    }

    #[test]
    fn neither_an_outlier_nor_shared_addresses_upset_it() {
        let grid = |side: u32, copies: u32| {
            (0..side * side * copies)
                .map(move |at| [at % side, at / side % side].map(|step| f64::from(100 * step)))
        };
        let plain = unit(grid(10, 1));
        assert!((80.0..100.0).contains(&plain), "{plain}");
        assert!(unit(grid(10, 1).chain([[1e9, 0.0]])) < 1.25 * plain);
        assert_eq!(unit(grid(2, 40)), 70.0);
    }
}
