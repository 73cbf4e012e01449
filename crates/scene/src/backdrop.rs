//! What the camera sees when nobody is there.

use crate::image::{Image, lit, ycbcr};
use crate::random::{cell, mottle};
use libm::floorf;
use stillwatch_frame::Size;

/// A paved square below a brick wall with windows, and a strip of grass between them.
pub fn square(size: Size, seed: u64) -> Image {
    // Lengths are in 120ths of the height, so that a larger image shows the same view.
    let unit = 120.0 / size.height as f32;
    let wall_foot = 30.0 + 4.0 * cell(seed, 0.0, 0.0);
    let pan = 500.0 + 400.0 * cell(seed, 1.0, 0.0);
    let middle = size.width as f32 * unit / 2.0;
    Image::from_fn(size, |column, row| {
        let (x, y) = ((column as f32 + 0.5) * unit - middle, (row as f32 + 0.5) * unit);
        let (colour, shade) = match y - wall_foot {
            ..0.0 => wall(seed, x + pan, wall_foot - y),
            ..9.0 => ([84, 124, 62], 1.0 + 0.22 * mottle(seed, (x + pan) / 0.8, y / 1.5)),
            ..11.0 => ([186, 182, 172], 1.0),
            depth => paving(seed, x, pan, depth),
        };
        let stains = 0.07 * mottle(seed ^ 1, x / 17.0, y / 11.0);
        let grain = 0.035 * cell(seed ^ 2, column as f32, row as f32);
        lit(ycbcr(colour), shade + stains + grain)
    })
}

/// One colour, lightly mottled.
pub fn plain(size: Size, seed: u64, colour: [u8; 3]) -> Image {
    Image::from_fn(size, |x, y| {
        let (x, y) = (x as f32, y as f32);
        lit(ycbcr(colour), 1.0 + 0.06 * mottle(seed, x / 7.0, y / 7.0) + 0.03 * cell(seed, x, y))
    })
}

fn wall(seed: u64, x: f32, height: f32) -> ([u8; 3], f32) {
    let across = x % 44.0;
    if across < 16.0 && (9.0..24.0).contains(&height) {
        let is_pane = (1.0..15.0).contains(&across)
            && (10.0..23.0).contains(&height)
            && !(7.6..8.4).contains(&across);
        return if is_pane { ([72, 94, 116], 0.7 + height / 40.0) } else { ([206, 204, 196], 1.0) };
    }
    match bond(seed, x / 7.0, height / 3.0, 0.1, 0.22) {
        Some(tone) => ([156, 98, 78], 1.0 + 0.13 * tone),
        None => ([164, 148, 134], 1.0),
    }
}

fn paving(seed: u64, x: f32, pan: f32, depth: f32) -> ([u8; 3], f32) {
    let distance = 160.0 / (depth + 70.0);
    match bond(seed, (x * distance + pan) / 26.0, distance * 11.0 + pan, 0.04, 0.11) {
        Some(tone) => ([160, 154, 144], 1.0 + 0.09 * tone),
        None => ([122, 118, 110], 1.0),
    }
}

/// The tone of the block at a place in a running bond, or `None` in a joint.
fn bond(seed: u64, along: f32, course: f32, upright_joint: f32, bed_joint: f32) -> Option<f32> {
    let along = along + floorf(course) / 2.0;
    (along - floorf(along) > upright_joint && course - floorf(course) > bed_joint)
        .then(|| cell(seed, along, course))
}
