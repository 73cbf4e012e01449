//! The images that tell a detector about its scene.

use crate::colour::ColourTags;
use crate::input::{Levels, Stream, read_image};
use crate::video::VideoFrame;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use stillwatch::{Bitmap, Detector, PixelFormat};

#[derive(clap::Args, Clone, serde::Serialize, serde::Deserialize)]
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
        let read = |path: &Path, levels, format, tags| {
            let (mut image, mut converted) = (VideoFrame::default(), VideoFrame::default());
            read_image(path, levels, &mut image)?;
            let (size, expected) = (image.layout().size(), layout.size());
            ensure!(size == expected, "{} is {size}, but the video is {expected}", path.display());
            converted.convert_to(&image, format, tags).map(|()| converted)
        };
        let read_mask = |path: &Option<PathBuf>| -> Result<Option<Bitmap>> {
            let Some(path) = path else { return Ok(None) };
            let grey = read(path, Levels::default(), PixelFormat::Gray8, ColourTags::default())?;
            let mask =
                Bitmap::from_fn(layout.size(), |x, y| grey.data()[y * layout.width + x] >= 128)?;
            ensure!(mask.count() > 0, "{} marks no pixel; paint the area white", path.display());
            Ok(Some(mask))
        };
        // A resumed detector keeps its scene, and the masks that are not given anew.
        if let Some(path) = self.empty_scene.as_ref().filter(|_| detector.frames() == 0) {
            let picture = read(path, stream.levels, layout.format, stream.appearance.colour)?;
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
