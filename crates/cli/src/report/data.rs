//! What the page's script is told. Times are in seconds.

use super::choice::{PICKED_UP, PUT_DOWN};
use crate::summarize::{Episode, Review};
use serde::Serialize;
use std::time::Duration;
use stillwatch::Rect;
use stillwatch::summarize::Cells;

/// The most bars in the activity timeline.
const BARS: u64 = 400;
/// The most stretches of activity by place. Beyond this, neighbouring seconds are joined.
const MAX_STRETCHES: usize = 20_000;

pub fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Data<'a> {
    recordings: Vec<Recording<'a>>,
    from: f64,
    to: f64,
    /// The time between those two that was recorded.
    recorded: f64,
    length: f64,
    frame_rate: f64,
    margin: f64,
    /// The summary's address, if it is not in the page.
    video: Option<String>,
    foreground: Vec<u16>,
    /// For each shot, the summary's frames and the source's milliseconds since the one before.
    shots: Vec<[u64; 2]>,
    places: Option<Places>,
    events: Vec<Card<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Recording<'a> {
    name: &'a str,
    start: f64,
    end: f64,
    /// Its start since 1970.
    utc: Option<f64>,
    utc_offset: i32,
}

#[derive(Serialize)]
struct Places {
    size: [usize; 2],
    grid: [usize; 2],
    /// A start, an end, the first row of cells with activity, and the rows from there as bits.
    activity: Vec<(f64, f64, usize, Vec<u32>)>,
}

/// A picture that is in the page.
#[derive(Clone, Serialize)]
pub struct Figure {
    pub id: String,
    pub caption: &'static str,
    pub time: f64,
    pub outline: [f32; 4],
}

#[derive(Serialize)]
struct Card<'a> {
    kind: &'a str,
    id: u64,
    start: f64,
    end: f64,
    /// Whether it had not ended by then.
    open: bool,
    #[serde(rename = "box")]
    bounds: [usize; 4],
    label: Option<String>,
    zone: Option<&'a str>,
    line: Option<&'a str>,
    track: Option<u64>,
    /// A clearing's reason, a change's cause or a crossing's direction.
    why: Option<&'static str>,
    /// Whether the summary slows for it.
    chosen: bool,
    /// The names and times of what there is to see.
    moments: Vec<(&'static str, f64)>,
    pictures: &'a [Figure],
}

pub fn describe<'a>(
    review: Review<'a>,
    episodes: &[Episode<'a>],
    figures: &'a [Vec<Figure>],
    video: Option<String>,
) -> Data<'a> {
    let Review { index, pace, schedule } = review;
    let (from, to) = (pace.from, index.duration().min(pace.to));
    let recordings = index.sources().iter().zip(review.spans()).map(|(source, span)| Recording {
        name: &source.name,
        start: seconds(span.start),
        end: seconds(span.end),
        utc: source.started.map(seconds),
        utc_offset: source.utc_offset,
    });
    let mut last = [0; 2];
    let shots = schedule.shots().iter().map(|shot| {
        let now = [shot.position, review.time_of(shot.frame).as_millis() as u64];
        let before = std::mem::replace(&mut last, now);
        [now[0] - before[0], now[1] - before[1]]
    });
    Data {
        recordings: recordings.collect(),
        from: seconds(from),
        to: seconds(to),
        recorded: seconds(review.recorded()),
        length: seconds(schedule.length()),
        frame_rate: schedule.frame_rate(),
        margin: seconds(pace.event_margin),
        video,
        foreground: foreground(review, from, to),
        shots: shots.collect(),
        places: places(review),
        events: episodes
            .iter()
            .zip(figures)
            .map(|(it, figures)| card(review, it, figures))
            .collect(),
    }
}

fn card<'a>(review: Review<'a>, episode: &Episode<'a>, pictures: &'a [Figure]) -> Card<'a> {
    let (first, last) = (episode.first, episode.last.unwrap_or(episode.first));
    let mut moments = Vec::new();
    if first.is("abandoned") {
        moments.push((PUT_DOWN, seconds(episode.start())));
        moments.extend(first.owner_left.map(|time| ("Owner leaves", seconds(time))));
        moments.push(("Alarm", seconds(first.time)));
    }
    // Whoever takes an object may hide it for a while first, and the picture is from before that.
    let pictured = pictures.iter().find(|it| it.caption == PICKED_UP).map(|it| it.time);
    let taken = episode.taking().map(|it| seconds(it.moment()));
    moments.extend(taken.map(|taken| (PICKED_UP, pictured.map_or(taken, |it| it.min(taken)))));

    let Rect { x, y, width, height } = if first.is("motion") { last.bounds } else { first.bounds };
    let reason = last.reason.map(|it| it.name()).or(last.cause.map(|it| it.name()));
    Card {
        kind: if first.is("motion") { "motion" } else { &first.kind },
        id: first.id,
        start: seconds(episode.start()),
        end: seconds(episode.end),
        open: episode.is_open(),
        bounds: [x, y, width, height],
        label: last.label.or(first.label).map(|label| label.to_string()),
        zone: first.zone.as_deref(),
        line: first.line.as_deref(),
        track: first.track,
        why: reason.or(last.direction.map(|it| it.name())),
        chosen: episode.is_chosen(review.pace),
        moments,
        pictures,
    }
}

/// The peak foreground, in hundredths of a percent, in each of some equal stretches of time.
fn foreground(review: Review<'_>, from: Duration, to: Duration) -> Vec<u16> {
    let bars = (review.frame_at(to) - review.frame_at(from)).clamp(1, BARS) as u32;
    let edge = |bar| review.index.frame_at(from + (to - from) / bars * bar) as usize;
    let peak = |bar| {
        let shares = review.index.foreground()[edge(bar)..edge(bar + 1)].iter();
        (shares.copied().fold(0.0, f32::max) * 10_000.0) as u16
    };
    (0..bars).map(peak).collect()
}

fn places(review: Review<'_>) -> Option<Places> {
    let size = review.index.size_at(review.frame_at(review.pace.from))?;
    let timed = review
        .index
        .activity()
        .iter()
        .map(|it| (review.time_of(it.first_frame), review.time_of(it.last_frame), it.cells));
    let mut stretches: Vec<_> =
        timed.filter(|it| it.1 >= review.pace.from && it.0 <= review.pace.to).collect();
    let mut longest = Duration::from_secs(1);
    while stretches.len() > MAX_STRETCHES {
        longest = longest.saturating_mul(2);
        stretches.dedup_by(|later, earlier| {
            let joins = later.1 - earlier.0 <= longest;
            if joins {
                earlier.1 = later.1;
                earlier.2.add(&later.2);
            }
            joins
        });
    }
    let trimmed = |&(start, end, cells): &(Duration, Duration, Cells)| {
        let top = cells.rows().iter().position(|&row| row != 0).unwrap_or(0);
        let bottom = cells.rows().iter().rposition(|&row| row != 0).unwrap_or(0);
        (seconds(start), seconds(end), top, cells.rows()[top..=bottom].to_vec())
    };
    Some(Places {
        size: [size.width, size.height],
        grid: [Cells::GRID.width, Cells::GRID.height],
        activity: stretches.iter().map(trimmed).collect(),
    })
}
