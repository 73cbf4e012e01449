//! Assignment by mutual minima.

use super::{Matching, allowed};
use alloc::vec::Vec;
use stillwatch_compute::{Memory, OutOfMemory};

/// Pairs a row and a column that are each other's cheapest, and repeats with the rest (Heras
/// Evangelio, 2014, section 5.3.3). Among equal costs the lower index wins.
#[derive(Debug)]
pub struct TwoWay {
    matching: Matching,
    /// A row, its cheapest column, that column's cheapest row, and so on.
    chain: Vec<usize>,
}

impl TwoWay {
    /// Takes room for lists of up to these lengths.
    pub fn new(
        memory: &mut Memory,
        max_rows: usize,
        max_columns: usize,
    ) -> Result<Self, OutOfMemory> {
        Ok(Self {
            matching: Matching::new(memory, max_rows, max_columns)?,
            chain: memory.list(max_rows.saturating_add(max_columns))?,
        })
    }

    /// Pairs `rows` rows with `columns` columns by `cost(row, column)`.
    ///
    /// # Panics
    /// If there are more of either than [`new`](Self::new) made room for.
    pub fn assign(
        &mut self,
        rows: usize,
        columns: usize,
        cost: impl Fn(usize, usize) -> Option<f32>,
    ) -> &Matching {
        let Self { matching, chain } = self;
        matching.reset(rows, columns);
        // Costs fall along a chain, so it ends in a mutual minimum. Following chains gives the
        // pairs of the thesis's repeated sweeps of the matrix in quadratic time, and with no matrix.
        for first in 0..rows {
            if matching.column_of(first).is_none() {
                chain.push(first);
            }
            while let Some(&last) = chain.last() {
                let is_row = chain.len() % 2 == 1;
                let next = if is_row {
                    cheapest(&matching.rows_of_columns, |column| cost(last, column))
                } else {
                    cheapest(&matching.columns_of_rows, |row| cost(row, last))
                };
                match next {
                    None => chain.truncate(chain.len() - 1),
                    Some(next) if chain.ends_with(&[next, last]) => {
                        let (row, column) = if is_row { (last, next) } else { (next, last) };
                        matching.pair(row, column);
                        chain.truncate(chain.len() - 2);
                    }
                    Some(next) => chain.push(next),
                }
            }
        }
        matching
    }
}

/// The cheapest item that has no partner yet.
fn cheapest(partners: &[Option<usize>], cost: impl Fn(usize) -> Option<f32>) -> Option<usize> {
    let free = (0..partners.len()).filter(|&index| partners[index].is_none());
    let costs = free.filter_map(|index| Some((index, allowed(cost(index))?)));
    costs.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}
