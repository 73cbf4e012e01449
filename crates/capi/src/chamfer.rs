//! The chamfer classifier by itself.

use crate::boundary::{Growable, hand_over, need, write_struct};
use crate::{
    Stop, borrow_frame_of, guard, stillwatch_frame, stillwatch_layout, stillwatch_plane,
    stillwatch_rect, stillwatch_status,
};
use ::stillwatch_frame::Picture;
use std::mem::MaybeUninit;
use stillwatch::Layout;
use stillwatch_compute::{Engine, Memory};
use stillwatch_region::{Chamfer, Verdict};

/// Cells along each side of the window. A larger region is sampled.
const WINDOW_SIDE: usize = 128;

/// Why a region differs from the background.
pub type stillwatch_verdict = u32;
/// The edges do not tell.
pub const STILLWATCH_VERDICT_UNSURE: stillwatch_verdict = 0;
/// Something was put there: the outline shows in the frame.
pub const STILLWATCH_VERDICT_NEW_OBJECT: stillwatch_verdict = 1;
/// Something was taken from there: the outline shows in the background.
pub const STILLWATCH_VERDICT_REMOVED_OBJECT: stillwatch_verdict = 2;

/// Tells an object that was put down from the place where one was taken, for masks from anywhere.
#[derive(Debug)]
pub struct stillwatch_chamfer {
    layout: Layout,
    engine: Engine,
    frame: Picture,
    background: Picture,
    classifier: Chamfer,
}

/// What the edges say about a region.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_evidence {
    /// sizeof(stillwatch_evidence).
    pub struct_size: u32,
    /// The verdict.
    pub verdict: stillwatch_verdict,
    /// Positive for a new object and negative for a removed one, up to 8. Scores can be added up.
    pub score: f32,
    /// The length of the outline, in cells. A cell is a pixel, unless the region was sampled.
    pub outline: u32,
    /// Cells on the frame's edges, in and just around the box.
    pub frame_edges: u32,
    /// The same for the background.
    pub background_edges: u32,
    /// The mean distance from the outline to the frame's nearest edge, in cells.
    pub frame_distance: f32,
    /// The same for the background.
    pub background_distance: f32,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for stillwatch_evidence {}

/// Makes a classifier for pictures of `layout`. The caller owns it, until stillwatch_chamfer_free().
/// Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_chamfer_new(
    layout: stillwatch_layout,
    out: Option<&mut MaybeUninit<*mut stillwatch_chamfer>>,
) -> stillwatch_status {
    let chamfer = || {
        let (layout, memory) = (layout.checked()?, &mut Memory::default());
        let (size, colour) = (layout.size(), layout.format.has_colour());
        Ok(stillwatch_chamfer {
            layout,
            engine: Engine::default(),
            frame: Picture::new(memory, size, colour)?,
            background: Picture::new(memory, size, colour)?,
            classifier: Chamfer::new(memory, WINDOW_SIDE)?,
        })
    };
    guard(|| hand_over(out, chamfer))
}

/// Releases a classifier. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_chamfer_free(chamfer: Option<Box<stillwatch_chamfer>>) {
    drop(chamfer);
}

/// Compares the outline of the bytes of `mask` that are not zero, within `bounds`, with the edges of
/// both pictures. A verdict needs one's edges to be `ratio` times nearer: 1 or more, and usually
/// 1.5. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_chamfer_measure(
    chamfer: Option<&mut stillwatch_chamfer>,
    frame: *const stillwatch_frame,
    background: *const stillwatch_frame,
    mask: Option<&stillwatch_plane>,
    bounds: stillwatch_rect,
    ratio: f32,
    out: *mut stillwatch_evidence,
) -> stillwatch_status {
    let measure = || {
        let chamfer = need(chamfer, "chamfer")?;
        if !(1.0..).contains(&ratio) {
            return Err(Stop::argument(&format_args!("`ratio` must be 1 or more, not {ratio}")));
        }
        let (layout, engine) = (chamfer.layout, &chamfer.engine);
        // SAFETY: the caller lends both pictures and the mask.
        let mask = unsafe {
            chamfer.frame.import(engine, &borrow_frame_of(layout, frame, "frame")?, 1);
            chamfer.background.import(
                engine,
                &borrow_frame_of(layout, background, "background")?,
                1,
            );
            need(mask, "mask")?.to_bitmap(layout.size())?
        };
        let bounds = bounds.within(layout.size());
        let evidence =
            chamfer.classifier.measure(&chamfer.frame, &chamfer.background, &mask, bounds);
        Ok(Some(stillwatch_evidence {
            struct_size: 0,
            verdict: match evidence.verdict(ratio) {
                None => STILLWATCH_VERDICT_UNSURE,
                Some(Verdict::NewObject) => STILLWATCH_VERDICT_NEW_OBJECT,
                Some(Verdict::RemovedObject) => STILLWATCH_VERDICT_REMOVED_OBJECT,
            },
            score: evidence.score(),
            outline: evidence.outline as u32,
            frame_edges: evidence.frame.edges as u32,
            background_edges: evidence.background.edges as u32,
            frame_distance: evidence.frame.distance,
            background_distance: evidence.background.distance,
        }))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, measure) })
}
