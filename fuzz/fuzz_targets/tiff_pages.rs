//! A damaged TIFF file is refused, or its pages come to an end.
#![no_main]
#![allow(dead_code, reason = "the command uses more of its modules")]

#[path = "../../crates/cli/src/input/deep.rs"]
mod deep;
#[path = "../../crates/cli/src/input/tiff.rs"]
mod pages;

use std::io::{Cursor, Seek, Write};
use std::sync::LazyLock;
use stillwatch_fuzz::{Edit, file_of};
use tiff::encoder::{TiffEncoder, TiffKind, colortype};
use tiff::{TiffResult, tags::Tag};

/// A page for each way in which pages are read.
fn write_pages(mut file: TiffEncoder<impl Write + Seek, impl TiffKind>) -> TiffResult<()> {
    file.write_image::<colortype::RGB8>(2, 2, &[7; 12])?;
    file.write_image::<colortype::Gray16>(2, 2, &[700; 4])?;
    file.write_image::<colortype::Gray32Float>(2, 2, &[0.5, 2.0, -1.0, 9.0])?;
    file.write_image::<colortype::YCbCr8>(2, 2, &[90; 12])?;
    let mut page = file.new_image::<colortype::Gray8>(2, 2)?;
    page.encoder().write_tag(Tag::PhotometricInterpretation, 3_u16)?;
    page.encoder().write_tag(Tag::Orientation, 6_u16)?;
    page.encoder().write_tag(Tag::ColorMap, &[0x8000_u16; 768][..])?;
    page.write_data(&[0, 1, 2, 255])
}

/// A classic file and a BigTIFF.
static FILES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let [mut classic, mut big] = [(); 2].map(|()| Cursor::new(Vec::new()));
    TiffEncoder::new(&mut classic).and_then(write_pages).unwrap();
    TiffEncoder::new_big(&mut big).and_then(write_pages).unwrap();
    [classic, big].map(Cursor::into_inner)
});

libfuzzer_sys::fuzz_target!(|input: (bool, Vec<Edit>)| {
    let (mut bytes, edits) = (FILES[usize::from(input.0)].clone(), input.1);
    edits.iter().for_each(|edit| edit.apply(&mut bytes));
    let (file, mut levels) = (file_of(&bytes), deep::Levels::default());
    let Ok(mut pages) = pages::Pages::open(file.path()) else { return };
    let count = std::iter::from_fn(|| pages.next(&mut levels).ok()?).take(bytes.len()).count();
    assert!(count < bytes.len() && (count == 5 || !edits.is_empty()));
});
