//! `stillwatch demo`: the real pipeline on a generated scene.

use crate::analysis::{self, Recorder};
use crate::canvas::Canvas;
use crate::console;
use crate::input::{Decoded, Decoder, Header, Input};
use crate::output::{Content, Destination, VideoTarget, VideoWriter, write_png};
use crate::record::{EventLog, IndexLog, Overlay, OverlayVideo, TrackLog, mask_frame};
use crate::summarize::{Footage, Review, summary_rate};
use crate::video::{Rate, VideoFrame};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use stillwatch::summarize::{Index, Pace, Schedule};
use stillwatch::{Config, Detector, EventKind, Range, Size};
use stillwatch_metrics::{Confusion, Measure};
use stillwatch_scene::{Actor, Scene};

const SIZE: Size = Size::new(640, 360);
const RATE: Rate = Rate { frames: 25, seconds: 2 };
const FRAMES: u64 = 350;
const ALARM_AFTER: f32 = 5.0;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to
    #[arg(long, value_name = "DIR", default_value = "stillwatch-demo")]
    out: PathBuf,
    /// Also write the scene itself, to try other programs on: .y4m, .mp4, .mov or .mkv
    #[arg(long, value_name = "OUT")]
    video: Option<PathBuf>,
}

/// A traveller leaves a bag, others cross in front of it, and in the end someone takes it away.
fn scene() -> Scene {
    let walker =
        |height: usize, coat| Actor::walker(height * 3 / 8, height).colour(coat).shadow(0.7);
    let bag_path = [
        (2.0, -34, 246),
        (6.0, 286, 246),
        (6.5, 290, 264),
        (21.5, 290, 264),
        (22.0, 286, 246),
        (26.0, 646, 246),
    ];
    Scene::new(SIZE, 1)
        .with(walker(96, [190, 84, 36]).path([(3.0, 640, 76), (13.0, -110, 84)]))
        .with(walker(100, [40, 40, 48]).path([(15.0, -110, 84), (25.0, 640, 92)]))
        .with(
            walker(132, [44, 72, 150])
                .path([(2.0, -70, 160), (6.0, 250, 160), (7.0, 250, 160), (11.5, 640, 140)])
                .during(2.0..12.0),
        )
        .with(walker(132, [110, 50, 130]).path([
            (17.5, -140, 150),
            (21.0, 250, 160),
            (22.0, 250, 160),
            (26.5, 655, 160),
        ]))
        .with(Actor::bag(42, 38).path(bag_path).during(2.0..26.0))
        .with(walker(148, [200, 160, 40]).path([(11.0, 640, 196), (18.0, -160, 200)]))
}

struct Camera {
    scene: Scene,
    frames: std::ops::Range<u64>,
}

impl Decoder for Camera {
    fn decode(&mut self, frame: &mut VideoFrame) -> Result<Decoded> {
        let Some(index) = self.frames.next() else { return Ok(Decoded::End) };
        let encoded = self.scene.render(RATE.time_of(index).as_secs_f64()).i420();
        frame.reshape(encoded.layout(), Range::Full)?.copy_from_slice(encoded.data());
        Ok(Decoded::Frame(None))
    }

    fn header(&self) -> Header {
        Header { rate: Some(RATE), frames: Some(FRAMES), ..Header::default() }
    }
}

/// A picture of the overlay at the first alarm.
struct Snapshot {
    destination: Destination,
    is_taken: bool,
}

impl Recorder for Snapshot {
    fn record(&mut self, frame: &VideoFrame, detector: &Detector) -> Result<()> {
        if !self.is_taken && detector.events().iter().any(|it| it.kind == EventKind::Abandoned) {
            write_png(Overlay::default().draw(frame, detector)?, self.destination.open()?)
                .with_context(|| self.destination.failure())?;
            self.is_taken = true;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Option<Destination>> {
        Ok(self.is_taken.then_some(self.destination))
    }
}

/// The frames as they are.
struct PlainVideo {
    canvas: Canvas,
    writer: VideoWriter,
}

impl Recorder for PlainVideo {
    fn record(&mut self, frame: &VideoFrame, _: &Detector) -> Result<()> {
        self.canvas.load(frame)?;
        self.writer.write(self.canvas.frame())
    }

    fn finish(self: Box<Self>) -> Result<Option<Destination>> {
        self.writer.finish().map(Some)
    }
}

/// Counts the masks against the scene's own truth.
struct Scorer<'a> {
    scene: Scene,
    mask: VideoFrame,
    confusion: &'a mut Confusion,
}

impl Recorder for Scorer<'_> {
    fn record(&mut self, frame: &VideoFrame, detector: &Detector) -> Result<()> {
        mask_frame(detector, &mut self.mask)?;
        let truth = self.scene.truth(frame.time.as_secs_f64()).to_array();
        self.confusion.add(self.mask.data(), truth.as_slice().expect("a new array is contiguous"));
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Option<Destination>> {
        Ok(None)
    }
}

fn film() -> Result<Input> {
    Input::from_decoder("demo", Camera { scene: scene(), frames: 0..FRAMES })
}

struct Film;

impl Footage for Film {
    fn open(&self, _: usize, _: std::time::Duration) -> Result<Input> {
        film()
    }

    fn can_seek(&self, _: usize) -> bool {
        false
    }
}

/// Writes the report, and the summary for its player if ffmpeg can.
fn write_report(index: &Index, video: &Path, page: &Path) -> Result<()> {
    let (rate, mut pace) = (summary_rate(RATE.per_second()), Pace::default());
    // The scene is short, and would be a blur at the usual speed.
    (pace.frame_rate, pace.max_speed) = (rate.per_second(), 6.0);
    let review = Review { index, pace: &pace, schedule: &Schedule::new(index, &pace)? };
    let write = |video| review.write(&Film, video, Some(Destination::file(page)?));
    let writer = VideoTarget::new(video, Content::Pictures)?.create(SIZE, rate);
    writer.and_then(|writer| write(Some((writer, video)))).or_else(|error| {
        console::note(format!("the report will have no player: {error:#}"));
        write(None)
    })
}

pub fn run(Args { out, video }: &Args) -> Result<()> {
    std::fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
    let (scene, mut config) = (scene(), Config::default());
    config.alarm_after = ALARM_AFTER;
    config.tracking = true;
    let mut input = film()?;
    let mut log = IndexLog::create(None, Vec::new())?.with_copy();
    log.begin(Path::new("-"), &input)?;
    let mut detector = Detector::new(input.stream().layout, config)?;

    let (animation, mut confusion) = (out.join("demo.gif"), Confusion::default());
    let mut recorders: Vec<Box<dyn Recorder>> = vec![
        Box::new(OverlayVideo::new(
            VideoTarget::new(&animation, Content::Pictures)?.create(SIZE, RATE)?,
        )),
        Box::new(Snapshot {
            destination: Destination::file(&out.join("demo.png"))?,
            is_taken: false,
        }),
        Box::new(EventLog::create(&out.join("events.jsonl"))?),
        Box::new(TrackLog::create(&out.join("tracks.txt"))?),
        Box::new(Scorer { scene, mask: VideoFrame::default(), confusion: &mut confusion }),
        log.part(),
    ];
    if let Some(path) = video {
        let writer = VideoTarget::new(path, Content::Pictures)?.create(SIZE, RATE)?;
        recorders.push(Box::new(PlainVideo { canvas: Canvas::default(), writer }));
    }
    analysis::run(&mut input, &mut detector, recorders)?;
    let report = out.join("report.html");
    write_report(
        &Index::parse(&log.close(!crate::interrupt::requested())?.0)?,
        &out.join("summary.mp4"),
        &report,
    )?;
    if let Some(score) = Measure::FMeasure.of(&confusion) {
        console::print(format!("F-measure of the masks against the scene's truth: {score:.3}"))?;
    }
    let (animation, report) = (animation.display(), report.display());
    console::print(format!("Open {animation} in a browser to watch, and {report} to review."))
}
