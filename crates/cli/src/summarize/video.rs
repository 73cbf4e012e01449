//! The summary's frames, with the time, the speed and the events drawn in.

use super::{Review, episodes};
use crate::archive::times::wall_clock;
use crate::canvas::{Canvas, Colour};
use crate::output::{Destination, VideoWriter};
use crate::video::{VideoFrame, timecode};
use anyhow::Result;
use std::cmp::Reverse;
use std::{ops::Range, time::Duration};
use stillwatch::Rect;
use stillwatch::summarize::{Cells, Event, Shot};

/// The shots over which one speed is shown.
const SPEED_GROUP: usize = 6;

/// A box that is on screen for a time.
struct Mark {
    shown: Range<Duration>,
    /// None for a change of the whole scene.
    bounds: Option<Rect>,
    text: String,
    colour: Colour,
}

/// The marks of the episodes that the summary slows for, with the earliest last.
fn marks(Review { index, pace, .. }: Review<'_>) -> Vec<Mark> {
    let (mut marks, hold) = (Vec::new(), pace.event_hold.max(pace.event_margin));
    for episode in episodes(index, pace).iter().filter(|episode| episode.is_chosen(pace)) {
        let mut mark = |event: &Event, name: &str, shown, colour| {
            let id = if event.id > 0 { format!(" #{}", event.id) } else { String::new() };
            let bounds = (!event.is("scene_change") && !event.is("signal")).then_some(event.bounds);
            marks.push(Mark { shown, bounds, text: name.replace('_', " ") + &id, colour });
        };
        let first = episode.first;
        let before = episode.start().saturating_sub(pace.event_margin);
        let around = before..first.time.saturating_add(hold);
        match first.kind.as_str() {
            "abandoned" => {
                mark(first, "object", before..first.time.min(episode.end), Colour::AMBER);
                mark(first, "abandoned", first.time..episode.end, Colour::RED);
                // Left on for longer, the box would frame whoever passes the empty place.
                let gone = episode.end..episode.end.saturating_add(hold);
                episode.last.inspect(|last| mark(last, "cleared", gone, Colour::WHITE));
            }
            "removed" => mark(first, "removed", around, Colour::BLUE),
            _ if first.is("motion") => mark(first, "motion", around, Colour::GREEN),
            kind => mark(first, kind, around, Colour::WHITE),
        }
    }
    marks.sort_by_key(|mark| Reverse(mark.shown.start));
    marks
}

pub struct SummaryVideo<'a> {
    review: Review<'a>,
    /// Those that are yet to be written.
    shots: &'a [Shot],
    coming: Vec<Mark>,
    showing: Vec<Mark>,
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

    /// Takes a frame of the source, later than the last, and writes it if the schedule keeps it.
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
        self.showing.retain(|mark| now < mark.shown.end);

        canvas.load(frame)?;
        let (index, size) = (review.index, frame.layout().size());
        let clock = wall_clock(index, now).map(|time| time.strftime("%F %T").to_string());
        let speed = speed_text(review.schedule.shots(), shot);
        let mut caption = format!("{}  {speed}", clock.unwrap_or_else(|| timecode(now)));
        if let Some((recording, time)) = index.locate(now).filter(|_| index.sources().len() > 1) {
            caption += &format!("  file {} {}", recording + 1, timecode(time));
        }
        for Mark { bounds, text, colour, .. } in &self.showing {
            let Some(bounds) = *bounds else {
                caption += &format!("  {text}");
                continue;
            };
            // Whoever handles an object stands above it in the picture, or walks in front of it.
            let (outer, plate) = (canvas.outline(bounds, *colour), canvas.label_size(text));
            let x = outer.x.min(size.width.saturating_sub(plate.width));
            let plate = Rect::new(x, outer.bottom(), plate.width, plate.height);
            let moving = index.activity_at(shot.frame).map(|activity| activity.cells);
            if plate.bottom() > size.height
                || moving.is_some_and(|it| it.meets(&Cells::under(plate, size)))
            {
                caption += &format!("  {text}");
            } else {
                canvas.label(plate.x, plate.y, text, *colour);
            }
        }
        canvas.label(0, 0, &caption, Colour::BLACK);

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
