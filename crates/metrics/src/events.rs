//! Scoring `abandoned` and `removed` alarms against labels.
//!
//! ```
//! use std::time::Duration;
//! use stillwatch_metrics::Bounds;
//! use stillwatch_metrics::events::{Kind, Label, Labels, Report, Timing, score};
//!
//! let bounds = Bounds([40.0, 60.0, 20.0, 20.0]);
//! let bag = Label { kind: Kind::Abandoned, frame: 100, bounds, ..Label::default() };
//! let labels = Labels { events: vec![bag], ..Labels::default() };
//! let alarm = Report { kind: Kind::Abandoned, id: 1, frame: 225, bounds };
//! let timing = Timing { frame_rate: 25.0, alarm_after: Duration::from_secs(5) };
//! assert_eq!(score(&[alarm], &labels, timing).hit, 1);
//! ```

use crate::Bounds;
use alloc::{collections::BTreeMap, vec::Vec};
use core::time::Duration;

/// The least overlap between an alarm and the object that it is about.
const MIN_IOU: f64 = 0.3;
/// Seconds after the labelled frame before which no alarm is about the object, and a removal is due.
const SOONEST: f64 = 1.5;
/// Seconds by which an owner may be taken to have left sooner than the labels say.
const OWNER_DOUBT: f64 = 8.0;
/// Seconds after it is due for which an event is still on time.
const GRACE: f64 = 10.0;
/// Seconds by which `cleared` or `removed` may come before the labelled time.
const LIFTING: f64 = 1.0;

/// What an event says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Kind {
    /// A new object is at rest.
    #[default]
    Abandoned,
    /// That object has gone again.
    Cleared,
    /// Part of the scene has gone.
    Removed,
}

/// An event that a detector gave.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Report {
    /// What it says.
    #[cfg_attr(feature = "serde", serde(rename = "event"))]
    pub kind: Kind,
    /// The object, which links `cleared` to `abandoned`.
    pub id: u64,
    /// When it came.
    pub frame: u64,
    /// Where the object is.
    #[cfg_attr(feature = "serde", serde(rename = "box"))]
    pub bounds: Bounds,
}

/// An object that was left or taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Label {
    /// The alarm that it should raise.
    #[cfg_attr(feature = "serde", serde(rename = "event"))]
    pub kind: Kind,
    /// When it settled or went.
    pub frame: u64,
    /// When its owner had left it, if that is later.
    pub alone: Option<u64>,
    /// When that ended, if it did.
    pub until: Option<u64>,
    /// Where it is.
    #[cfg_attr(feature = "serde", serde(rename = "box"))]
    pub bounds: Bounds,
    /// Finding it is neither required nor wrong.
    #[cfg_attr(feature = "serde", serde(default))]
    pub optional: bool,
    /// The video ends too soon after `until` for a `cleared` to be required.
    #[cfg_attr(feature = "serde", serde(default))]
    pub ends_soon_after: bool,
}

/// A person or vehicle that merely stands still.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Standing {
    /// The first frame at rest.
    pub frame: u64,
    /// The last.
    pub until: u64,
    /// Where.
    #[cfg_attr(feature = "serde", serde(rename = "box"))]
    pub bounds: Bounds,
}

/// A place where alarms are neither right nor wrong, such as a railway track.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Excused {
    /// Where.
    #[cfg_attr(feature = "serde", serde(rename = "box"))]
    pub bounds: Bounds,
}

/// The motion that a video should give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Motion {
    /// It starts this many times.
    Starts(usize),
    /// There is none from this frame on.
    NoneFrom(u64),
}

impl Motion {
    /// Whether a detector is right whose motion started and ended at these frames, in order.
    pub fn is_met_by(self, starts: &[u64], ends: &[u64]) -> bool {
        match self {
            Self::Starts(count) => starts.len() == count,
            Self::NoneFrom(frame) => {
                starts.len() == ends.len() && ends.iter().all(|&end| end < frame)
            }
        }
    }
}

/// The truth about one video.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Labels {
    /// The objects left or taken.
    pub events: Vec<Label>,
    /// Those who stand still.
    #[cfg_attr(feature = "serde", serde(default))]
    pub standing: Vec<Standing>,
    /// Places where alarms do not count.
    #[cfg_attr(feature = "serde", serde(default))]
    pub excused: Vec<Excused>,
    /// The right motion, if that is known.
    pub motion: Option<Motion>,
}

/// What turns frame numbers into deadlines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// The video's frames a second.
    pub frame_rate: f64,
    /// The alarm time that the detector was given.
    pub alarm_after: Duration,
}

/// How a detector's alarms compare with the labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Score {
    /// Labelled objects that are not optional.
    pub wanted: usize,
    /// Those with an alarm of the right kind and place, while they were there.
    pub hit: usize,
    /// Hits that came before the owner had been away for the alarm time.
    pub early: usize,
    /// Hits that came over 10 s after they were due.
    pub late: usize,
    /// Hits that were cleared while the object was there, or not within 10 s of its going.
    pub lost: usize,
    /// Alarms about someone who stands still.
    pub standing: usize,
    /// All other alarms, a second one on the same object included.
    #[cfg_attr(feature = "serde", serde(rename = "false"))]
    pub false_alarms: usize,
}

/// Scores `reports`, which are in the order in which they came.
pub fn score(reports: &[Report], labels: &Labels, timing: Timing) -> Score {
    let after = |frame: u64, seconds: f64| frame as f64 + seconds * timing.frame_rate;
    let alarm_after = timing.alarm_after.as_secs_f64();
    let (clearings, mut alarms): (Vec<&Report>, Vec<_>) =
        reports.iter().partition(|report| report.kind == Kind::Cleared);
    let cleared: BTreeMap<u64, u64> = clearings.iter().map(|it| (it.id, it.frame)).collect();

    let mut score = Score::default();
    for label in &labels.events {
        let is_left = label.kind == Kind::Abandoned;
        let earliest = after(label.frame, if is_left { SOONEST } else { -LIFTING });
        let hit = alarms.iter().position(|alarm| {
            alarm.kind == label.kind
                && alarm.frame as f64 >= earliest
                && label.until.is_none_or(|until| alarm.frame <= until)
                && alarm.bounds.iou(label.bounds) >= MIN_IOU
        });
        score.wanted += usize::from(!label.optional);
        let Some(hit) = hit.map(|at| alarms.remove(at)).filter(|_| !label.optional) else {
            continue;
        };
        let (alone, wait) =
            (label.alone.unwrap_or(label.frame), if is_left { alarm_after } else { SOONEST });
        score.hit += 1;
        score.early +=
            usize::from(is_left && (hit.frame as f64) < after(alone, wait - OWNER_DOUBT));
        score.late += usize::from(hit.frame as f64 > after(alone, wait + GRACE));
        let is_held = match (label.until, cleared.get(&hit.id)) {
            (None, cleared) => cleared.is_none(),
            (Some(_), None) => label.ends_soon_after,
            (Some(until), Some(&cleared)) => {
                cleared as f64 >= after(until, -LIFTING)
                    && (label.ends_soon_after || cleared as f64 <= after(until, GRACE))
            }
        };
        score.lost += usize::from(is_left && !is_held);
    }
    alarms.retain(|alarm| {
        !labels.excused.iter().any(|place| place.bounds.holds_centre_of(alarm.bounds))
    });
    for alarm in alarms {
        let is_standing = labels.standing.iter().any(|standing| {
            alarm.frame >= standing.frame
                && alarm.frame as f64 <= after(standing.until, alarm_after + GRACE)
                && standing.bounds.holds_centre_of(alarm.bounds)
        });
        *(if is_standing { &mut score.standing } else { &mut score.false_alarms }) += 1;
    }
    score
}
