//! Which frames show an event best.
//!
//! Passers-by hide an object at random, so several frames are looked at from when it was there and
//! from when it was not. The most typical of each set shows the place unhidden. Whoever put the
//! object down is beside it in the first frame that looks like that, and whoever took it in the last.

use super::thumbnail::Patch;
use crate::summarize::{Episode, Review};
use std::time::Duration;
use stillwatch::Rect;

/// Frames are looked at on a grid of this many seconds, so that events at one time share them.
const STEP: f64 = 0.5;
/// The seconds after an object comes to rest, or before it goes, in which its bearer may hide it.
const HANDLING: f64 = 12.0;
/// The most seconds over which an object's usual look is sampled, and the samples.
const REST: f64 = 30.0;
const REST_SAMPLES: u32 = 7;
/// The seconds from a change at which the empty place is sampled.
const EMPTY: [f64; 5] = [2.0, 4.0, 6.0, 8.0, 10.0];
/// An object is in sight while its box is within this share of the way to looking empty.
const TOLERANCE: f32 = 0.35;

pub const PUT_DOWN: &str = "Put down";
pub const PICKED_UP: &str = "Picked up";

/// How one picture is chosen from its frames.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
    /// The most typical, which shows the place without the object.
    Empty,
    /// The most typical, which shows the object.
    Present,
    FirstInSight,
    LastInSight,
}

/// The frames to look at for some pictures of one place.
pub struct Choice {
    pub bounds: Rect,
    /// Each picture's caption, rule and frames. One without a caption only serves the others.
    pictures: Vec<(&'static str, Rule, Vec<u64>)>,
}

impl Choice {
    /// One given frame.
    pub fn fixed(caption: &'static str, frame: u64, bounds: Rect) -> Self {
        Self { bounds, pictures: vec![(caption, Rule::Present, vec![frame])] }
    }

    /// The choices for the pictures of `episode`.
    pub fn all_of(review: Review<'_>, episode: &Episode<'_>) -> Vec<Self> {
        let (first, bounds) = (episode.first, episode.first.bounds);
        let (start, end) = (episode.start().as_secs_f64(), episode.end.as_secs_f64());
        let frames = |times: &mut dyn Iterator<Item = f64>| {
            let on_grid =
                |time: f64| Duration::from_secs_f64((time.max(0.0) / STEP).round() * STEP);
            let mut frames = Vec::from_iter(times.map(|time| review.frame_by(on_grid(time))));
            frames.dedup();
            frames
        };
        let every_step = |from: f64, to: f64| {
            let times = (0..).map(|step| from + STEP * f64::from(step));
            frames(&mut times.take_while(|&time| time <= to.max(from)))
        };
        let spread = |from: f64, to: f64| {
            let step = (to - from).max(0.0) / f64::from(REST_SAMPLES + 1);
            frames(&mut (1..=REST_SAMPLES).map(|sample| from + step * f64::from(sample)))
        };

        let mut choices = Vec::new();
        let has_arrival = first.is("abandoned");
        if has_arrival {
            let alone = first.owner_left.map_or(start, |time| time.as_secs_f64());
            let pictures = vec![
                ("Before", Rule::Empty, frames(&mut EMPTY.iter().map(|by| start - by))),
                (PUT_DOWN, Rule::FirstInSight, every_step(start - 1.0, end.min(start + HANDLING))),
                ("At rest", Rule::Present, spread(alone, end.min(alone + REST))),
            ];
            choices.push(Self { bounds, pictures });
        }
        if let Some(taking) = episode.taking() {
            let (taken, rested) =
                (taking.moment().as_secs_f64(), if has_arrival { start } else { 0.0 });
            let back = |seconds: f64| rested.max(taken - seconds);
            // A slow camera may have no other frame without the object than that of the report.
            let empty = frames(&mut EMPTY.iter().map(|by| taken + by));
            let pictures = vec![
                (
                    if has_arrival { "" } else { "Before" },
                    Rule::Present,
                    spread(back(REST + HANDLING), taken),
                ),
                (PICKED_UP, Rule::LastInSight, every_step(back(HANDLING), taken + 1.0)),
                ("After", Rule::Empty, empty.iter().map(|&it| it.max(taking.frame)).collect()),
            ];
            choices.push(Self { bounds: taking.bounds, pictures });
        }
        if first.is("scene_change") {
            let before = review.frame_by(episode.start().saturating_sub(Duration::from_secs(2)));
            choices.push(Self::fixed("Before", before.min(first.frame.saturating_sub(1)), bounds));
            choices.push(Self::fixed(
                "After",
                review.frame_at(first.time + Duration::from_secs(1)),
                bounds,
            ));
        } else if first.is("motion") {
            let (last, shares) = (episode.last.unwrap_or(first), review.index.foreground());
            let from = review.frame_at(episode.start().max(review.pace.from));
            let span = from..=review.frame_by(episode.end.min(review.pace.to));
            let fullest = span.max_by(|&a, &b| shares[a as usize].total_cmp(&shares[b as usize]));
            choices.push(Self::fixed("Moving", fullest.unwrap_or(first.frame), last.bounds));
        } else if choices.is_empty() {
            choices.push(Self::fixed("Reported", first.frame, bounds));
        }
        choices
    }

    /// The frames that it needs to see, some more than once.
    pub fn frames(&self) -> impl Iterator<Item = u64> + '_ {
        self.pictures.iter().flat_map(|(.., frames)| frames).copied()
    }

    /// Each picture's caption and frame, given how the box looks in each frame.
    pub fn decide(&self, patch: impl Fn(u64) -> Patch) -> Vec<(&'static str, u64)> {
        let typical = |wanted: Rule| {
            let (.., frames) = self.pictures.iter().find(|picture| picture.1 == wanted)?;
            let patches = Vec::from_iter(frames.iter().map(|&frame| (frame, patch(frame))));
            let oddness =
                |it: &Patch| patches.iter().map(|other| it.distance(&other.1)).sum::<f32>();
            patches.iter().min_by(|a, b| oddness(&a.1).total_cmp(&oddness(&b.1))).cloned()
        };
        let (empty, present) = (typical(Rule::Empty), typical(Rule::Present));
        let in_sight = |frames: &mut dyn Iterator<Item = &u64>| {
            let (empty, present) = (&empty.as_ref()?.1, &present.as_ref()?.1);
            // All that are within the limit count as equal, and failing those the nearest is taken.
            let limit = TOLERANCE * present.distance(empty);
            let distances = frames.map(|&frame| (patch(frame).distance(present).max(limit), frame));
            distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, frame)| frame)
        };
        let decide = |(caption, rule, frames): &(&'static str, Rule, Vec<u64>)| {
            let frame = match rule {
                Rule::Empty => empty.as_ref()?.0,
                Rule::Present => present.as_ref()?.0,
                Rule::FirstInSight => in_sight(&mut frames.iter())?,
                Rule::LastInSight => in_sight(&mut frames.iter().rev())?,
            };
            Some((*caption, frame))
        };
        self.pictures.iter().filter(|picture| !picture.0.is_empty()).filter_map(decide).collect()
    }
}
