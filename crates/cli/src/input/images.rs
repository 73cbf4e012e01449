//! Still images, and folders of them as video.

use super::tiff::Pages;
use super::{Decoded, Decoder, Header, Levels};
use crate::console;
use crate::video::VideoFrame;
use anyhow::{Context, Result, ensure};
use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use stillwatch::{Layout, PixelFormat, Range};

pub fn is_image(path: &Path) -> bool {
    use ImageFormat::{Bmp, Jpeg, Png, Pnm, Tiff};
    matches!(ImageFormat::from_path(path), Ok(Bmp | Jpeg | Png | Pnm | Tiff))
}

/// Whether `path` is an animated PNG, which is video with times of its own.
pub fn is_animation(path: &Path) -> bool {
    let read =
        || Ok::<_, anyhow::Error>(PngDecoder::new(BufReader::new(File::open(path)?))?.is_apng()?);
    is_image(path) && path.is_file() && read().unwrap_or(false)
}

/// The frames in a folder, in the order of their numbers.
///
/// Where most names follow a pattern, such as `in#.jpg`, the few that do not are no frames, but
/// thumbnails or masks. Hidden files are none either.
pub fn list_images(folder: &Path) -> Result<Vec<PathBuf>> {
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
pub fn natural_key(name: &str) -> Vec<u8> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.flat_map(|run| {
        let padding = if run[0].is_ascii_digit() { 24_usize.saturating_sub(run.len()) } else { 0 };
        std::iter::repeat_n(b'0', padding).chain(run.to_ascii_lowercase())
    })
    .collect()
}

/// The pictures of an image file that are yet to be read.
enum Contents {
    Single(Option<DynamicImage>),
    Stack(Box<Pages>),
}

impl Contents {
    fn open(path: &Path) -> Result<Self> {
        ensure!(path.metadata()?.len() > 0, "the file is empty");
        let reader = ImageReader::open(path)?.with_guessed_format()?;
        if reader.format() == Some(ImageFormat::Tiff) {
            return Ok(Self::Stack(Box::new(Pages::open(path)?)));
        }
        let mut decoder = reader.into_decoder()?;
        let (width, height) = decoder.dimensions();
        Layout::new(PixelFormat::Rgb, width as usize, height as usize).validate()?;
        let orientation = decoder.orientation()?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        Ok(Self::Single(Some(image)))
    }

    /// The next picture, turned upright.
    fn next(&mut self, levels: &mut Levels) -> Result<Option<DynamicImage>> {
        match self {
            Self::Single(image) => Ok(image.take()),
            Self::Stack(pages) => pages.next(levels),
        }
    }
}

/// Makes `frame` the image as RGB, or as grey if it is and `wants_colour` is false. What is
/// transparent becomes black.
fn load(
    image: DynamicImage,
    wants_colour: bool,
    levels: &mut Levels,
    frame: &mut VideoFrame,
) -> Result<()> {
    let colour = image.color();
    let is_grey = !(wants_colour || colour.has_color() || colour.has_alpha());
    let format = if is_grey { PixelFormat::Gray8 } else { PixelFormat::Rgb };
    let layout = Layout::new(format, image.width() as usize, image.height() as usize);
    let out = frame.reshape(layout, Range::Full)?;
    let alphas = colour.has_alpha().then(|| image.to_luma_alpha8());
    match (colour.bytes_per_pixel() > colour.channel_count(), is_grey) {
        (false, true) => out.copy_from_slice(&image.into_luma8()),
        (false, false) => out.copy_from_slice(&image.into_rgb8()),
        (true, true) => levels.narrow(&image.into_luma16(), out),
        (true, false) => levels.narrow(&image.into_rgb16(), out),
    }
    for (pixel, alpha) in
        out.as_chunks_mut::<3>().0.iter_mut().zip(alphas.iter().flat_map(|it| it.pixels()))
    {
        pixel.iter_mut().for_each(|it| *it = (u16::from(*it) * u16::from(alpha[1]) / 255) as u8);
    }
    Ok(())
}

/// Decodes an image as grey or RGB. Samples of over 8 bits are brought to `levels`.
pub fn read_image(path: &Path, mut levels: Levels, frame: &mut VideoFrame) -> Result<()> {
    let mut read = || {
        let image = Contents::open(path)?.next(&mut levels)?.context("it has no picture")?;
        load(image, false, &mut levels, frame)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// A folder of images, or a single file.
pub struct Images {
    paths: std::vec::IntoIter<PathBuf>,
    count: u64,
    current: (PathBuf, Contents),
    levels: Levels,
    /// Grey images among coloured ones, as cameras save at night, do not change the format.
    has_had_colour: bool,
}

impl Images {
    pub fn open(path: &Path) -> Result<Self> {
        let path = &frames_place(path);
        let paths = if path.is_dir() { list_images(path)? } else { vec![path.to_owned()] };
        ensure!(!paths.is_empty(), "the folder has no PNG, JPEG, BMP, TIFF or PNM images");
        Ok(Self {
            count: paths.len() as u64,
            paths: paths.into_iter(),
            current: (PathBuf::new(), Contents::Single(None)),
            levels: Levels::default(),
            has_had_colour: false,
        })
    }

    fn next_image(&mut self) -> Result<Option<DynamicImage>> {
        loop {
            if let Some(image) = self.current.1.next(&mut self.levels)? {
                return Ok(Some(image));
            }
            let Some(path) = self.paths.next() else { return Ok(None) };
            self.current.0 = path;
            self.current.1 = Contents::open(&self.current.0)?;
        }
    }
}

impl Decoder for Images {
    fn decode(&mut self, frame: &mut VideoFrame) -> Result<Decoded> {
        match self.next_image() {
            Ok(Some(image)) => load(image, self.has_had_colour, &mut self.levels, frame)?,
            Ok(None) => return Ok(Decoded::End),
            Err(error) => {
                self.current.1 = Contents::Single(None);
                let name = self.current.0.display();
                return Ok(Decoded::Unreadable(format!("cannot read {name}: {error:#}")));
            }
        }
        self.has_had_colour = frame.layout().format.has_colour();
        Ok(Decoded::Frame(None))
    }

    fn header(&self) -> Header {
        let is_stack = matches!(&self.current.1, Contents::Stack(pages) if pages.has_more());
        Header {
            frames: (!is_stack).then_some(self.count),
            levels: self.levels,
            ..Header::default()
        }
    }
}
