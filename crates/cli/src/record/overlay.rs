//! The input with the detector's findings drawn over it.

use crate::analysis::Recorder;
use crate::canvas::{Canvas, Colour};
use crate::output::{Destination, VideoWriter};
use crate::video::{VideoFrame, timecode};
use anyhow::Result;
use std::time::Duration;
use stillwatch::{Class, Detector, Event, EventKind, TrackKind, TrackState};

/// How long an event stays on screen when it leaves no object to draw.
const LINGER: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Overlay {
    canvas: Canvas,
    recent: Vec<Event>,
    classes: Vec<u8>,
}

impl Overlay {
    /// Draws what `detector` has just found in `frame`.
    pub fn draw(&mut self, frame: &VideoFrame, detector: &Detector) -> Result<&VideoFrame> {
        let (canvas, now) = (&mut self.canvas, detector.time());
        canvas.load(frame)?;
        canvas.highlight(detector.mask(), Colour::GREEN);
        self.classes.resize(detector.layout().size().area(), 0);
        detector.write_classes(&mut self.classes, detector.layout().width)?;
        canvas.hatch(&self.classes, Class::Ignored as u8);
        for zone in detector.zones() {
            let colour = if zone.ignore { Colour::GREY } else { Colour::WHITE };
            canvas.labelled_polygon(&zone.polygon, &zone.name, colour);
        }
        for line in detector.lines() {
            let counts = detector.line_counts(&line.name)?;
            let text =
                format!("{} L>R {} R>L {}", line.name, counts.left_to_right, counts.right_to_left);
            canvas.labelled_line(&line.points, &text, Colour::MAGENTA);
        }

        // A resting track is drawn below, as the static object that it has become.
        for track in detector.tracks().filter(|track| track.state != TrackState::Resting) {
            let text = match track.kind {
                TrackKind::Unknown => track.id.to_string(),
                kind => format!("{} {}", kind.name(), track.id),
            };
            canvas.labelled_box(track.bounds, &text, Colour::CYAN);
        }

        self.recent.extend(detector.events());
        self.recent.retain(|event| now.saturating_sub(event.time) < LINGER);
        let mut caption = timecode(now);
        for event in &self.recent {
            let text = format!("{} #{}", event.kind, event.id);
            match event.kind {
                EventKind::Removed => canvas.labelled_box(event.bounds, &text, Colour::BLUE),
                EventKind::Cleared => canvas.labelled_box(event.bounds, &text, Colour::WHITE),
                EventKind::SceneChange => caption = format!("{}  scene change", timecode(now)),
                _ => {}
            }
        }
        for object in detector.objects() {
            let seconds = now.saturating_sub(object.since).as_secs();
            let (text, colour) = match object.abandoned {
                true => (format!("abandoned #{}, {seconds} s", object.id), Colour::RED),
                false => (format!("{seconds} s"), Colour::AMBER),
            };
            canvas.labelled_box(object.bounds, &text, colour);
        }
        canvas.label(0, 0, &caption, Colour::BLACK);
        Ok(canvas.frame())
    }
}

pub struct OverlayVideo {
    overlay: Overlay,
    writer: VideoWriter,
}

impl OverlayVideo {
    pub fn new(writer: VideoWriter) -> Self {
        Self { overlay: Overlay::default(), writer }
    }
}

impl Recorder for OverlayVideo {
    fn record(&mut self, frame: &VideoFrame, detector: &Detector) -> Result<()> {
        self.writer.write(self.overlay.draw(frame, detector)?)
    }

    fn finish(self: Box<Self>) -> Result<Option<Destination>> {
        self.writer.finish().map(Some)
    }
}
