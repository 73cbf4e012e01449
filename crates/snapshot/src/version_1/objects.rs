//! The objects at rest of version 1.

use super::values::{BOX, Bitmap, Input, TIME, place};
use crate::error::Flaw;
use crate::{Background, Object, Region, State};
use alloc::vec::Vec;

const MAX_OBJECTS: u32 = 64;
/// A background was trusted if less than one in this many of its pixels was still unproven.
const UNPROVEN_PART: usize = 20;

pub fn read_pending_clears(input: &mut Input<'_>, state: &mut State) -> Result<(), Flaw> {
    for _ in 0..input.list(MAX_OBJECTS)? {
        input.bytes.skip(1)?; // The kind of event, which was always the same.
        let (id, bounds, since) = (input.bytes.u64()?, input.bounds(1)?, input.bytes.u64()?);
        let (alarm, zone) = (Some(bounds), input.zone()?);
        state.pending_clears.push(Object { id, alarm, bounds, since, zone, ..Object::default() });
    }
    Ok(())
}

/// Returns the pixels that objects own.
pub fn read<'a>(
    input: &mut Input<'a>,
    state: &mut State,
    background: &mut Background,
) -> Result<Bitmap<'a>, Flaw> {
    // Each pixel's colour and timers.
    input.picture()?;
    input.bytes.skip((64 + 32 + 4 + 4) * input.blocks() + TIME)?;
    let unproven = input.bitmap()?.count();
    background.trusted = unproven < (input.grid.columns * input.grid.rows).div_ceil(UNPROVEN_PART);
    // The rest of the confidence in the background, and two lists of regions that were being judged.
    input.bytes.skip((4 + 4 + 32) * input.blocks() + 2 * TIME)?;
    (0..2).try_for_each(|_| input.skip_list(2 * BOX + 4 * TIME + 4))?;

    let mut labels = Vec::new();
    for _ in 0..input.list(MAX_OBJECTS)? {
        let (object, label) = read_object(input, state.watched)?;
        state.objects.push(object);
        labels.push(label);
    }
    let (owned, owners, colours) = (input.bitmap()?, input.plane()?, input.picture()?);
    for (object, label) in state.objects.iter_mut().zip(labels) {
        let owns = |x, y| owned.get(x, y) && owners[place(input.grid, x, y)] == label;
        object.pixels = Region::from_fn(input.grid, &owns, Some(&|x, y| colours.get(x, y)));
    }
    input.skip_bitmaps(1)?;
    state.last_object_id = input.bytes.u64()?;
    // Places that were being uncovered, and the phase of the reviews.
    input.skip_list(BOX + 4 + 4 * TIME + 1)?;
    input.bytes.skip(TIME + 4)?;
    Ok(owned)
}

/// An object without its pixels, and the label that those carry.
fn read_object(input: &mut Input<'_>, watched: u64) -> Result<(Object, u8), Flaw> {
    let scale = input.grid.scale;
    let (id, bounds, _area) = (input.bytes.u64()?, input.bounds(scale)?, input.bytes.u32()?);
    let (rested, since) = (watched.saturating_sub(input.bytes.u64()?), input.bytes.u64()?);
    let (alarmed, zone, label) = (input.flag()?, input.zone()?, input.bytes.u8()?);
    let alarm = alarmed.then_some(input.bounds(scale)?);
    // Its extent, its contrast, when it was last seen, and what stirred beside it.
    input.bytes.skip(BOX + 2 + 4 * TIME + 8)?;
    let dismissed = input.flag()?;
    // The alarm's timer ran from the moment that it came to rest.
    let unattended = rested;
    let object = Object {
        id,
        alarm,
        dismissed,
        bounds,
        since,
        rested,
        unattended,
        zone,
        ..Object::default()
    };
    Ok((object, label))
}
