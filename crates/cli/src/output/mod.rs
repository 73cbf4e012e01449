//! Writing video: lossless masks, and pictures that people watch.

mod destination;
mod gif;
mod images;
mod lock;
mod matroska;
mod piped;
mod y4m;

pub use destination::{Destination, is_stream, refuse_clashes};
pub use images::{jpeg, write_png};
pub use lock::Lock;

use crate::video::{Rate, VideoFrame};
use anyhow::{Context, Result, bail, ensure};
use std::io::{self, IsTerminal};
use std::path::Path;
use stillwatch::{Layout, PixelFormat, Size};

/// What a video holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Grey, full-range frames, which must read back exactly.
    Masks,
    /// Limited-range I420 frames, as a canvas holds them.
    Pictures,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Y4m,
    Images,
    Gif,
    /// Encoded by ffmpeg, in the container of this name.
    Piped(&'static str),
}

/// A video that is yet to be written, with a name that suits its content.
pub struct VideoTarget<'a> {
    path: &'a Path,
    content: Content,
    kind: Kind,
}

impl<'a> VideoTarget<'a> {
    /// Chooses the format by the extension. Without one it is a folder of PNG files, and `-` or a
    /// device takes Y4M.
    pub fn new(path: &'a Path, content: Content) -> Result<Self> {
        ensure!(path != "-" || !io::stdout().is_terminal(), "cannot write video to a terminal");
        let extension = path.extension().map(|it| it.to_string_lossy().to_lowercase());
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let kind = match (extension.as_deref(), content) {
            _ if is_folder => Kind::Images,
            (None, _) if is_stream(path) => Kind::Y4m,
            (None, _) => Kind::Images,
            (Some("y4m"), _) => Kind::Y4m,
            (Some("mkv"), _) => Kind::Piped("matroska"),
            (Some("mp4" | "m4v"), Content::Pictures) => Kind::Piped("mp4"),
            (Some("mov"), Content::Pictures) => Kind::Piped("mov"),
            (Some("gif"), Content::Pictures) => Kind::Gif,
            (_, Content::Masks) => bail!(
                "cannot write {}: masks must stay exact, so name a .y4m or .mkv file, or a folder",
                path.display()
            ),
            (_, Content::Pictures) => bail!(
                "cannot write {}: name a .mp4, .mov, .mkv, .gif or .y4m file, or a folder",
                path.display()
            ),
        };
        Ok(Self { path, content, kind })
    }

    /// Starts the video. An earlier file of its name is untouched until this one is committed.
    pub fn create(&self, size: Size, rate: Rate) -> Result<VideoWriter> {
        let format =
            if self.content == Content::Masks { PixelFormat::Gray8 } else { PixelFormat::I420 };
        let layout = Layout::new(format, size.width, size.height);
        let destination = match self.kind {
            Kind::Images => Destination::folder(self.path, images::is_frame_name),
            _ => Destination::file(self.path),
        }?;
        let encoder = || -> Result<Box<dyn Encoder>> {
            Ok(match self.kind {
                Kind::Y4m => Box::new(y4m::Y4m::new(destination.open()?, rate)),
                Kind::Images => Box::new(images::Images::new(destination.working_path())),
                Kind::Gif => Box::new(gif::Gif::new(destination.open()?, size, rate)?),
                Kind::Piped(container) => Box::new(piped::Piped::new(
                    destination.working_path(),
                    container,
                    layout,
                    rate,
                )?),
            })
        };
        Ok(VideoWriter {
            encoder: encoder().with_context(|| destination.failure())?,
            destination,
            fixed_layout: (self.kind != Kind::Images).then_some(layout),
            resampled: VideoFrame::default(),
        })
    }
}

trait Encoder {
    fn write(&mut self, frame: &VideoFrame) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

/// A video that is being written. Dropping it discards it.
pub struct VideoWriter {
    encoder: Box<dyn Encoder>,
    destination: Destination,
    fixed_layout: Option<Layout>,
    resampled: VideoFrame,
}

impl VideoWriter {
    /// Adds a frame at its own time. A file has one size, to which later frames are scaled.
    pub fn write(&mut self, frame: &VideoFrame) -> Result<()> {
        let mut frame = frame;
        if let Some(layout) = self.fixed_layout.filter(|&layout| layout != frame.layout()) {
            self.resampled.resample(frame, layout)?;
            frame = &self.resampled;
        }
        self.encoder.write(frame).with_context(|| self.destination.failure())
    }

    /// Completes the video, and returns it ready to be committed.
    pub fn finish(self) -> Result<Destination> {
        self.encoder.finish().with_context(|| self.destination.failure())?;
        Ok(self.destination)
    }
}
