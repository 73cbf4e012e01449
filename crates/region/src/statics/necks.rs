//! Parting things that stand side by side and barely touch, such as a bag and its seated owner.
//!
//! Only upright cuts are made. Level necks are common within one thing: handles, and people's own.

use super::workbench::Workbench;
use stillwatch_frame::{Bitmap, Rect};

/// The largest regions, which are all that are searched.
const SEARCHED: usize = 8;
const BINS: usize = 32;
/// A neck holds less than this share of the thickest part on either side of it.
const THIN: f32 = 0.45;
/// Each side holds at least this share of the region.
const LEAST_SIDE: f32 = 0.15;

/// Cuts the workbench's regions at their necks, judged by their pixels in `foreground`, and labels
/// them again. Cuts are more than `reach` wide.
pub fn cut(bench: &mut Workbench, foreground: &Bitmap, reach: usize, min_area: usize) {
    let mut any_cut = false;
    for index in 0..bench.components.list().len().min(SEARCHED) {
        let bounds = bench.region(index).bounds;
        let bin_width = bounds.width.div_ceil(BINS).max(reach + 1);
        let mut bins = [0; BINS];
        for (y, columns) in bench.components.runs(index) {
            let touched = (columns.start - bounds.x) / bin_width
                ..(columns.end - bounds.x).div_ceil(bin_width);
            for (bin, pixels) in touched.clone().zip(&mut bins[touched]) {
                let left = bounds.x + bin * bin_width;
                *pixels += foreground
                    .count_run(y, columns.start.max(left)..columns.end.min(left + bin_width));
            }
        }
        if let Some(bin) = neck(&bins, min_area) {
            bench.pixels.fill_rect(
                Rect { x: bounds.x + bin * bin_width, width: bin_width, ..bounds },
                false,
            );
            any_cut = true;
        }
    }
    if any_cut {
        bench.label(min_area);
    }
}

fn neck(bins: &[usize; BINS], min_area: usize) -> Option<usize> {
    let least = ((LEAST_SIDE * bins.iter().sum::<usize>() as f32) as usize).max(4 * min_area);
    let is_neck = |&bin: &usize| {
        [&bins[..bin], &bins[bin + 1..]].iter().all(|side| {
            side.iter().sum::<usize>() >= least
                && side.iter().any(|&thick| (bins[bin] as f32) < THIN * thick as f32)
        })
    };
    (0..BINS).filter(is_neck).min_by_key(|&bin| bins[bin])
}
