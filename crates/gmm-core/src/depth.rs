//! A background of distances, in a grey mixture, and its fusion with that of colours.

use crate::{Gate, Mixture, Observation, Params, Segmentation, Shape, Turn};
use stillwatch_compute::{Engine, Isa, LANES, Memory, OutOfMemory, dispatch, persist, set_lanes};
use stillwatch_frame::{Bitmap, DepthPlane, Picture, Size};

/// The level of an invalid reading.
const INVALID: u8 = 0;
/// The level of the scene's far end. Those above it leave room for a fifth more.
const FAR_LEVEL: i32 = 239;
/// One in this many readings may lie beyond the far end, so that stray ones do not set it.
const STRAYS: usize = 50;
/// The least and greatest standard deviation of a mode, in levels of about 1.1%.
pub const DEPTH_SIGMAS: [f32; 2] = [1.0, 6.0];
/// How far a shadow's chroma may be from that of the background in less light.
const SHADOW_TINT: i32 = 8;

/// About 64 log₂ of a reading: a float's exponent and the top of its fraction.
#[inline(always)]
fn logarithm(reading: u16) -> i32 {
    (f32::from(reading).to_bits() >> 17) as i32 - (127 << 6)
}

/// A mixture for each pixel of a depth plane.
///
/// Readings are kept as 255 levels on a logarithmic scale, as their noise grows with distance. The
/// scale spans a factor of 16 up to the far end of the first plane, in whatever unit that has.
///
/// ```
/// use stillwatch_compute::{Engine, Memory};
/// use stillwatch_frame::{Picture, Size, ndarray::Array2};
/// use stillwatch_gmm_core::{DepthMixture, Params, Segmentation};
///
/// let (engine, memory, size) = (Engine::default(), &mut Memory::default(), Size::new(64, 48));
/// let (mut depth, mut masks) = (DepthMixture::new(memory, size)?, Segmentation::new(memory, size)?);
/// let (picture, mut millimetres) = (Picture::new(memory, size, true)?, Array2::from_elem((48, 64), 4000));
/// for reading in [4000, 0, 2500] {
///     millimetres[[4, 3]] = reading;
///     depth.import(Some(millimetres.view()), 1);
///     depth.fuse(&engine, Params::default(), [&picture, &picture], None, &mut masks);
///     assert_eq!(masks.foreground.get(3, 4), reading == 2500);
/// }
/// # Ok::<(), stillwatch_compute::OutOfMemory>(())
/// ```
#[derive(Debug)]
pub struct DepthMixture {
    /// The modes, whose means are levels.
    pub mixture: Mixture,
    /// About 64 log₂ of the far end, once there has been a valid reading.
    pub far: Option<u16>,
    /// The pixels whose background is known.
    pub known: Bitmap,
    levels: Picture,
    background: Picture,
    /// The pixels of this frame that depth cannot judge.
    unjudged: Bitmap,
    /// The valid readings of this frame.
    valid: Bitmap,
    chosen: Bitmap,
    masks: Segmentation,
}

persist!(DepthMixture { mixture, far, known });

impl DepthMixture {
    /// A mixture that knows no background yet.
    pub fn new(memory: &mut Memory, size: Size) -> Result<Self, OutOfMemory> {
        let shape = Shape { modes: 3, colour: false, per_channel: false };
        Ok(Self {
            mixture: Mixture::new(memory, size, shape, Params::default())?,
            far: None,
            known: Bitmap::new(memory, size)?,
            levels: Picture::new(memory, size, false)?,
            background: Picture::new(memory, size, false)?,
            unjudged: Bitmap::new(memory, size)?,
            valid: Bitmap::new(memory, size)?,
            chosen: Bitmap::new(memory, size)?,
            masks: Segmentation::new(memory, size)?,
        })
    }

    /// Forgets the scene.
    pub fn clear(&mut self) {
        self.far = None;
        self.known.fill(false);
        self.mixture.resume_training();
    }

    /// Takes in every `scale`th reading of every `scale`th row. With no plane, all are invalid.
    /// Returns the levels, for a caller that must move them as it moved the picture.
    pub fn import(&mut self, plane: Option<DepthPlane<'_>>, scale: usize) -> &mut Picture {
        self.far = self.far.or_else(|| far_end(plane?));
        let stride = self.levels.stride();
        let [levels, ..] = self.levels.planes_mut();
        levels.fill(INVALID);
        if let (Some(plane), Some(far)) = (plane, self.far) {
            let level = |reading: u16| match reading {
                0 => INVALID,
                _ => (logarithm(reading) - i32::from(far) + FAR_LEVEL).clamp(1, 255) as u8,
            };
            for (out, row) in levels.chunks_mut(stride).zip(plane.outer_iter().step_by(scale)) {
                let write = |(out, &reading): (&mut u8, &u16)| *out = level(reading);
                match row.as_slice().filter(|_| scale == 1) {
                    Some(row) => out.iter_mut().zip(row).for_each(write),
                    None => out.iter_mut().zip(row.iter().step_by(scale)).for_each(write),
                }
            }
        }
        &mut self.levels
    }

    /// Corrects `masks`, which came from comparing a picture with its background, by the last plane.
    ///
    /// What is nearer than the background becomes foreground. What lies at the background's distance,
    /// and has its colour in less light, becomes shadow. All else stays as colour had it. Of
    /// `params`, the times and the threshold are used.
    pub fn fuse(
        &mut self,
        engine: &Engine,
        params: Params,
        colours: [&Picture; 2],
        ignored: Option<&Bitmap>,
        masks: &mut Segmentation,
    ) {
        self.classify(engine, params, ignored, &masks.foreground);
        self.correct(colours, masks);
    }

    /// The first half of [`fuse`](Self::fuse). `foreground` is what colour has found.
    pub fn classify(
        &mut self,
        engine: &Engine,
        params: Params,
        ignored: Option<&Bitmap>,
        foreground: &Bitmap,
    ) {
        let [min_sigma, max_sigma] = DEPTH_SIGMAS;
        self.mixture.set_params(Params {
            min_sigma,
            max_sigma,
            initial_sigma: Some(1.5 * min_sigma),
            brightness_noise: 0.0,
            sigma_span: None,
            cone: None,
            ..params
        });
        self.chosen.fill(true);
        let (levels, valid) = (self.levels.luma(), self.valid.words_mut());
        dispatch!(engine.level(), isa => find_valid(isa, levels, valid));
        self.valid.combine(&self.chosen, |valid, inside| valid & inside);
        if let Some(ignored) = ignored {
            self.valid.combine(ignored, |valid, ignored| valid & !ignored);
        }
        // A pixel's first reading is its background, unless colour says that something is in front.
        self.chosen.combine(&self.known, |inside, known| inside & !known);
        self.chosen.combine(foreground, |unknown, foreground| unknown & !foreground);
        self.restart_chosen(engine);

        self.unjudged.fill(true);
        self.unjudged.combine(&self.valid, |inside, valid| inside & !valid);
        self.chosen.fill(true);
        self.chosen.combine(&self.known, |inside, known| inside & !known);
        self.unjudged.combine(&self.chosen, |invalid, unknown| invalid | unknown);
        let seen = Observation { ignored: Some(&self.unjudged), ..Observation::of(&self.levels) };
        self.mixture.classify(engine, seen, &mut self.masks);
        let bands = self.mixture.bands_mut(engine).zip(self.background.bands_mut());
        engine.for_each(bands, |(band, out)| band.render(out));
    }

    /// The last plane's levels, and the pixels at which they have changed, for another model to judge.
    pub fn verdict_mut(&mut self) -> (Observation<'_>, &mut Bitmap) {
        let seen = Observation { ignored: Some(&self.unjudged), ..Observation::of(&self.levels) };
        (seen, &mut self.masks.foreground)
    }

    /// `foreground`, and what the last plane showed to be nearer than the background. A stage that
    /// judges by colour alone may have dropped that.
    pub fn with_nearer(&mut self, foreground: &Bitmap) -> &Bitmap {
        self.chosen.copy_from(foreground);
        self.chosen.combine(&self.masks.foreground, |foreground, nearer| foreground | nearer);
        &self.chosen
    }

    /// The second half of [`fuse`](Self::fuse). It leaves only the nearer pixels in the verdict.
    pub fn correct(&mut self, colours: [&Picture; 2], masks: &mut Segmentation) {
        let (levels, background) = (self.levels.luma(), self.background.luma());
        let judged = self.masks.foreground.words_mut().iter_mut().zip(self.unjudged.words());
        for (word, (changed, &unjudged)) in judged.enumerate() {
            let nearer = among(word, *changed, |at| levels[at] < background[at]);
            let flat =
                masks.foreground.words()[word] & !core::mem::replace(changed, nearer) & !unjudged;
            let shadow = among(word, flat, |at| is_darkened(colours, at));
            let mut change = |mask: fn(&mut Segmentation) -> &mut Bitmap, set: u32, clear: u32| {
                let word = &mut mask(masks).words_mut()[word];
                *word = *word & !clear | set;
            };
            change(|masks| &mut masks.foreground, nearer, shadow);
            change(|masks| &mut masks.shadow, shadow, nearer);
            change(|masks| &mut masks.highlight, 0, nearer);
        }
    }

    /// Makes the last plane the background at `pixels`, or the next that has a reading there.
    pub fn heal(&mut self, engine: &Engine, pixels: &Bitmap) {
        self.known.combine(pixels, |known, healed| known & !healed);
        self.chosen.copy_from(pixels);
        self.restart_chosen(engine);
    }

    fn restart_chosen(&mut self, engine: &Engine) {
        self.chosen.combine(&self.valid, |chosen, valid| chosen & valid);
        self.known.combine(&self.chosen, |known, chosen| known | chosen);
        let bands = self.mixture.bands_mut(engine).zip(self.chosen.bands_mut());
        engine.for_each(bands, |(mut band, pixels)| band.restart(&self.levels, pixels));
    }

    /// Learns from the plane that was last [fused](Self::fuse).
    pub fn learn(&mut self, engine: &Engine, turn: Turn, gate: Gate<'_>) {
        let seen = Observation { ignored: Some(&self.unjudged), ..Observation::of(&self.levels) };
        self.mixture.learn(engine, seen, turn, gate);
    }
}

/// The [`logarithm`] that all valid readings but a few strays stay below.
fn far_end(plane: DepthPlane<'_>) -> Option<u16> {
    let mut counts = [0_u32; 16 * 64];
    let valid = plane.iter().filter(|&&reading| reading != 0);
    let total = valid.map(|&reading| counts[logarithm(reading) as usize] += 1).count();
    let mut beyond = 0;
    let far = counts.iter().rposition(|&count| {
        beyond += count as usize;
        beyond > total / STRAYS
    });
    far.map(|far| far as u16)
}

#[inline(always)]
fn find_valid(isa: impl Isa, levels: &[u8], valid: &mut [u32]) {
    for (word, levels) in valid.iter_mut().zip(levels.as_chunks::<LANES>().0) {
        *word = isa.widen(levels).gt(i16::from(INVALID)).bits();
    }
}

/// Those of `pixels`, in the block `word`, whose place in a plane passes `test`.
fn among(word: usize, pixels: u32, test: impl Fn(usize) -> bool) -> u32 {
    set_lanes(pixels).fold(0, |passed, lane| passed | u32::from(test(word * LANES + lane)) << lane)
}

/// Whether a pixel of a picture is that of its background in less light, however much less.
fn is_darkened(pictures: [&Picture; 2], at: usize) -> bool {
    let [seen, usual] = pictures
        .map(|picture| picture.planes().map(|plane| i32::from(*plane.get(at).unwrap_or(&128))));
    let in_line = |channel: usize| {
        let error = (seen[channel] - 128) * usual[0] - (usual[channel] - 128) * seen[0];
        error.abs() <= SHADOW_TINT * usual[0]
    };
    seen[0] < usual[0] && in_line(1) && in_line(2)
}
