//! The summary's frames, with the time, the speed and the events drawn in.

use super::{Place, Review};
use crate::canvas::{Canvas, Colour};
use crate::output::{Destination, VideoWriter};
use crate::video::{VideoFrame, timecode};
use anyhow::Result;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::{ops::Range, time::Duration};
use stillwatch::Rect;
use stillwatch::summarize::{Event, Shot};

/// The shots over which one speed is shown.
const SPEED_GROUP: usize = 6;

/// An event that is on screen for a time.
struct Mark<'a> {
    event: &'a Event,
    shown: Range<Duration>,
}

/// The marks of the events that the summary slows for, with the earliest last.
fn marks<'a>(Review { index, pace, .. }: Review<'a>) -> Vec<Mark<'a>> {
    let (mut marks, mut clearings) = (Vec::new(), HashMap::new());
    let mut next_scene_change = Duration::MAX;
    for event in index.events().iter().rev() {
        let after = event.time.saturating_add(pace.event_hold.max(pace.event_margin));
        let mut shown = event.moment().saturating_sub(pace.event_margin)..after;
        match event.kind.as_str() {
            // An object that is never cleared may have been forgotten when the view changed.
            "abandoned" => shown.end = clearings.remove(&event.id).unwrap_or(next_scene_change),
            "cleared" => drop(clearings.insert(event.id, event.time)),
            "scene_change" => next_scene_change = event.time,
            _ => {}
        }
        if event.is("cleared") {
            shown.start = event.time;
        }
        marks.extend(pace.slows_for(event).then_some(Mark { event, shown }));
    }
    marks.sort_by_key(|mark| Reverse(mark.shown.start));
    marks
}

pub struct SummaryVideo<'a> {
    review: Review<'a>,
    /// Those that are yet to be written.
    shots: &'a [Shot],
    coming: Vec<Mark<'a>>,
    showing: Vec<Mark<'a>>,
    canvas: Canvas,
    picture: VideoFrame,
    writer: VideoWriter,
}

impl<'a> SummaryVideo<'a> {
    pub fn new(review: Review<'a>, writer: VideoWriter) -> Self {
        let (shots, coming) = (review.schedule.shots(), marks(review));
        let (showing, canvas, picture) = Default::default();
        Self { review, shots, coming, showing, canvas, picture, writer }
    }

    /// Takes the source's next frame, and writes it if the schedule keeps it.
    pub fn show(&mut self, number: u64, frame: &VideoFrame) -> Result<()> {
        let Some((shot, later)) = self.shots.split_first().filter(|it| it.0.frame == number) else {
            return Ok(());
        };
        self.shots = later;
        self.draw(shot, frame)?;
        // Repeats keep the rate constant, which every player and format can follow.
        for position in shot.position..later.first().map_or(shot.position + 1, |it| it.position) {
            self.picture.time = self.review.schedule.time_at(position);
            self.writer.write(&self.picture)?;
        }
        Ok(())
    }

    fn draw(&mut self, shot: &Shot, frame: &VideoFrame) -> Result<()> {
        let (review, canvas, now) =
            (self.review, &mut self.canvas, self.review.time_of(shot.frame));
        while let Some(mark) = self.coming.pop_if(|mark| mark.shown.start <= now) {
            self.showing.push(mark);
        }
        self.showing.retain(|mark| now <= mark.shown.end);

        canvas.load(frame)?;
        let mut caption =
            format!("{}  {}", timecode(now), speed_text(review.schedule.shots(), shot));
        if review.index.sources().len() > 1 {
            let Place { recording, time } = review.place_of(shot.frame);
            caption += &format!("  file {} {}", recording + 1, timecode(time));
        }
        for Mark { event, .. } in &self.showing {
            let (name, colour) = match event.kind.as_str() {
                "scene_change" => {
                    caption += "  scene change";
                    continue;
                }
                "abandoned" if now < event.time => ("object", Colour::AMBER),
                kind @ "abandoned" => (kind, Colour::RED),
                kind @ "removed" => (kind, Colour::BLUE),
                _ if event.is("motion") => ("motion", Colour::GREEN),
                kind => (kind, Colour::WHITE),
            };
            let id = if event.id > 0 { format!(" #{}", event.id) } else { String::new() };
            canvas.labelled_box(event.bounds, &format!("{name}{id}"), colour);
        }
        canvas.label(0, 0, &caption, Colour::BLACK);

        let size = frame.layout().size();
        let share = (shot.frame + 1) as f64 / review.index.frames() as f64;
        let (width, height) = ((share * size.width as f64) as usize, size.height.div_ceil(120));
        canvas.fill(Rect::new(0, size.height - height, width, height), Colour::AMBER);
        self.picture.clone_from(canvas.frame());
        Ok(())
    }

    pub fn finish(self) -> Result<Destination> {
        self.writer.finish()
    }
}

/// The speed at `shot`. Above normal speed it changes too fast to be read, and is averaged.
fn speed_text(shots: &[Shot], shot: &Shot) -> String {
    let place = shots.partition_point(|it| it.frame < shot.frame);
    let group = shots.chunks(SPEED_GROUP).nth(place / SPEED_GROUP).unwrap_or_default();
    let fast: Vec<_> = group.iter().map(|it| it.speed).filter(|&speed| speed > 1.0).collect();
    match fast.iter().sum::<f64>() / fast.len() as f64 {
        _ if shot.speed == 1.0 => "1×".into(),
        f64::INFINITY => "skipping".into(),
        mean => format!("{mean:.*}×", usize::from(mean < 9.95)),
    }
}
