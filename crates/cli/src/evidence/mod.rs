//! `--evidence`: a folder of pictures and a clip for each alarm.

mod film;
mod folders;
mod writer;

pub use folders::folder_name;

use crate::analysis::Recorder;
use crate::console;
use crate::output::{Destination, Lock, jpeg};
use crate::record::EventFormat;
use crate::video::VideoFrame;
use anyhow::{Context, Result};
use film::{AROUND, Film, Shot};
use serde_json::{Map, json};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;
use stillwatch::{CropStore, Detector, Event, EventKind, Layout, PixelFormat, Range, Rect};
use writer::{Clip, Writer};

/// Frames are reduced to this longest side for pictures.
const PICTURE_SIDE: usize = 1280;
/// The most objects that wait for their alarm with a clip set aside, and the most clips that wait
/// for their last seconds.
const MAX_WAITING: usize = 12;
const MAX_DUE: usize = 64;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Write pictures and a short clip of each alarm, each in a folder of its own within this one
    #[arg(long, value_name = "DIR")]
    pub evidence: Option<PathBuf>,
    /// The oldest alarms' folders are deleted to stay under this size
    #[arg(long, value_name = "MEGABYTES", default_value_t = 1000, requires = "evidence",
          value_parser = clap::value_parser!(u32).range(1..))]
    evidence_limit: u32,
}

impl Args {
    pub fn recorder(&self, layout: Layout, format: &EventFormat) -> Result<Option<Evidence>> {
        let Some(root) = &self.evidence else { return Ok(None) };
        Ok(Some(Evidence {
            _lock: Lock::of_folder(root)
                .with_context(|| format!("cannot write {}", root.display()))?,
            writer: Writer::start(root.clone(), u64::from(self.evidence_limit) * 1_000_000),
            root: root.clone(),
            format: format.clone(),
            crops: CropStore::new(layout, PICTURE_SIDE)?,
            film: Film::default(),
            waiting: Vec::new(),
            due: Vec::new(),
        }))
    }
}

pub struct Evidence {
    root: PathBuf,
    format: EventFormat,
    crops: CropStore,
    film: Film,
    /// The arrival of each object that waits for its alarm, by id. The film may not reach back so far.
    waiting: Vec<(u64, Vec<Shot>)>,
    /// Clips that have no shots yet, with their moments.
    due: Vec<(Duration, Clip)>,
    writer: Writer,
    _lock: Lock,
}

impl Evidence {
    fn write_pictures(
        &self,
        folder: &Path,
        event: &Event,
        frame: &VideoFrame,
        detector: &Detector,
    ) -> Result<()> {
        fs::create_dir_all(folder)?;
        let mut pictures = Map::new();
        for crop in self.crops.crops(event.id) {
            let (size, name) = (crop.size(), format!("{}.jpg", crop.kind.name()));
            let mut picture = VideoFrame::default();
            picture.appearance = frame.appearance;
            let layout = Layout::new(PixelFormat::I420, size.width, size.height);
            crop.write(
                layout.format,
                Range::Full,
                picture.reshape(layout, Range::Full)?,
                size.width,
            )?;
            fs::write(folder.join(&name), jpeg(&picture, 90)?)?;
            let Rect { x, y, width, height } = crop.bounds;
            let time = crop.time.as_millis() as f64 / 1000.0;
            pictures.insert(name, json!({"time": time, "box": [x, y, width, height]}));
        }
        let mut record = self.format.line(event, frame.utc, detector);
        record.insert("pictures".into(), pictures.into());
        Ok(fs::write(folder.join("event.json"), serde_json::to_string_pretty(&record)? + "\n")?)
    }

    /// Hands over the clips whose last shot is no later than `now`.
    fn send_clips(&mut self, now: Duration) {
        let excess = self.due.len().saturating_sub(MAX_DUE);
        let mut place = 0..;
        let is_ready = |(moment, _): &mut (Duration, Clip)| {
            place.next() < Some(excess) || moment.saturating_add(AROUND) <= now
        };
        for (moment, clip) in self.due.extract_if(.., is_ready) {
            self.writer.send(Clip { shots: self.film.around(moment), ..clip });
        }
    }
}

impl Recorder for Evidence {
    fn record(&mut self, frame: &VideoFrame, detector: &Detector) -> Result<()> {
        let now = detector.time();
        self.crops.observe(&frame.borrowed(), detector)?;
        self.film.push(frame, now)?;

        for event in detector.events() {
            let Some(moment) = CropStore::moment(event) else { continue };
            let folder = self.root.join(folder_name(event, frame.utc));
            // A full disk is no reason to stop watching.
            if let Err(error) = self.write_pictures(&folder, event, frame, detector) {
                console::note(format!("warning: cannot write {}: {error:#}", folder.display()));
            }
            let clip = Clip { folder, bounds: event.bounds, shots: Vec::new() };
            let arrival = self.waiting.iter().find(|(id, _)| *id == event.id);
            match arrival.filter(|_| event.kind == EventKind::Abandoned) {
                Some((_, shots)) => self.writer.send(Clip { shots: shots.clone(), ..clip }),
                None => self.due.push((moment, clip)),
            }
        }
        self.send_clips(now);

        let objects = || detector.objects().filter(|object| !object.abandoned);
        self.waiting.retain(|(id, _)| objects().any(|object| object.id == *id));
        for object in objects().filter(|object| object.since + AROUND <= now) {
            let is_new = self.waiting.iter().all(|(id, _)| *id != object.id);
            if is_new && self.waiting.len() < MAX_WAITING {
                self.waiting.push((object.id, self.film.around(object.since)));
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Option<Destination>> {
        self.send_clips(Duration::MAX);
        self.writer.finish().map(|()| None)
    }
}
