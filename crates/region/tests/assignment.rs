//! Both assignments against exhaustive versions.

use proptest::{prelude::*, test_runner::RngSeed};
use stillwatch_compute::Memory;
use stillwatch_frame::Rect;
use stillwatch_region::assignment::{Optimal, TwoWay, overlap_cost};

type Costs = Vec<Vec<Option<f32>>>;

/// Few distinct values, so that ties are common.
fn costs() -> impl Strategy<Value = (usize, Costs)> {
    (0..7_usize, 0..7_usize, 0.1..0.99).prop_flat_map(|(rows, columns, allowed)| {
        let cost = prop::option::weighted(allowed, (-3_i8..9).prop_map(f32::from));
        (Just(columns), prop::collection::vec(prop::collection::vec(cost, columns), rows))
    })
}

/// The most pairs, and the least cost of so many, negated.
fn best(costs: &[Vec<Option<f32>>], taken: u32) -> (usize, i32) {
    let Some((row, rest)) = costs.split_first() else { return (0, 0) };
    let free = row.iter().enumerate().filter(|(column, _)| taken >> column & 1 == 0);
    let choices = free.filter_map(|(column, &cost)| {
        let cost = cost? as i32;
        let (pairs, gain) = best(rest, taken | 1 << column);
        Some((pairs + 1, gain - cost))
    });
    choices.fold(best(rest, taken), Ord::max)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn two_way_pairs_mutual_minima_until_none_is_left((columns, costs) in costs()) {
        let mut open: Vec<_> = (0..costs.len()).flat_map(|row| (0..columns).map(move |column| (row, column))).collect();
        open.retain(|&(row, column)| costs[row][column].is_some());
        open.sort_by_key(|&(row, column)| costs[row][column].map(|cost| cost as i32));
        let mut expected = Vec::new();
        while let Some(&(row, column)) = open.first() {
            expected.push((row, column));
            open.retain(|pair| pair.0 != row && pair.1 != column);
        }
        expected.sort();
        let mut two_way = TwoWay::new(&mut Memory::default(), 6, 6).unwrap();
        two_way.assign(6, 6, |_, _| Some(1.0));
        let matching = two_way.assign(costs.len(), columns, |row, column| costs[row][column]);
        prop_assert_eq!(matching.pairs().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn optimal_makes_the_most_pairs_at_the_least_cost((columns, costs) in costs()) {
        let mut optimal = Optimal::new(&mut Memory::default(), 6, 6).unwrap();
        optimal.assign(6, 6, |row, column| Some((row * column) as f32));
        let matching = optimal.assign(costs.len(), columns, |row, column| costs[row][column]);
        let total: f32 = matching.pairs().map(|(row, column)| costs[row][column].unwrap()).sum();
        prop_assert_eq!((matching.pairs().count(), -total as i32), best(&costs, 0));
        prop_assert!(matching.pairs().all(|(row, column)| matching.row_of(column) == Some(row)));
    }
}

#[test]
fn costs_that_are_not_finite_forbid_the_pair() {
    let memory = &mut Memory::default();
    let cost = |row: usize, column: usize| {
        Some(
            [[f32::NAN, f32::INFINITY], [f32::NEG_INFINITY, f32::MAX]].as_flattened()
                [2 * row + column],
        )
    };
    assert!(TwoWay::new(memory, 2, 2).unwrap().assign(2, 2, cost).pairs().eq([(1, 1)]));
    assert!(Optimal::new(memory, 2, 2).unwrap().assign(2, 2, cost).pairs().eq([(1, 1)]));
}

#[test]
fn overlap_cost_grows_from_one_as_boxes_part() {
    let at = |x| Rect::new(x, 0, 10, 10);
    assert_eq!([0, 5, 10].map(|x| overlap_cost(at(0), at(x))), [Some(1.0), Some(3.0), None]);
}
