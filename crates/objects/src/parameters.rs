//! The numbers that decide what a region is. Evidence is in log-odds, and contrasts are in multiples
//! of the measured noise.

use core::time::Duration;

/// The summed evidence at which a verdict is sure.
pub const SURE: f32 = 1.5;
/// The most that one look adds to it.
pub const LOOK_LIMIT: f32 = 0.4;
/// The share of it that each further look lets go, so that weak evidence never becomes sure.
pub const LEAK: f32 = 0.1;
/// How long a region keeps its shape before it can be an object.
pub const STEADY: Duration = Duration::from_millis(1500);

/// The contrast at which an outline counts in full.
pub const CLEAR_OUTLINE: f32 = 2.0;
/// What a stretch of outline that borders on other foreground counts for an object.
pub const BLOCKED_OUTLINE: f32 = 0.2;
/// What a proven background counts for an object that something brought, and an unproven one against it.
pub const PROVEN: f32 = 0.2;
/// When the outline is in the background by this much, a visitor is as likely to have taken a thing.
pub const TAKEN: f32 = 0.2;
/// What each point of the chamfer score counts.
pub const CHAMFER: f32 = 0.3;

/// For light: the background's pattern goes on, or is replaced.
pub const PATTERN: f32 = 2.0;
/// For light: each multiple of the usual change of hue, up to two, that is missing.
pub const HUE: f32 = 1.2;
/// For light: the outline is soft.
pub const SOFTNESS: f32 = 3.0;
/// Against light and scenery: something that had come from elsewhere was there when the region settled.
pub const CARRIER: f32 = 1.5;
/// For light: it has lately changed there.
pub const RELIT: f32 = 1.0;
/// For scenery: each earlier change of the same place.
pub const HISTORY: f32 = 1.0;

/// For a person: the outline keeps changing, by this share of the probes in a second or more.
pub const FIDGET: f32 = 3.0;
pub const FIDGET_SHARE: f32 = 0.018;
/// Nobody keeps stiller than this.
pub const LEAST_FIDGET: f32 = 0.003;
/// For a person: the box is this many times as high as wide, or more.
pub const UPRIGHT: f32 = 1.5;
pub const UPRIGHT_RATIO: f32 = 1.9;
/// For a person: it has this share of the height of walkers there, or more.
pub const STATURE: f32 = 1.5;
pub const STATURE_SHARE: f32 = 0.7;
/// For a person: a whole mover stopped there, or started from there.
pub const WHOLE_MOVER: f32 = 1.5;
/// For a person: nothing has gone on from there since a mover came, of whose area it has this share or more.
pub const UNPARTED: f32 = 2.5;
pub const UNPARTED_SHARE: f32 = 0.3;
/// No region is a mover that had less than its area over this.
pub const MOST_GROWTH: f32 = 2.0;

/// How much less a small or squat figure counts against a person. It may be part of one.
pub const PART: f32 = 0.3;

/// For a removal: how much faintness, light and the place's history count against one that had a visitor.
pub const EXPLAINED: f32 = 0.5;
/// For a removal: the share of the outline that is an edge in the background alone is more than this.
pub const LEFT_OUTLINE: f32 = 0.45;
/// For a removal: a visitor has left another pattern, and this much of the outline's contrast is in the background.
pub const LEFT_PATTERN: f32 = 0.35;
/// For a removal: what is left by light has no more than this contrast.
pub const LIGHT_CONTRAST: f32 = 6.0;

/// A region has moved or been replaced when its boxes overlap by less than this.
pub const SAME_SHAPE: f32 = 0.7;
/// An object has left its place when this share of it shows the background.
pub const VACANT: f32 = 0.4;
/// It is outlined afresh when this share does: part of it was somebody who has walked off.
pub const PARTLY_VACANT: f32 = 0.12;
/// An owner is lost when less than this share of them is found.
pub const OWNER_SHARE: f32 = 0.2;
