//! The motion and the tracks of version 1.

use super::values::{BLOCK, BOX, Input, TIME};
use crate::error::Flaw;
use crate::{Bounds, Motion, State, Track};
use alloc::string::String;

const MAX_ZONES: usize = 32;
/// The most blobs, tracks or objects.
const MAX_LIST: u32 = 64;
const MAX_CELLS: usize = 256;

pub fn read(input: &mut Input<'_>, state: &mut State) -> Result<(), Flaw> {
    let (motion, tracking) = (input.settings.is_on("motion"), input.settings.is_on("tracking"));
    if motion || tracking {
        // The blobs, and for how long the view had been in doubt.
        for _ in 0..input.list(MAX_LIST)? {
            input.bytes.skip(2 * BOX + 4 + 8 + 1 + TIME + 4)?;
            input.skip_optional(TIME)?;
        }
        input.bytes.skip(TIME)?;
    }
    if motion {
        read_motion(input, state)?;
    }
    if tracking {
        read_tracks(input, state)?;
    }
    Ok(())
}

fn read_motion(input: &mut Input<'_>, state: &mut State) -> Result<(), Flaw> {
    let cells = |key| input.settings.number(key, MAX_CELLS);
    let cell_bytes = 4 * cells("motion_columns")?.div_ceil(BLOCK) * cells("motion_rows")?;
    input.bytes.skip(cell_bytes)?;
    // One for each zone, and last that of a frame without zones.
    for place in 0..=MAX_ZONES {
        if input.flag()? {
            let (since, bounds, _quiet) =
                (input.bytes.u64()?, input.bounds(1)?, input.bytes.u64()?);
            state.motion.push(Motion {
                zone: input.settings.zone(place).map(String::from),
                since,
                bounds,
            });
        }
    }
    Ok(())
}

fn read_tracks(input: &mut Input<'_>, state: &mut State) -> Result<(), Flaw> {
    for _ in 0..input.list(MAX_LIST)? {
        state.tracks.extend(read_track(input)?);
    }
    input.bytes.skip(7 * 4)?; // The size of a person at each row.
    state.last_track_id = input.bytes.u64()?;
    input.bytes.skip(2048 * (8 + TIME + 8) + 4 + TIME)?; // Where tracks had lately been.
    for _ in 0..input.list(MAX_LIST)? {
        let (id, owner) = (input.bytes.u64()?, input.optional_u64()?);
        state
            .objects
            .iter_mut()
            .filter(|object| object.id == id)
            .for_each(|object| object.owner = owner);
    }
    Ok(())
}

/// A track, unless it was tentative, out of sight, or had never gone anywhere.
fn read_track(input: &mut Input<'_>) -> Result<Option<Track>, Flaw> {
    let (scale, bytes) = (input.grid.scale as f32, &mut input.bytes);
    let (id, since, _state) = (bytes.u64()?, bytes.u64()?, bytes.u8()?);
    let mut axis = || {
        let position_and_velocity = [scale * bytes.f32()?, scale * bytes.f32()?];
        bytes.skip(3 * 4).map(|()| position_and_velocity)
    };
    let ([x, velocity_x], [y, velocity_y]) = (axis()?, axis()?);
    bytes.skip(74 * 4)?; // Its colours.
    let (width, height) = (scale * bytes.f32()?, scale * bytes.f32()?);
    bytes.skip(6 * 4)?; // Its shape, and where it began.
    let (travel, _sightings) = (bytes.f32()?, bytes.u32()?);
    let (seconds_alone, seconds_lost) = (bytes.f32()?, bytes.f32()?);
    bytes.skip(2 * 4)?;

    let whole = |at: f32| (at + 0.5) as u32;
    let (x, y) = (whole(x - width / 2.0), whole(y - height / 2.0));
    let bounds = Bounds { x, y, width: whole(width), height: whole(height) };
    let shown = id != 0 && seconds_lost <= 0.5 && (travel >= 0.6 || seconds_alone <= 3.0);
    Ok(shown.then_some(Track {
        id,
        since,
        bounds,
        velocity_x,
        velocity_y,
        label: Default::default(),
    }))
}
