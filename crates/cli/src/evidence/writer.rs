//! Encoding clips and deleting old evidence, on a thread that does not hold up the analysis.

use super::film::{RATE, Shot};
use super::folders;
use crate::canvas::{Canvas, Colour};
use crate::console;
use crate::output::{Content, VideoTarget};
use crate::video::VideoFrame;
use anyhow::{Result, anyhow};
use image::ImageFormat;
use std::path::PathBuf;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};
use stillwatch::{Layout, PixelFormat, Range, Rect};

/// With this many clips waiting, the analysis waits too.
const BACKLOG: usize = 8;

pub struct Clip {
    pub folder: PathBuf,
    /// The object's box, in input pixels.
    pub bounds: Rect,
    pub shots: Vec<Shot>,
}

pub struct Writer {
    clips: SyncSender<Clip>,
    thread: JoinHandle<()>,
}

impl Writer {
    pub fn start(root: PathBuf, max_bytes: u64) -> Self {
        let (clips, queue) = mpsc::sync_channel::<Clip>(BACKLOG);
        let thread = thread::spawn(move || {
            for clip in queue {
                if let Err(error) = clip.write() {
                    console::note(format!("warning: {error:#}"));
                }
                if let Err(error) = folders::trim(&root, max_bytes) {
                    console::note(format!("warning: cannot trim {}: {error}", root.display()));
                }
            }
        });
        Self { clips, thread }
    }

    pub fn send(&self, clip: Clip) {
        // The thread ends early only by a panic, which `finish` reports.
        let _ = self.clips.send(clip);
    }

    /// Waits for the clips that have been sent.
    pub fn finish(self) -> Result<()> {
        drop(self.clips);
        self.thread.join().map_err(|_| anyhow!("the writer of clips crashed"))
    }
}

impl Clip {
    fn write(&self) -> Result<()> {
        let Some(first) = self.shots.first() else { return Ok(()) };
        let path = self.folder.join("clip.mp4");
        let target = VideoTarget::new(&path, Content::Pictures)?;
        let mut video = target.create(decode(first)?.layout().size(), RATE)?;
        let (mut canvas, Rect { x, y, width, height }) = (Canvas::default(), self.bounds);
        for shot in &self.shots {
            let (mut frame, scale) = (decode(shot)?, shot.scale);
            frame.time = shot.time - first.time;
            canvas.load(&frame)?;
            let bounds = Rect::new(x / scale, y / scale, width / scale + 1, height / scale + 1);
            canvas.outline(bounds, Colour::RED);
            video.write(canvas.frame())?;
        }
        video.finish()?.commit().map(drop)
    }
}

fn decode(shot: &Shot) -> Result<VideoFrame> {
    let rgb = image::load_from_memory_with_format(&shot.jpeg, ImageFormat::Jpeg)?.into_rgb8();
    let layout = Layout::new(PixelFormat::Rgb, rgb.width() as usize, rgb.height() as usize);
    let mut frame = VideoFrame::default();
    frame.reshape(layout, Range::Full)?.copy_from_slice(&rgb);
    frame.appearance.pixel_aspect = shot.pixel_aspect;
    Ok(frame)
}
