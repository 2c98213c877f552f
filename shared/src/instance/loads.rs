//! Decimal demands as exact integers.

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::Load;

/// Leaves room to add and subtract route loads without overflow.
const LARGEST_TOTAL: Load = 1_000_000_000_000_000_000;

pub(super) struct Loads {
    pub decimals: u32,
    pub demands: Vec<Load>,
    pub capacity: Load,
}

/// Uses as many decimal places as the numbers have. Where that many would overflow, demands round
/// up and the capacity down, so that a route that fits here fits in truth. `None` if even whole
/// units overflow. No demand may be negative or above the capacity.
pub(super) fn to_fixed_point(demands: &[Decimal], capacity: Decimal) -> Option<Loads> {
    let total = demands.iter().try_fold(capacity, |sum, &demand| sum.checked_add(demand))?;
    let needed = demands.iter().chain([&capacity]).map(|amount| amount.normalize().scale()).max()?;
    let unit = |decimals: u32| Decimal::from_i128_with_scale(10_i128.pow(decimals), 0);
    let decimals = (0..=needed).rev().find(|&decimals| {
        total.checked_mul(unit(decimals)).is_some_and(|scaled| scaled <= LARGEST_TOTAL.into())
    })?;
    let unit = unit(decimals);
    let capacity = (capacity * unit).floor().to_i64()?;
    let demands = demands
        .iter()
        .map(|demand| Some((demand * unit).ceil().to_i64()?.min(capacity)))
        .collect::<Option<_>>()?;
    Some(Loads { decimals, demands, capacity })
}

#[cfg(test)]
mod tests {
    use super::to_fixed_point;

    #[test]
    fn tenths_add_up_exactly() {
        let loads =
            to_fixed_point(&["0.1".parse().unwrap(), "0.20".parse().unwrap()], "0.3".parse().unwrap())
                .unwrap();
        assert_eq!((loads.decimals, loads.demands, loads.capacity), (1, vec![1, 2], 3));
    }

    #[test]
    fn too_many_digits_round_to_the_safe_side() {
        let third = "0.333333333333333333333".parse().unwrap();
        let loads = to_fixed_point(&[third], "1000000".parse().unwrap()).unwrap();
        assert_eq!((loads.decimals, loads.demands[0]), (11, 33_333_333_334));
    }
}
