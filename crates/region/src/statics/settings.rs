//! What the static-object stage is told, and what it reports.

use core::time::Duration;
use stillwatch_compute::persist;
use stillwatch_frame::Rect;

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

/// Sizes in pixels of the stage's pictures, and times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The fewest pixels that make a region.
    pub min_area: usize,
    /// How far to either side of an outline its contrast is measured.
    pub reach: usize,
    /// How long a pixel rests before it can be part of an object. Classifying may take as long again.
    pub rest_time: Duration,
    /// What sat still for this long from the start is part of the scene.
    pub warm_up: Duration,
    /// How many times nearer one picture's edges must be to an outline for a verdict at once.
    pub chamfer_ratio: f32,
    /// Whether regions are tested for ghosts as soon as they settle.
    pub ghost_test: bool,
    /// Whether a region that cannot be classified in time becomes background.
    pub absorb_unclassified: bool,
    /// How long an object rests before it becomes part of the scene, if it ever does.
    pub absorb_after: Option<Duration>,
}

/// Decides which objects matter.
pub trait Policy {
    /// The zone of an object with this box and number of pixels, and how long it may rest before
    /// its alarm. `None` means that nothing is reported about it.
    fn rule(&self, bounds: Rect, area: usize) -> Option<(Option<usize>, Duration)>;
}

/// What happened to an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReportKind {
    /// A new object has rested for its alarm time.
    #[default]
    Abandoned,
    /// An abandoned object has gone, or has become part of the scene by its time limit.
    Cleared,
    /// Something that was part of the scene has gone.
    Removed,
}

/// An event of the static-object stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// What happened.
    pub kind: ReportKind,
    /// The object.
    pub id: u64,
    /// The object's box.
    pub bounds: Rect,
    /// The stream time at which it came to rest or, if removed, at which its place was uncovered.
    pub since: Duration,
    /// The zone that the [`Policy`] named.
    pub zone: Option<usize>,
}

persist!(
    enum ReportKind {
        Abandoned,
        Cleared,
        Removed,
    }
);
persist!(Report { kind, id, bounds, since, zone });
