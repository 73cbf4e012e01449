//! What the page's script is told. Times are in seconds.

use crate::summarize::Review;
use serde::Serialize;
use std::time::Duration;
use stillwatch::summarize::Event;

/// The most bars in the activity timeline.
const BARS: u64 = 400;
/// The least summary time between two points of the map from summary time to source time.
const MAP_STEP: Duration = Duration::from_millis(200);

fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

#[derive(Serialize)]
pub struct Data<'a> {
    recordings: Vec<Recording<'a>>,
    complete: bool,
    from: f64,
    to: f64,
    length: f64,
    /// The summary's address, if it is not in the page.
    video: Option<String>,
    activity: Vec<u16>,
    map: Vec<[f64; 2]>,
    events: Vec<Card<'a>>,
}

#[derive(Serialize)]
struct Recording<'a> {
    name: &'a str,
    start: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Card<'a> {
    kind: &'a str,
    id: u64,
    time: f64,
    moment: f64,
    since: f64,
    zone: Option<&'a str>,
    track: Option<u64>,
    /// Whether the summary slows for it.
    chosen: bool,
    outline: Option<[f32; 4]>,
    /// These two are summary times.
    play_from: f64,
    reported_at: f64,
}

pub fn describe<'a>(
    review: Review<'a>,
    events: &[&'a Event],
    outlines: &[Option<[f32; 4]>],
    video: Option<String>,
) -> Data<'a> {
    let Review { index, pace, schedule } = review;
    let (from, to) = (pace.from, index.duration().min(pace.to));
    let recordings = index.sources().iter().map(|source| Recording {
        name: &source.name,
        start: seconds(review.time_of(source.first_frame)),
    });
    let events = events.iter().zip(outlines).map(|(event, &outline)| Card {
        kind: &event.kind,
        id: event.id,
        time: seconds(event.time),
        moment: seconds(event.moment()),
        since: seconds(event.since),
        zone: event.zone.as_deref(),
        track: event.track,
        chosen: pace.slows_for(event),
        outline,
        play_from: summary_time(review, event.moment().saturating_sub(pace.event_margin)),
        reported_at: summary_time(review, event.time),
    });
    Data {
        recordings: recordings.collect(),
        complete: index.is_complete(),
        from: seconds(from),
        to: seconds(to),
        length: seconds(schedule.length()),
        video,
        activity: activity(review, from, to),
        map: map(review),
        events: events.collect(),
    }
}

/// The middle of the summary's frame that shows the source's `time`.
fn summary_time(review: Review<'_>, time: Duration) -> f64 {
    let position = review.schedule.shot_at(review.frame_at(time)).map_or(0, |shot| shot.position);
    seconds(review.schedule.time_at(2 * position + 1) / 2)
}

/// The peak foreground, in hundredths of a percent, in each of some equal stretches of time.
fn activity(review: Review<'_>, from: Duration, to: Duration) -> Vec<u16> {
    let bars = (review.frame_at(to) - review.frame_at(from)).clamp(1, BARS) as u32;
    let edge = |bar| review.index.frame_at(from + (to - from) / bars * bar) as usize;
    let peak = |bar| {
        let shares = review.index.foreground()[edge(bar)..edge(bar + 1)].iter();
        (shares.copied().fold(0.0, f32::max) * 10_000.0) as u16
    };
    (0..bars).map(peak).collect()
}

/// Pairs of a summary time and a source time, between which both run evenly enough.
fn map(review: Review<'_>) -> Vec<[f64; 2]> {
    let (shots, mut points) = (review.schedule.shots(), Vec::new());
    let mut due = Duration::ZERO;
    for (place, shot) in shots.iter().enumerate() {
        let time = review.schedule.time_at(shot.position);
        let is_slow = |place: usize| shots.get(place).map(|shot| shot.speed == 1.0);
        let is_corner = [place.wrapping_sub(1), place + 1].map(is_slow) != [is_slow(place); 2];
        if time >= due || is_corner {
            points.push([seconds(time), seconds(review.time_of(shot.frame))]);
            due = time + MAP_STEP;
        }
    }
    points
}
