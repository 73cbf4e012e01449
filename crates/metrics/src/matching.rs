//! Maximum-weight matching in a sparse bipartite graph, by shortest augmenting paths.
//!
//! A long video has many thousands of identities, each of which overlaps only a few others. A dense
//! solver would look at every pair.

use alloc::collections::{BTreeMap, BinaryHeap};
use alloc::{vec, vec::Vec};
use core::cmp::Reverse;

/// A pair that may be chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub row: usize,
    pub column: usize,
    pub weight: f64,
}

/// The edges of the greatest total weight that share no row and no column. `edges` is sorted by row.
pub fn heaviest_matching(edges: &[Edge]) -> Vec<Edge> {
    let Some(last) = edges.last() else { return Vec::new() };
    let (rows, columns) = (last.row + 1, edges.iter().fold(0, |n, edge| n.max(edge.column + 1)));
    // Each row has a spare column of its own, which stands for having no partner.
    let edges_of = |row: usize| {
        let own = edges[edges.partition_point(|edge| edge.row < row)..].iter().copied();
        let spare = Edge { row, column: columns + row, weight: 0.0 };
        own.take_while(move |edge| edge.row == row).chain([spare])
    };
    let (mut prices, mut holders) = (vec![0.0; columns + rows], vec![None::<Edge>; columns + rows]);
    let mut column_of = vec![None; rows];
    for newcomer in 0..rows {
        // Dijkstra's search for the nearest free column. A distance is weight that is given up.
        let (mut queue, mut offers, mut settled) = (BinaryHeap::new(), Vec::new(), BTreeMap::new());
        let best = edges_of(newcomer).map(|it| it.weight - prices[it.column]).fold(0.0, f64::max);
        let (mut row, mut start) = (newcomer, best);
        let (mut column, length) = loop {
            for edge in edges_of(row) {
                let distance = (start - edge.weight + prices[edge.column]).max(0.0);
                // The bits of floats that are not negative sort as their values do.
                let key = (distance.abs().to_bits(), holders[edge.column].is_some(), offers.len());
                queue.push(Reverse(key));
                offers.push((distance, edge));
            }
            let (distance, edge) = core::iter::from_fn(|| queue.pop())
                .map(|Reverse((.., offer))| offers[offer])
                .find(|(_, edge)| !settled.contains_key(&edge.column))
                .expect("the newcomer's spare column is free");
            settled.insert(edge.column, (distance, edge));
            let Some(held) = holders[edge.column] else { break (Some(edge.column), distance) };
            (row, start) = (held.row, distance + held.weight - prices[held.column]);
        };
        for (&column, (distance, _)) in &settled {
            prices[column] += length - distance;
        }
        while let Some(taken) = column {
            let edge = settled[&taken].1;
            holders[taken] = Some(edge);
            column = column_of[edge.row].replace(taken);
        }
    }
    holders.into_iter().take(columns).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    fn by_trying_all(edges: &[Edge]) -> f64 {
        let Some((first, rest)) = edges.split_first() else { return 0.0 };
        let free = rest.iter().filter(|it| it.row != first.row && it.column != first.column);
        by_trying_all(rest).max(first.weight + by_trying_all(&Vec::from_iter(free.copied())))
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn no_other_matching_is_heavier(
            pairs in prop::collection::btree_map((0..6_usize, 0..6_usize), 1..9_u8, 0..20),
        ) {
            let edge = |((row, column), weight)| Edge { row, column, weight: f64::from(weight) };
            let edges = Vec::from_iter(pairs.into_iter().map(edge));
            let found = heaviest_matching(&edges);
            let weight = found.iter().map(|edge| edge.weight).sum::<f64>();
            prop_assert_eq!([by_trying_all(&found), by_trying_all(&edges)], [weight; 2]);
        }
    }
}
