//! What the fuzz targets share. `docs/fuzzing.md` says how to run them.

use arbitrary::Arbitrary;
use std::io::Write;
use std::sync::LazyLock;
use stillwatch::{Detector, PixelFormat, Range, Size};
use stillwatch_scene::{Actor, Encoded, Scene};
use tempfile::NamedTempFile;

/// Twelve seconds at four frames a second: a bag comes and goes, and a walker passes. Its rows
/// end within a word, so that there is padding to damage.
pub static CLIP: LazyLock<Vec<Encoded>> = LazyLock::new(|| {
    let scene = Scene::new(Size::new(30, 24), 2)
        .with(Actor::bag(8, 7).at(12, 15).during(2.5..8.0))
        .with(Actor::walker(6, 14).path([(4.0, -6, 2), (9.0, 30, 4)]));
    (0..48).map(|frame| scene.render(f64::from(frame) / 4.0).i420()).collect()
});

/// Applies frames, and reads every result that a host can.
pub fn exercise(detector: &mut Detector, clip: &[Encoded]) {
    let size = detector.layout().size();
    let mut out = vec![0; size.area()];
    for picture in clip {
        detector.apply(&picture.frame()).unwrap().write_to(&mut out, size.width).unwrap();
        detector.write_classes(&mut out, size.width).unwrap();
        let _ = detector.write_probability(&mut out, size.width);
        std::hint::black_box(detector.observation());
        std::hint::black_box(
            detector.objects().count() + detector.blobs().count() + detector.tracks().count(),
        );
    }
    detector.write_background(PixelFormat::Gray8, Range::Full, &mut out, size.width).unwrap();
}

/// Bytes to write over a valid file.
#[derive(Arbitrary, Debug)]
pub struct Edit {
    at: u16,
    len: u8,
    bytes: [u8; 8],
}

impl Edit {
    pub fn apply(&self, file: &mut [u8]) {
        let at = usize::from(self.at) % file.len();
        let bytes = &self.bytes[..=usize::from(self.len % 8)];
        file[at..].iter_mut().zip(bytes).for_each(|(old, new)| *old = *new);
    }
}

/// `valid`, which is ASCII, with `len` bytes from `at` on replaced by `text`.
pub fn spliced(valid: &str, (at, len, text): (u8, u8, &str)) -> String {
    let (before, rest) = valid.split_at(usize::from(at) % (valid.len() + 1));
    [before, text, rest.get(len.into()..).unwrap_or_default()].concat()
}

/// A temporary file, for the parsers that take a path.
pub fn file_of(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}
