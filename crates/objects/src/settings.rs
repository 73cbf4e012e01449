//! What the stage is told, and what it reports.

use core::time::Duration;
use stillwatch_adapt::Shift;
use stillwatch_compute::persist;
use stillwatch_event::{ClearReason, Confidence, EventKind, Label};
use stillwatch_frame::{Bitmap, Rect};
use stillwatch_region::Views;
use stillwatch_track::Trail;

/// A point in time on two clocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    /// Time for which the scene was seen. Timers run on this, so a gap in the stream ends none.
    pub watched: Duration,
    /// Time since the first frame, gaps included. Reports use this.
    pub stream: Duration,
}

persist!(Moment { watched, stream });

impl Moment {
    /// The moment that came `time` earlier.
    pub fn before(self, time: Duration) -> Self {
        Self {
            watched: self.watched.saturating_sub(time),
            stream: self.stream.saturating_sub(time),
        }
    }

    /// The watched time since `earlier`.
    pub fn since(self, earlier: Self) -> Duration {
        self.watched.saturating_sub(earlier.watched)
    }
}

/// One frame, as the stage sees it.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// The frame, the background and the mask.
    pub views: Views<'a>,
    /// Pixels that were taken for shadow and for highlight. They may be the faint parts of an object.
    pub lit: [&'a Bitmap; 2],
    /// The blobs of the mask, without the pixels of objects.
    pub trails: &'a [Trail],
    /// Where leaves or water keep the picture changing.
    pub dynamic: Option<&'a Bitmap>,
    /// If given, only these pixels can make up a region: those that a state machine calls static.
    pub eligible: Option<&'a Bitmap>,
    /// When the frame was taken.
    pub now: Moment,
    /// How far it had moved before it was aligned with the background.
    pub shift: Shift,
    /// Watched time since the last frame.
    pub elapsed: Duration,
    /// Watched time since the background was started from one frame.
    pub background_age: Duration,
    /// The greatest summed difference of Y, Cb and Cr that is only noise.
    pub tolerance: u32,
    /// See [`Survey::noise`](stillwatch_adapt::Survey::noise).
    pub noise: f32,
    /// Whether the frame is grey, in whatever format it came.
    pub colourless: bool,
    /// Whether the picture as a whole is in doubt. No region is judged while it is.
    pub unsettled: bool,
    /// Whether the background must stay as it is, so that nothing can become part of it.
    pub learning_paused: bool,
    /// The pixels at which the same holds.
    pub protected: &'a Bitmap,
    /// Sizes and times.
    pub settings: &'a Settings,
    /// Which objects matter, and how soon.
    pub policy: &'a dyn Policy,
}

/// The groups of cues that the classifier uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tests {
    /// The contrast across the outline, and how long the background has been seen.
    pub outline: bool,
    /// Pattern, hue and the softness of the outline.
    pub light: bool,
    /// Earlier changes of the same place.
    pub scenery: bool,
    /// Fidgeting, shape and size.
    pub people: bool,
}

/// Sizes in pixels of the stage's pictures, and times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The fewest pixels that make an object.
    pub min_area: usize,
    /// How far to either side of an outline its contrast is measured.
    pub reach: usize,
    /// How long a pixel rests before it can be part of a region.
    pub rest_time: Duration,
    /// How long classifying a region may take.
    pub patience: Duration,
    /// What sat still for this long from the start is part of the scene.
    pub warm_up: Duration,
    /// How many times nearer one picture's edges must be to an outline to decide, if edges are used.
    pub chamfer_ratio: Option<f32>,
    /// The other cues that are used.
    pub tests: Tests,
    /// Whether the host has an object detector, for whose answer an alarm waits a little.
    pub second_opinion: bool,
    /// How far from an object its owner attends it, in their own heights. With zero, none does.
    pub owner_distance: f32,
    /// How long an object rests before it becomes part of the scene, if it ever does.
    pub absorb_after: Option<Duration>,
}

/// Decides which objects matter.
pub trait Policy {
    /// The zone of an object with this box and number of pixels, and how long it may rest before
    /// its alarm. `None` means that nothing is reported about it.
    fn rule(&self, bounds: Rect, area: usize) -> Option<(Option<usize>, Duration)>;
}

/// An event of the stage. Times are stream times, and the fields are those of
/// [`Event`](stillwatch_event::Event).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the event documents them")]
pub struct Report {
    pub kind: EventKind,
    pub id: u64,
    pub bounds: Rect,
    /// How far the frame had moved when the box was taken.
    pub shift: Shift,
    pub since: Duration,
    /// The zone that the [`Policy`] named.
    pub zone: Option<usize>,
    pub label: Option<Label>,
    pub confidence: Option<Confidence>,
    pub owner_left: Option<Duration>,
    pub reason: Option<ClearReason>,
    pub taken_at: Option<Duration>,
}

impl Report {
    /// A report with no id, and none of the optional fields.
    pub fn new(kind: EventKind, bounds: Rect, since: Duration) -> Self {
        let (shift, label, confidence, owner_left, reason, taken_at) = Default::default();
        Self {
            kind,
            id: 0,
            bounds,
            shift,
            since,
            zone: None,
            label,
            confidence,
            owner_left,
            reason,
            taken_at,
        }
    }

    /// The clearance of an alarm whose view has been lost.
    pub fn lost_view(id: u64, bounds: Rect, since: Duration, zone: Option<usize>) -> Self {
        let reason = Some(ClearReason::LostView);
        Self { id, zone, reason, ..Self::new(EventKind::Cleared, bounds, since) }
    }
}

impl Default for Report {
    fn default() -> Self {
        Self::lost_view(0, Rect::default(), Duration::ZERO, None)
    }
}

// Only clearances for a lost view outlive their frame.
persist!(Report { id, bounds, since, zone, label });
