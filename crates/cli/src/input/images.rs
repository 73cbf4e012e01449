//! Still images, and folders of them as video.

use super::{Decoded, Decoder, Header};
use crate::console;
use crate::video::VideoFrame;
use anyhow::{Context, Result, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use stillwatch::{Layout, PixelFormat, Range};

pub fn is_image(path: &Path) -> bool {
    use ImageFormat::{Bmp, Jpeg, Png, Pnm, Tiff};
    matches!(ImageFormat::from_path(path), Ok(Bmp | Jpeg | Png | Pnm | Tiff))
}

/// The frames in a folder, in the order of their numbers.
///
/// Where most names follow a pattern, such as `in#.jpg`, the few that do not are no frames, but
/// thumbnails or masks. Hidden files are none either.
fn list_images(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut sequences: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        if is_image(&path) && !stem.starts_with('.') && path.is_file() {
            let mut pattern: Vec<_> =
                stem.chars().map(|c| if c.is_ascii_digit() { '#' } else { c }).collect();
            pattern.dedup_by(|a, b| (*a, *b) == ('#', '#'));
            sequences.entry(pattern.into_iter().collect()).or_default().push(path);
        }
    }
    let mut sequences = Vec::from_iter(sequences);
    sequences.sort_by_key(|(_, paths)| Reverse(paths.len()));
    let lengths = || sequences.iter().map(|(_, paths)| paths.len());
    let (count, patterned) =
        (lengths().sum::<usize>(), lengths().filter(|&it| it > 1).sum::<usize>());
    if let [(pattern, frames), (rival, others), ..] = &sequences[..]
        && 2 * patterned >= count
    {
        ensure!(
            frames.len() >= 2 * others.len(),
            "the folder holds more than one sequence ({pattern} and {rival}); give each its own"
        );
        let (strays, example) = (count - frames.len(), others[0].display());
        console::note(format!(
            "passing over images that are not named like {pattern}: {strays}, such as {example}"
        ));
        sequences.truncate(1);
    }
    let mut paths: Vec<_> = sequences.into_iter().flat_map(|(_, paths)| paths).collect();
    paths.sort_by_cached_key(|path| natural_key(&path.to_string_lossy()));
    Ok(paths)
}

/// A CDnet video keeps its frames one level down, and only masks of its area at the top.
pub fn frames_place(path: &Path) -> PathBuf {
    let is_cdnet = ["input", "groundtruth"].iter().all(|name| path.join(name).is_dir());
    if is_cdnet { path.join("input") } else { path.to_owned() }
}

/// A key that orders runs of digits by their value, however they are padded.
fn natural_key(name: &str) -> Vec<u8> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.flat_map(|run| {
        let padding = if run[0].is_ascii_digit() { 24_usize.saturating_sub(run.len()) } else { 0 };
        std::iter::repeat_n(b'0', padding).chain(run.to_ascii_lowercase())
    })
    .collect()
}

/// Decodes an image, turned upright, as RGB, or as grey if it is and `wants_colour` is false.
/// What is transparent becomes black.
pub fn read_image(path: &Path, wants_colour: bool, frame: &mut VideoFrame) -> Result<()> {
    let mut read = || -> Result<()> {
        let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
        let (width, height) = decoder.dimensions();
        Layout::new(PixelFormat::Rgb, width as usize, height as usize).validate()?;
        let orientation = decoder.orientation()?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        let layout = |format| Layout::new(format, image.width() as usize, image.height() as usize);
        let (rgb, grey) = (layout(PixelFormat::Rgb), layout(PixelFormat::Gray8));
        if image.color().has_alpha() {
            let pixels = frame.reshape(rgb, Range::Full)?.as_chunks_mut().0;
            for (out, pixel) in pixels.iter_mut().zip(image.into_rgba8().pixels()) {
                let [red, green, blue, alpha] = pixel.0.map(u16::from);
                *out = [red, green, blue].map(|value| (value * alpha / 255) as u8);
            }
        } else if wants_colour || image.color().has_color() {
            frame.reshape(rgb, Range::Full)?.copy_from_slice(&image.into_rgb8());
        } else {
            frame.reshape(grey, Range::Full)?.copy_from_slice(&image.into_luma8());
        }
        Ok(())
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// A folder of images, or a single one.
pub struct Images {
    paths: std::vec::IntoIter<PathBuf>,
    count: u64,
    /// Grey images among coloured ones, as cameras save at night, do not change the format.
    has_had_colour: bool,
}

impl Images {
    pub fn open(path: &Path) -> Result<Self> {
        let path = &frames_place(path);
        let paths = if path.is_dir() { list_images(path)? } else { vec![path.to_owned()] };
        ensure!(!paths.is_empty(), "the folder has no PNG, JPEG, BMP, TIFF or PNM images");
        Ok(Self { count: paths.len() as u64, paths: paths.into_iter(), has_had_colour: false })
    }
}

impl Decoder for Images {
    fn decode(&mut self, frame: &mut VideoFrame) -> Result<Decoded> {
        let Some(path) = self.paths.next() else { return Ok(Decoded::End) };
        match read_image(&path, self.has_had_colour, frame) {
            Ok(()) => {
                self.has_had_colour = frame.layout().format.has_colour();
                Ok(Decoded::Frame(None))
            }
            // A recorder that was stopped leaves its last image half written.
            Err(error) if self.paths.len() == 0 => Ok(Decoded::CutShort(format!("{error:#}"))),
            Err(error) => Err(error),
        }
    }

    fn header(&self) -> Header {
        Header { frames: Some(self.count), ..Header::default() }
    }
}
