//! The images that tell a detector about its scene.

use crate::input::{Stream, read_image};
use crate::video::VideoFrame;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use stillwatch::{Bitmap, Detector, Layout, PixelFormat, Range};
use stillwatch_frame::export;

#[derive(clap::Args)]
#[command(next_help_heading = "Scene (images of the video's size)")]
#[group(skip)]
pub struct Args {
    /// White where nothing is ever foreground, such as over a burnt-in clock
    #[arg(long, value_name = "IMAGE")]
    ignore_mask: Option<PathBuf>,
    /// White where the background is kept as it first was
    #[arg(long, value_name = "IMAGE")]
    do_not_learn_mask: Option<PathBuf>,
    /// The scene with nothing in it, to start from
    #[arg(long, value_name = "IMAGE")]
    empty_scene: Option<PathBuf>,
}

impl Args {
    /// The files that are read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.ignore_mask, &self.do_not_learn_mask, &self.empty_scene]
            .into_iter()
            .flat_map(Option::as_deref)
    }

    pub fn apply(&self, detector: &mut Detector, stream: Stream) -> Result<()> {
        let layout = detector.layout();
        let read = |path: &Path, format| {
            let (mut image, mut converted) = (VideoFrame::default(), VideoFrame::default());
            read_image(path, false, &mut image)?;
            let (size, expected) = (image.layout().size(), layout.size());
            ensure!(size == expected, "{} is {size}, but the video is {expected}", path.display());
            converted.convert(&image, format).map(|()| converted)
        };
        let read_mask = |path: &Option<PathBuf>| -> Result<Option<Bitmap>> {
            let Some(path) = path else { return Ok(None) };
            let grey = read(path, PixelFormat::Gray8)?;
            let mask =
                Bitmap::from_fn(layout.size(), |x, y| grey.data()[y * layout.width + x] >= 128)?;
            ensure!(mask.count() > 0, "{} marks no pixel; paint the area white", path.display());
            Ok(Some(mask))
        };
        // A resumed detector keeps its scene, and the masks that are not given anew.
        if let Some(path) = self.empty_scene.as_ref().filter(|_| detector.frames() == 0) {
            let picture = match stream.is_bt709 && layout.format.has_colour() {
                true => to_bt709(&read(path, PixelFormat::Rgb)?)?,
                false => read(path, layout.format)?,
            };
            detector.set_empty_scene(&picture.borrowed())?;
        }
        if let Some(mask) = read_mask(&self.ignore_mask)? {
            detector.set_ignore_mask(Some(&mask))?;
        }
        if let Some(mask) = read_mask(&self.do_not_learn_mask)? {
            detector.set_do_not_learn_mask(Some(&mask))?;
        }
        Ok(())
    }
}

/// The YCbCr that a BT.709 video has for an RGB picture. The library's own conversion is BT.601,
/// by which strong colours would differ enough from the video's to be foreground.
fn to_bt709(rgb: &VideoFrame) -> Result<VideoFrame> {
    let (layout, mut out) =
        (Layout { format: PixelFormat::I420, ..rgb.layout() }, VideoFrame::default());
    export(layout, Range::Full, out.reshape(layout, Range::Full)?, layout.width, |x, y| {
        let [red, green, blue] = rgb.data().as_chunks().0[y * layout.width + x].map(f32::from);
        let luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
        [luma, 128.0 + (blue - luma) / 1.8556, 128.0 + (red - luma) / 1.5748]
            .map(|it| it.round() as u8)
    })?;
    Ok(out)
}
