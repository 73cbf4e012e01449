//! The reader of version 1, which was each stage's fields in order, with no tags.
//!
//! It describes release 0.1.0, and must not follow later changes. What belongs to that release's
//! algorithm alone is skipped by its size.

mod mixture;
mod movement;
mod objects;
mod settings;
mod values;

use crate::cursor::Cursor;
use crate::error::Flaw;
use crate::state::check_frame;
use crate::{Background, Error, Mixture, Region, State, Writer};
use alloc::vec::Vec;
use mixture::Modes;
use settings::Settings;
use values::{Bitmap, Input, Picture, TIME, place};

const MAX_SCALE: usize = 64;
/// The first pixel format that has colour.
const FIRST_COLOUR_FORMAT: u32 = 2;

/// The snapshot of today's version that means the same as the `content` of one of version 1.
pub fn upgrade(mut content: Cursor<'_>) -> Result<Vec<u8>, Error> {
    content.skip(4)?; // The length of the whole.
    let (format, width, height) = (content.u8()?.into(), content.u32()?, content.u32()?);
    let (frame, settings) = (check_frame(width, height, 1)?, Settings::read(&mut content)?);
    let limit = settings.number("analysis_pixels", usize::MAX)?;
    let mut grids =
        (settings.number("reduction", MAX_SCALE)?..MAX_SCALE).map(|it| frame.at_scale(it));
    let grid = grids.find(|grid| limit == 0 || grid.columns * grid.rows <= limit);
    let grid = grid.unwrap_or(frame.at_scale(MAX_SCALE));

    let (preset, changes) = settings.split();
    let mut state = State {
        format,
        width,
        height,
        scale: grid.scale as u32,
        preset: preset.into(),
        settings: changes,
        ..State::default()
    };
    let colour = format >= FIRST_COLOUR_FORMAT;
    let mut input = Input { bytes: content, grid, colour, settings };
    let models = read_stages(&mut input, &mut state)?;
    input.bytes.end()?;

    let (mut bytes, mut refused) = (Vec::new(), None);
    let mut sink = |part: &[u8]| match bytes.try_reserve(part.len()) {
        Ok(()) => bytes.extend_from_slice(part),
        Err(_) => refused = Some(Error::OutOfMemory(bytes.len() + part.len())),
    };
    let mut writer = Writer::new(&state, &mut sink);
    writer.mixture(Mixture::Colour, &|x, y, out| models.long_term.pixel(x, y, out));
    if let Some(depth) = &models.depth {
        writer.mixture(Mixture::Depth, &|x, y, out| depth.pixel(x, y, out));
    }
    writer.finish()?;
    refused.map_or(Ok(bytes), Err)
}

struct Models<'a> {
    long_term: Modes<'a>,
    depth: Option<Modes<'a>>,
    /// With dual models, the last known background, and two masks of where it is the better one.
    dual: Option<(Picture<'a>, [Bitmap<'a>; 2])>,
}

fn read_stages<'a>(input: &mut Input<'a>, state: &mut State) -> Result<Models<'a>, Flaw> {
    read_clock(input, state)?;
    state.restarted = input.flag()?;
    objects::read_pending_clears(input, state)?;
    state.ignored = read_camera(input)?;
    let mut background = Background::default();
    let models = read_models(input, state, &mut background)?;
    input.skip_bitmaps(5)?; // The masks of the last frame.
    let started = input.flag()?;
    state.learning_paused = input.flag()?;
    state.unignored = input.bitmap()?.region();
    input.flag()?;

    let finds_objects = input.settings.text("static_model") != "off";
    let owned = finds_objects.then(|| objects::read(input, state, &mut background)).transpose()?;
    if let Some(((last_known, [held, released]), owned)) = models.dual.zip(owned) {
        let is_better = |x, y| [held, released, owned].iter().any(|mask| mask.get(x, y));
        background.behind =
            Region::from_fn(input.grid, &is_better, Some(&|x, y| last_known.get(x, y)));
    }
    movement::read(input, state)?;

    if input.settings.is_on("probability") || input.settings.is_on("tracking") {
        input.plane()?;
    }
    if finds_objects {
        input.bytes.skip(4 * input.bands() + 2)?; // The watch for a frozen picture.
    }
    if input.settings.is_on("cube") {
        (0..5).try_for_each(|_| input.picture().map(drop))?;
        input.bytes.skip(4)?;
    }
    if input.settings.is_on("follow_restlessness") {
        background.fluctuation = read_fluctuation(input)?;
    }
    state.background = started.then_some(background);
    Ok(models)
}

/// It was a variance for each pixel, in 16ths of a squared grey level.
fn read_fluctuation(input: &mut Input<'_>) -> Result<Region, Flaw> {
    let (grid, variances) = (input.grid, input.bytes.take(64 * input.blocks())?.as_chunks().0);
    input.skip_bitmaps(4)?;
    let sigma = |x, y| (u16::from_le_bytes(variances[place(grid, x, y)]) / 16).isqrt() as u8;
    Ok(Region::from_fn(grid, &|x, y| sigma(x, y) > 1, Some(&|x, y| [sigma(x, y), 128, 128])))
}

fn read_clock(input: &mut Input<'_>, state: &mut State) -> Result<(), Flaw> {
    state.watched = input.bytes.u64()?;
    state.time = input.bytes.u64()?;
    state.frames = input.bytes.u64()?;
    state.last_timestamp = input.optional_u64()?;
    // Repeated timestamps, and the last step.
    input.bytes.skip(4)?;
    input.skip_optional(TIME)?;
    input.bytes.skip(2 * TIME)
}

/// Returns the ignore mask. Shift and gain are measured again in each frame.
fn read_camera(input: &mut Input<'_>) -> Result<Region, Flaw> {
    // The shift, the gain and the watch for scene changes.
    input.bytes.skip(4 + 4 + 3 * 4)?;
    input.skip_optional(4)?;
    input.bytes.skip(6 * TIME + 4)?;
    let ignored = input.bitmap()?.region();
    // The blind pixels, and the stabiliser.
    input.skip_bitmaps(1)?;
    input.bytes.skip(1 + 8)?;
    Ok(ignored)
}

fn read_models<'a>(
    input: &mut Input<'a>,
    state: &mut State,
    background: &mut Background,
) -> Result<Models<'a>, Flaw> {
    let long_term = Modes::read_colours(input)?;
    input.picture()?; // Its heaviest means.
    state.protected = input.bitmap()?.region();
    (background.age, background.sigma) = (input.bytes.u64()?, long_term.sigma);
    input.bytes.skip(17 * TIME + 4)?; // The update schedule.
    if input.settings.text("slow_learning") == "streak" {
        input.skip_bitmaps(3)?;
    }

    let (mut dual, mut depth) = (None, None);
    if let machine @ ("complementary" | "dual") = input.settings.text("static_model") {
        // The short-term mixture, the pixels at rest, and each bit of the machines' states.
        Modes::read_colours(input)?;
        input.skip_bitmaps(1 + if machine == "dual" { 11 } else { 2 })?;
        if machine == "dual" {
            dual = Some((input.picture()?, [input.bitmap()?, input.bitmap()?]));
        }
    }
    if input.settings.is_on("depth") {
        depth = Some(Modes::read(input, 3, 1, 1)?);
        background.far_depth = input.flag()?.then(|| input.bytes.u16()).transpose()?.map(u32::from);
        background.known_depth = input.bitmap()?.region();
    }
    Ok(Models { long_term, depth, dual })
}
