//! Exponential-Golomb codes, in which the small steps of a smooth series take a few bits each.

use alloc::vec::Vec;

/// Bits, from the lowest of each byte.
#[derive(Default)]
pub struct BitWriter {
    bytes: Vec<u8>,
    length: usize,
}

/// The bits of `value` above its lowest `order`.
fn magnitude(value: u64, order: u32) -> u32 {
    u64::BITS - (value >> order).leading_zeros()
}

impl BitWriter {
    fn bit(&mut self, is_set: bool) {
        self.bytes.resize(self.length / 8 + 1, 0);
        self.bytes[self.length / 8] |= u8::from(is_set) << (self.length % 8);
        self.length += 1;
    }

    /// Writes the value's magnitude in unary, then its bits but for the top one, which that implies.
    pub fn number(&mut self, value: u64, order: u32) {
        let magnitude = magnitude(value, order);
        (0..=magnitude).for_each(|place| self.bit(place == magnitude));
        (0..order + magnitude.saturating_sub(1))
            .for_each(|place| self.bit(value >> place & 1 == 1));
    }

    /// Writes each value's difference from the one before, in the order of code that suits them best.
    pub fn series(&mut self, values: &[u64]) {
        let (mut changes, mut last) = (Vec::with_capacity(values.len()), 0_u64);
        for &value in values {
            let change = value.wrapping_sub(last).cast_signed();
            changes.push(((change << 1) ^ (change >> 63)).cast_unsigned());
            last = value;
        }
        let length = |order: u32| -> u32 {
            changes.iter().map(|&change| order + (2 * magnitude(change, order)).max(1)).sum()
        };
        let mut order = 0;
        while order < 63 && length(order + 1) < length(order) {
            order += 1;
        }
        self.number(order.into(), 0);
        changes.iter().for_each(|&change| self.number(change, order));
    }

    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }
}

/// Reads what a [`BitWriter`] wrote. Each method gives `None` for bits that no writer makes.
pub struct BitReader<'a> {
    bytes: &'a [u8],
    place: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, place: 0 }
    }

    fn bit(&mut self) -> Option<u64> {
        let bit = self.bytes.get(self.place / 8)? >> (self.place % 8) & 1;
        self.place += 1;
        Some(bit.into())
    }

    /// A day's index has millions of numbers, and nearly all lie within the next eight bytes.
    #[inline(always)]
    pub fn number(&mut self, order: u32) -> Option<u64> {
        if let Some(&word) = self.bytes.get(self.place / 8..).and_then(<[u8]>::first_chunk) {
            let bits = u64::from_le_bytes(word) >> (self.place % 8);
            let magnitude = bits.trailing_zeros();
            let width = order + magnitude.saturating_sub(1);
            if magnitude + width < u64::BITS - 8 {
                self.place += (magnitude + 1 + width) as usize;
                let low = bits >> (magnitude + 1) & ((1 << width) - 1);
                return Some(low | u64::from(magnitude > 0) << width);
            }
        }
        self.number_by_bits(order)
    }

    fn number_by_bits(&mut self, order: u32) -> Option<u64> {
        let mut magnitude = 0;
        while self.bit()? == 0 {
            magnitude += 1;
            (magnitude + order <= u64::BITS).then_some(())?;
        }
        let width = order + magnitude.saturating_sub(1);
        let top = u64::from(magnitude > 0) << width;
        (0..width).try_fold(top, |value, place| Some(value | self.bit()? << place))
    }

    pub fn series(&mut self, count: u64) -> Option<Vec<u64>> {
        let order = self.number(0).filter(|&order| order < 64)? as u32;
        // Each value takes a bit at least, which bounds the memory that a damaged count can ask for.
        (count / 8 <= self.bytes.len() as u64).then_some(())?;
        let (mut values, mut last) = (Vec::with_capacity(count as usize), 0_u64);
        for _ in 0..count {
            let change = self.number(order)?;
            last = last.wrapping_add((change >> 1) ^ (change & 1).wrapping_neg());
            values.push(last);
        }
        Some(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn any_series_reads_back_unless_it_is_cut(values: Vec<u64>, shift in 0..64_u32) {
            let values: Vec<_> = values.iter().map(|value| value >> shift).collect();
            let mut writer = BitWriter::default();
            writer.series(&values);
            let (bytes, count) = (writer.finish(), values.len() as u64);
            prop_assert_eq!(BitReader::new(&bytes).series(count), Some(values));
            prop_assert_eq!(BitReader::new(&bytes[..bytes.len() - 1]).series(count), None);
        }
    }
}
