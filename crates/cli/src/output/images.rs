//! PNG files, named as CDnet wants results: `bin000001.png` and on.

use super::Encoder;
use crate::video::VideoFrame;
use anyhow::Result;
use image::{ExtendedColorType, ImageEncoder, codecs::jpeg::JpegEncoder, codecs::png::PngEncoder};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use stillwatch::PixelFormat;

pub fn is_frame_name(name: &OsStr) -> bool {
    let number = name.to_str().and_then(|name| name.strip_prefix("bin")?.strip_suffix(".png"));
    number.is_some_and(|number| number.len() >= 6 && number.bytes().all(|it| it.is_ascii_digit()))
}

/// Writes a frame as a grey or RGB PNG image.
pub fn write_png(frame: &VideoFrame, mut out: impl Write) -> Result<()> {
    encode(frame, PngEncoder::new(&mut out))?;
    Ok(out.flush()?)
}

/// A frame as a JPEG image, with a `quality` of up to 100.
pub fn jpeg(frame: &VideoFrame, quality: u8) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    encode(frame, JpegEncoder::new_with_quality(&mut bytes, quality))?;
    Ok(bytes)
}

fn encode(frame: &VideoFrame, encoder: impl ImageEncoder) -> Result<()> {
    let (layout, mut converted) = (frame.layout(), VideoFrame::default());
    let (format, colour) = match layout.format.has_colour() {
        true => (PixelFormat::Rgb, ExtendedColorType::Rgb8),
        false => (PixelFormat::Gray8, ExtendedColorType::L8),
    };
    converted.convert(frame, format)?;
    let (width, height) = (layout.width.try_into()?, layout.height.try_into()?);
    Ok(encoder.write_image(converted.data(), width, height, colour)?)
}

pub struct Images {
    folder: PathBuf,
    count: u64,
}

impl Images {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), count: 0 }
    }
}

impl Encoder for Images {
    fn write(&mut self, frame: &VideoFrame) -> Result<()> {
        self.count += 1;
        let path = self.folder.join(format!("bin{:06}.png", self.count));
        let written = write_png(frame, BufWriter::new(File::create(&path)?));
        // The frames before it may be kept, but not half an image.
        written.inspect_err(|_| drop(std::fs::remove_file(&path)))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}
