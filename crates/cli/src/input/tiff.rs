//! The pages of a TIFF file.
//!
//! The `image` crate reads only a file's first page, and the `tiff` crate beneath it refuses
//! palettes. So each page is shown to them with a few bytes changed: as the first, and as grey.

use super::deep::Levels;
use anyhow::{Context, Result, bail, ensure};
use image::codecs::tiff::TiffDecoder;
use image::{DynamicImage, ImageBuffer, metadata::Orientation};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use stillwatch::{Layout, PixelFormat, Range};
use tiff::decoder::{Decoder, DecodingResult};
use tiff::{ColorType, tags::Tag};

const PALETTE: u64 = 3;
const BLACK_IS_ZERO: u64 = 1;

/// A file in which some bytes read differently.
struct Patched {
    file: File,
    patches: Vec<(u64, u8)>,
}

impl Read for Patched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (start, len) = (self.file.stream_position()?, self.file.read(buffer)?);
        let within = self.patches.iter().filter(|it| (start..start + len as u64).contains(&it.0));
        within.for_each(|&(place, byte)| buffer[(place - start) as usize] = byte);
        Ok(len)
    }
}

impl Seek for Patched {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        self.file.seek(place)
    }
}

/// A file's chain of image directories.
pub struct Pages {
    decoder: Decoder<BufReader<File>>,
    is_big_endian: bool,
    /// Bytes in an offset: 4, or 8 in BigTIFF. It is also where the header holds the first.
    offset_bytes: u64,
    has_begun: bool,
    path: Box<Path>,
}

impl Pages {
    pub fn open(path: &Path) -> Result<Self> {
        let mut magic = [0; 4];
        File::open(path)?.read_exact(&mut magic).context("it is too short for a TIFF file")?;
        Ok(Self {
            decoder: Decoder::new(BufReader::new(File::open(path)?))?,
            is_big_endian: magic[0] == b'M',
            offset_bytes: if magic.contains(&43) { 8 } else { 4 },
            has_begun: false,
            path: path.into(),
        })
    }

    /// The next page that is not a thumbnail of an earlier one.
    pub fn next(&mut self, levels: &mut Levels) -> Result<Option<DynamicImage>> {
        while std::mem::replace(&mut self.has_begun, true) {
            if !self.has_more() {
                return Ok(None);
            }
            self.decoder.next_image()?;
            if self.number(Tag::NewSubfileType)?.is_none_or(|kind| kind & 1 == 0) {
                break;
            }
        }
        let (width, height) = self.decoder.dimensions()?;
        Layout::new(PixelFormat::Rgb, width as usize, height as usize).validate()?;
        let is_unsigned = self.decoder.find_tag_unsigned_vec::<u16>(Tag::SampleFormat)?;
        let is_unsigned = is_unsigned.is_none_or(|formats| formats.iter().all(|&it| it == 1));
        let mut image = match self.decoder.colortype() {
            _ if self.number(Tag::PhotometricInterpretation)? == Some(PALETTE) => self.palette()?,
            Ok(ColorType::Gray(bits)) if bits > 16 || !is_unsigned => self.measurements(levels)?,
            Ok(ColorType::YCbCr(8)) => self.ycbcr()?,
            _ => DynamicImage::from_decoder(TiffDecoder::new(self.alone(Vec::new())?)?)?,
        };
        let orientation = self.number(Tag::Orientation)?;
        if let Some(orientation) = orientation.and_then(|it| Orientation::from_exif(it as u8)) {
            image.apply_orientation(orientation);
        }
        Ok(Some(image))
    }

    pub fn has_more(&self) -> bool {
        self.decoder.more_images()
    }

    fn number(&mut self, tag: Tag) -> Result<Option<u64>> {
        Ok(self.decoder.find_tag_unsigned(tag)?)
    }

    fn directory(&mut self) -> Result<u64> {
        Ok(self.decoder.ifd_pointer().context("it has no page")?.0)
    }

    /// The changes that put `value` at `place`, in `len` bytes.
    fn patch(&self, place: u64, len: u64, value: u64) -> Vec<(u64, u8)> {
        let at = |byte| if self.is_big_endian { place + len - 1 - byte } else { place + byte };
        (0..len).map(|byte| (at(byte), (value >> (8 * byte)) as u8)).collect()
    }

    /// The file with this page as its first.
    fn alone(&mut self, mut patches: Vec<(u64, u8)>) -> Result<BufReader<Patched>> {
        let directory = self.directory()?;
        patches.extend(self.patch(self.offset_bytes, self.offset_bytes, directory));
        Ok(BufReader::new(Patched { file: File::open(&self.path)?, patches }))
    }

    fn palette(&mut self) -> Result<DynamicImage> {
        let (count_bytes, entry_bytes) = if self.offset_bytes == 8 { (8, 20) } else { (2, 12) };
        let mut entry = self.directory()? + count_bytes;
        while self.decoder.goto_offset_u64(entry).and_then(|()| self.decoder.read_short())?
            != Tag::PhotometricInterpretation.to_u16()
        {
            entry += entry_bytes;
        }
        let as_grey = self.patch(entry + entry_bytes - self.offset_bytes, 2, BLACK_IS_ZERO);
        let mut grey = Decoder::new(self.alone(as_grey)?)?;
        let (width, height) = grey.dimensions()?;
        let (ColorType::Gray(bits @ (1 | 2 | 4 | 8)), DecodingResult::U8(indices)) =
            (grey.colortype()?, grey.read_image()?)
        else {
            bail!("its palette has more than 256 colours")
        };
        let (map, bits) = (self.decoder.get_tag_u16_vec(Tag::ColorMap)?, usize::from(bits));
        ensure!(map.len() == 3 << bits, "its palette has the wrong length");
        let stride = (width as usize * bits).div_ceil(8);
        let colour = |x: u32, y: u32| {
            let bit = x as usize * bits;
            let index = indices[y as usize * stride + bit / 8] << (bit % 8) >> (8 - bits);
            [0, 1, 2].map(|channel| (map[(channel << bits) + usize::from(index)] >> 8) as u8).into()
        };
        Ok(DynamicImage::ImageRgb8(ImageBuffer::from_fn(width, height, colour)))
    }

    /// Grey in floating point, signed or wide integers.
    fn measurements(&mut self, levels: &mut Levels) -> Result<DynamicImage> {
        let mut page = Decoder::new(self.alone(Vec::new())?)?;
        let values: Vec<f32> = match page.read_image()? {
            DecodingResult::F16(values) => values.into_iter().map(f32::from).collect(),
            DecodingResult::F32(values) => values,
            DecodingResult::F64(values) => values.into_iter().map(|it| it as f32).collect(),
            DecodingResult::I16(values) => values.into_iter().map(f32::from).collect(),
            DecodingResult::I32(values) => values.into_iter().map(|it| it as f32).collect(),
            DecodingResult::U32(values) => values.into_iter().map(|it| it as f32).collect(),
            _ => bail!("its samples are integers of 8 bits with a sign, or of 64 bits"),
        };
        let (width, height) = page.dimensions()?;
        let image = ImageBuffer::from_raw(width, height, levels.quantise(&values));
        Ok(DynamicImage::ImageLuma16(image.context("it has too few samples")?))
    }

    /// JPEG-compressed colour, which the decoder leaves as full-range YCbCr.
    fn ycbcr(&mut self) -> Result<DynamicImage> {
        let (width, height) = self.decoder.dimensions()?;
        let layout = Layout::new(PixelFormat::Rgb, width as usize, height as usize);
        let samples = match self.decoder.read_image()? {
            DecodingResult::U8(samples) if samples.len() == layout.packed_len() => samples,
            _ => bail!("its YCbCr is in separate planes"),
        };
        let mut image = ImageBuffer::new(width, height);
        stillwatch_frame::export(
            layout,
            Range::Full,
            &mut image,
            layout.packed_stride(),
            |x, y| samples.as_chunks().0[y * layout.width + x],
        )?;
        Ok(DynamicImage::ImageRgb8(image))
    }
}
