//! Assignment at the least total cost, by shortest augmenting paths.

use super::{Matching, allowed};
use alloc::boxed::Box;
use stillwatch_compute::{Memory, OutOfMemory};

/// Makes as many allowed pairs as can be made, at the least total cost: the Hungarian method, with
/// shortest augmenting paths. It takes cubic time at worst, and quadratic when few rows compete.
#[derive(Debug)]
pub struct Optimal {
    matching: Matching,
    /// The dual variables of the shorter list, all of whose items find a partner.
    potentials: Box<[f64]>,
    /// The longer list.
    slots: Box<[Slot]>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    holder: Option<usize>,
    potential: f64,
    distance: f64,
    /// The slot before this one on the shortest path.
    via: Option<usize>,
    settled: bool,
}

impl Optimal {
    /// Takes room for lists of up to these lengths.
    pub fn new(
        memory: &mut Memory,
        max_rows: usize,
        max_columns: usize,
    ) -> Result<Self, OutOfMemory> {
        Ok(Self {
            matching: Matching::new(memory, max_rows, max_columns)?,
            potentials: memory.filled(max_rows.min(max_columns), 0.0)?,
            slots: memory.filled(max_rows.max(max_columns), Slot::default())?,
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
        self.matching.reset(rows, columns);
        let potentials = &mut self.potentials[..rows.min(columns)];
        let slots = &mut self.slots[..rows.max(columns)];
        potentials.fill(0.0);
        slots.fill(Slot::default());
        let pair = |item, slot| if rows <= columns { (item, slot) } else { (slot, item) };
        let cost = |(row, column)| allowed(cost(row, column));

        // A forbidden pair costs more than any rearrangement of allowed ones can save.
        let all = (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
        let largest = all.filter_map(cost).fold(f32::MIN_POSITIVE, |max, cost| max.max(cost.abs()));
        let forbidden = f64::from(largest) * (2 * potentials.len() + 1) as f64;
        for item in 0..potentials.len() {
            place(item, potentials, slots, |item, slot| {
                cost(pair(item, slot)).map_or(forbidden, f64::from)
            });
        }

        let held =
            slots.iter().enumerate().filter_map(|(index, slot)| Some(pair(slot.holder?, index)));
        for (row, column) in held.filter(|&pair| cost(pair).is_some()) {
            self.matching.pair(row, column);
        }
        &self.matching
    }
}

/// Gives `newcomer` a slot, moving earlier items along the cheapest path to a free one.
fn place(
    newcomer: usize,
    potentials: &mut [f64],
    slots: &mut [Slot],
    cost: impl Fn(usize, usize) -> f64,
) {
    for slot in slots.iter_mut() {
        (slot.distance, slot.settled) = (f64::INFINITY, false);
    }
    let (mut next_item, mut last, mut length) = (Some(newcomer), None, 0.0);
    while let Some(item) = next_item {
        // Among equally near slots, a free one ends the search.
        let (mut nearest, mut least) = (0, (f64::INFINITY, true));
        for (index, slot) in slots.iter_mut().enumerate().filter(|(_, slot)| !slot.settled) {
            let distance = length + cost(item, index) - potentials[item] - slot.potential;
            if distance < slot.distance {
                (slot.distance, slot.via) = (distance, last);
            }
            if (slot.distance, slot.holder.is_some()) < least {
                (nearest, least) = (index, (slot.distance, slot.holder.is_some()));
            }
        }
        slots[nearest].settled = true;
        (next_item, last, length) = (slots[nearest].holder, Some(nearest), least.0);
    }

    potentials[newcomer] += length;
    for slot in slots.iter_mut().filter(|slot| slot.settled) {
        slot.potential -= length - slot.distance;
        if let Some(holder) = slot.holder {
            potentials[holder] += length - slot.distance;
        }
    }
    while let Some(index) = last {
        last = slots[index].via;
        slots[index].holder = last.map_or(Some(newcomer), |before| slots[before].holder);
    }
}
