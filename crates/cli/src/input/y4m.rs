//! YUV4MPEG2 files in any sampling and bit depth.

use super::{Decoded, Decoder, Header, Levels};
use crate::video::{Rate, VideoFrame, parse_aspect};
use anyhow::{Context, Result, bail};
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;
use stillwatch::{Layout, PixelFormat, Range};

pub const MAGIC: &str = "YUV4MPEG2 ";
const MAX_LINE: u64 = 4096;

/// How a file holds its samples.
#[derive(Clone, Copy, PartialEq)]
struct Sampling {
    /// Pixels across and down for each chroma sample. Grey has none.
    chroma: Option<(usize, usize)>,
    bits: u32,
    has_alpha: bool,
}

impl Sampling {
    const I420: Self = Self { chroma: Some((2, 2)), bits: 8, has_alpha: false };

    /// Reads a tag such as `420jpeg`, `422p10` or `mono16`.
    fn parse(tag: &str) -> Option<Self> {
        let kinds = [
            ("420", Some((2, 2))),
            ("422", Some((2, 1))),
            ("444", Some((1, 1))),
            ("411", Some((4, 1))),
            ("mono", None),
        ];
        let (rest, chroma) =
            kinds.into_iter().find_map(|(name, chroma)| Some((tag.strip_prefix(name)?, chroma)))?;
        let bits = match rest {
            "" | "jpeg" | "mpeg2" | "paldv" | "alpha" => 8,
            _ => {
                rest.trim_start_matches('p').parse().ok().filter(|bits| (8..=16).contains(bits))?
            }
        };
        Some(Self { chroma, bits, has_alpha: rest == "alpha" })
    }

    fn sample_bytes(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    fn frame_bytes(self, Layout { width, height, .. }: Layout) -> usize {
        let chroma =
            self.chroma.map_or(0, |(across, down)| width.div_ceil(across) * height.div_ceil(down));
        (width * height * (1 + usize::from(self.has_alpha)) + 2 * chroma) * self.sample_bytes()
    }

    /// Brings a frame to 8 bits, and its chroma to 4:2:0.
    fn narrow(self, Layout { width, height, .. }: Layout, raw: &[u8], out: &mut [u8]) {
        let sample = |index: usize| match self.bits {
            8 => raw[index],
            bits => (u16::from_le_bytes([raw[2 * index], raw[2 * index + 1]]) >> (bits - 8)) as u8,
        };
        let (luma, chroma) = out.split_at_mut(width * height);
        luma.iter_mut().zip(0..).for_each(|(out, index)| *out = sample(index));
        let Some((across, down)) = self.chroma else { return };
        let (columns, rows) = (width.div_ceil(across), height.div_ceil(down));
        for (plane, out) in chroma.chunks_exact_mut(chroma.len() / 2).enumerate() {
            for (out, y) in out.chunks_exact_mut(width.div_ceil(2)).zip((0..).step_by(2)) {
                let [upper, lower] = [y, (y + 1).min(height - 1)]
                    .map(|y| luma.len() + (plane * rows + y / down) * columns);
                for (out, x) in out.iter_mut().zip((0..).step_by(2)) {
                    let [left, right] = [x / across, (x + 1).min(width - 1) / across];
                    let corners = [upper + left, upper + right, lower + left, lower + right];
                    *out = ((corners.map(|at| u16::from(sample(at))).iter().sum::<u16>() + 2) / 4)
                        as u8;
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Format {
    layout: Layout,
    range: Range,
    sampling: Sampling,
    rate: Option<Rate>,
    pixel_aspect: Option<(u32, u32)>,
}

impl Format {
    fn parse(tags: &str) -> Result<Self> {
        let tag = |name| tags.split_whitespace().find_map(|tag| tag.strip_prefix(name));
        let side = |name| {
            tag(name).and_then(|side| side.parse().ok()).context("its header lacks a valid size")
        };
        let sampling = tag("C").map_or(Ok(Sampling::I420), |tag| {
            Sampling::parse(tag).with_context(|| format!("its colour space C{tag} is unknown"))
        })?;
        let format = if sampling.chroma.is_some() { PixelFormat::I420 } else { PixelFormat::Gray8 };
        let range = match tag("XCOLORRANGE=") {
            Some("FULL") => Range::Full,
            Some("LIMITED") => Range::Limited,
            _ => format.usual_range(),
        };
        let layout = Layout::new(format, side("W")?, side("H")?).validate()?;
        Ok(Self {
            layout,
            range,
            sampling,
            rate: tag("F").and_then(|it| Rate::from_ratio(it, ':')),
            pixel_aspect: tag("A").and_then(|it| parse_aspect(it, ':')),
        })
    }
}

pub struct Y4m {
    file: BufReader<Box<dyn Read + Send>>,
    file_bytes: u64,
    format: Format,
    raw: Vec<u8>,
    levels: Levels,
    /// The time at the last header, and the frames since.
    start: i64,
    frames: u64,
}

impl Y4m {
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(File::open(path)?, path.metadata()?.len())
    }

    /// A stream whose length is not known has 0 `file_bytes`.
    pub fn new(source: impl Read + Send + 'static, file_bytes: u64) -> Result<Self> {
        let mut file = BufReader::new(Box::new(source) as _);
        let header = read_text(&mut file)?;
        let Some(tags) = header.strip_prefix(MAGIC) else {
            bail!("it does not start with YUV4MPEG2, as a Y4M file does")
        };
        Ok(Self {
            file,
            file_bytes,
            format: Format::parse(tags)?,
            raw: Vec::new(),
            levels: Levels::default(),
            start: 0,
            frames: 0,
        })
    }

    fn timestamp(&self) -> Option<i64> {
        let elapsed = self.format.rate?.time_of(self.frames).as_micros();
        self.start.checked_add(elapsed.try_into().ok()?)
    }
}

pub fn read_line(file: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    file.take(MAX_LINE).read_until(b'\n', &mut line)?;
    Ok(line)
}

fn read_text(file: &mut impl BufRead) -> Result<String> {
    Ok(String::from_utf8_lossy_owned(read_line(file)?))
}

impl Decoder for Y4m {
    fn decode(&mut self, frame: &mut VideoFrame) -> Result<Decoded> {
        let (mut line, before) = (read_text(&mut self.file)?, self.format.sampling);
        // Files that were joined end to end have another header in the middle.
        if let Some(tags) = line.strip_prefix(MAGIC) {
            (self.start, self.frames) = (self.timestamp().unwrap_or(0), 0);
            self.format = Format::parse(tags)?;
            line = read_text(&mut self.file)?;
        }
        if line.is_empty() {
            return Ok(Decoded::End);
        }
        if !line.starts_with("FRAME") {
            return Ok(Decoded::CutShort("a frame does not start with FRAME".into()));
        }
        let Format { layout, range, sampling, .. } = self.format;
        frame.source_changed = sampling != before;
        frame.appearance.pixel_aspect = self.format.pixel_aspect;
        let out = frame.reshape(layout, range)?;
        let read = if sampling == Sampling::I420 || (sampling.chroma, sampling.bits) == (None, 8) {
            self.file.read_exact(out)
        } else {
            self.raw.resize(sampling.frame_bytes(layout), 0);
            self.file.read_exact(&mut self.raw).map(|()| match (sampling.chroma, sampling.bits) {
                (None, 16) => self.levels.narrow_bytes(&self.raw, out),
                _ => sampling.narrow(layout, &self.raw, out),
            })
        };
        if read.as_ref().is_err_and(|error| error.kind() == ErrorKind::UnexpectedEof) {
            return Ok(Decoded::CutShort("it ends in the middle of a frame".into()));
        }
        read?;
        let timestamp = self.timestamp();
        self.frames += 1;
        Ok(Decoded::Frame(timestamp))
    }

    fn header(&self) -> Header {
        let frame_bytes = "FRAME\n".len() + self.format.sampling.frame_bytes(self.format.layout);
        let frames = Some(self.file_bytes / frame_bytes as u64).filter(|&frames| frames > 0);
        Header { rate: self.format.rate, frames, levels: self.levels, ..Header::default() }
    }
}
