//! Scoring `abandoned` and `removed` alarms against labels.
//!
//! ```
//! use std::time::Duration;
//! use stillwatch_metrics::Bounds;
//! use stillwatch_metrics::events::{Kind, Label, Labels, Report, Timing, score};
//!
//! let bounds = Bounds([40.0, 60.0, 20.0, 20.0]);
//! let bag = Label { kind: Kind::Abandoned, frame: 100, bounds, ..Label::default() };
//! let labels = Labels { events: vec![bag], standing: vec![] };
//! let alarm = Report { kind: Kind::Abandoned, id: 1, frame: 225, bounds };
//! let timing = Timing { frame_rate: 25.0, alarm_after: Duration::from_secs(5) };
//! assert_eq!(score(&[alarm], &labels, timing).hit, 1);
//! ```

use crate::Bounds;
use alloc::{collections::BTreeMap, vec::Vec};
use core::time::Duration;

/// The least overlap between an alarm and the object that it is about.
const MIN_IOU: f64 = 0.3;
/// Seconds by which an alarm may be early: an object touches the ground before it has settled.
const SETTLING: f64 = 3.5;
/// Seconds after it is due for which an event is still on time.
const GRACE: f64 = 10.0;
/// Seconds by which `cleared` may come before the labelled end.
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

/// The truth about one video.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Labels {
    /// The objects left or taken.
    pub events: Vec<Label>,
    /// Those who stand still.
    #[cfg_attr(feature = "serde", serde(default))]
    pub standing: Vec<Standing>,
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
    /// Those with an alarm of the right kind and place, while they were there and not early.
    pub hit: usize,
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
        let present = label.frame..=label.until.unwrap_or(u64::MAX);
        let is_about_it = |alarm: &mut &Report| {
            present.contains(&alarm.frame) && alarm.bounds.iou(label.bounds) >= MIN_IOU
        };
        let about_it: Vec<_> = alarms.extract_if(.., is_about_it).collect();
        let is_left = label.kind == Kind::Abandoned;
        let earliest = after(label.frame, if is_left { alarm_after - SETTLING } else { 0.0 });
        let hit = about_it.iter().find(|it| it.kind == label.kind && it.frame as f64 >= earliest);
        score.false_alarms += about_it.len() - usize::from(hit.is_some());
        score.wanted += usize::from(!label.optional);
        let Some(hit) = hit.filter(|_| !label.optional) else { continue };
        score.hit += 1;
        score.late += usize::from(hit.frame as f64 > after(label.frame, alarm_after + GRACE));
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
