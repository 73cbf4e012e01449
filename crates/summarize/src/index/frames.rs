//! Frames' times and foreground shares, packed without loss into about two bytes a frame.

use super::bits::{BitReader, BitWriter};
use super::wire::Record;
use alloc::vec::Vec;

/// Containers count in these many nanoseconds, and the digits below need not be kept.
const UNITS: [u64; 3] = [1_000_000, 1000, 1];

fn share(pixels: u64, area: u64) -> f32 {
    pixels as f32 / area as f32
}

/// Packs the record's frames, if each share is a whole number of the `area` pixels of a frame.
pub fn pack(record: &mut Record, area: u64) {
    let nearest = |&share: &f32| (f64::from(share) * area as f64 + 0.5) as u64;
    let pixels: Vec<_> = record.foreground.iter().map(nearest).collect();
    let is_exact =
        pixels.iter().zip(&record.foreground).all(|(&it, &given)| share(it, area) == given);
    if pixels.is_empty() || !is_exact {
        return;
    }
    let divides = |unit: &u64| record.steps.iter().all(|step| step % unit == 0);
    let unit = UNITS.into_iter().find(divides).unwrap_or(1);
    record.steps.iter_mut().for_each(|step| *step /= unit);

    let mut bits = BitWriter::default();
    for number in [pixels.len() as u64, unit, area] {
        bits.number(number, 8);
    }
    bits.series(&record.steps);
    bits.series(&pixels);
    (record.packed_frames, record.steps, record.foreground) =
        (bits.finish(), Vec::new(), Vec::new());
}

/// Adds the record's packed frames to its plain ones. Returns `None` if they are malformed.
pub fn unpack(record: &mut Record) -> Option<()> {
    if record.packed_frames.is_empty() {
        return Some(());
    }
    let mut bits = BitReader::new(&record.packed_frames);
    let (count, unit, area) = (bits.number(8)?, bits.number(8)?, bits.number(8)?);
    let mut steps = bits.series(count)?;
    for step in &mut steps {
        *step = step.checked_mul(unit)?;
    }
    record.steps.append(&mut steps);
    record.foreground.extend(bits.series(count)?.iter().map(|&pixels| share(pixels, area)));
    Some(())
}
