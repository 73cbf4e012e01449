//! What a video's YCbCr values mean.

/// A video's colour tags, as the code points of ITU-T H.273.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColourTags {
    pub matrix: u8,
    pub primaries: u8,
    pub transfer: u8,
}

const UNSPECIFIED: u8 = 2;
/// ffmpeg's names for the code points.
const MATRICES: [(&str, u8); 6] =
    [("bt709", 1), ("fcc", 4), ("bt470bg", 5), ("smpte170m", 6), ("smpte240m", 7), ("bt2020nc", 9)];
const PRIMARIES_AND_TRANSFERS: [(&str, u8); 13] = [
    ("bt709", 1),
    ("bt470m", 4),
    ("bt470bg", 5),
    ("smpte170m", 6),
    ("smpte240m", 7),
    ("bt2020", 9),
    ("smpte431", 11),
    ("smpte432", 12),
    ("iec61966-2-1", 13),
    ("bt2020-10", 14),
    ("bt2020-12", 15),
    ("smpte2084", 16),
    ("arib-std-b67", 18),
];

impl Default for ColourTags {
    /// No tags. Such video is taken as BT.601, which is also the library's matrix.
    fn default() -> Self {
        Self { matrix: UNSPECIFIED, primaries: UNSPECIFIED, transfer: UNSPECIFIED }
    }
}

impl ColourTags {
    pub fn from_names(matrix: &str, primaries: &str, transfer: &str) -> Self {
        let code = |table: &[(&str, u8)], name| {
            table.iter().find(|it| it.0 == name).map_or(UNSPECIFIED, |it| it.1)
        };
        Self {
            matrix: code(&MATRICES, matrix),
            primaries: code(&PRIMARIES_AND_TRANSFERS, primaries),
            transfer: code(&PRIMARIES_AND_TRANSFERS, transfer),
        }
    }

    /// The shares of red and of blue in luma.
    pub fn weights(self) -> [f32; 2] {
        match self.matrix {
            1 => [0.2126, 0.0722],
            7 => [0.212, 0.087],
            9 => [0.2627, 0.0593],
            _ => [0.299, 0.114],
        }
    }

    /// The full-range YCbCr that has, under the matrix of `target`, the colour of `pixel`.
    pub fn recode(self, pixel: [u8; 3], target: Self) -> [u8; 3] {
        let ([kr, kb], [luma, cb, cr]) = (self.weights(), pixel.map(f32::from));
        let red = luma + 2.0 * (1.0 - kr) * (cr - 128.0);
        let blue = luma + 2.0 * (1.0 - kb) * (cb - 128.0);
        let green = (luma - kr * red - kb * blue) / (1.0 - kr - kb);
        let [kr, kb] = target.weights();
        let luma = kr * red + (1.0 - kr - kb) * green + kb * blue;
        let chroma = |primary: f32, weight: f32| 128.0 + (primary - luma) / (2.0 - 2.0 * weight);
        [luma, chroma(blue, kb), chroma(red, kr)].map(|value| (value + 0.5) as u8)
    }
}
