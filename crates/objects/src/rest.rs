//! The lightest short-term model: for each foreground pixel, one colour and how long it has held.

use crate::colour::{Colours, allowance, distance};
use alloc::boxed::Box;
use core::time::Duration;
use stillwatch_compute::{Block, Engine, Isa, LANES, Memory, OutOfMemory, dispatch, persist};
use stillwatch_frame::{Bitmap, Occupied, Picture, Size};
use stillwatch_gmm_core::LightChange;

/// The unit of the timers, which stop at 32,767 of them.
const TICK: Duration = Duration::from_millis(25);
/// The most trust that a colour can earn. It is spent twice as fast, so 3 s of occlusion are survived.
const MOST_TRUST: i16 = 240;

/// How long a colour must show for its pixel to be still, in ticks.
const SETTLE: i16 = 8;

fn ticks(time: Duration) -> i16 {
    (time.as_nanos() / TICK.as_nanos()).try_into().unwrap_or(i16::MAX)
}

/// What one step is told.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub picture: &'a Picture,
    /// The pixels to time.
    pub novel: &'a Bitmap,
    pub elapsed: Duration,
    /// The greatest colour distance that is no change.
    pub tolerance: i16,
}

#[derive(Debug)]
pub struct Rest {
    colours: Picture,
    /// Ticks since each colour first appeared, occlusions included.
    ages: Box<[Block]>,
    /// Grows while a colour shows and falls while it does not. At zero the colour is replaced.
    trust: Box<[[u8; LANES]]>,
    /// Pixels with any trust. Blocks with none, and no novel pixel, are skipped.
    timed: Bitmap,
    /// Pixels that have settled and show their colour now.
    pub still: Bitmap,
    /// Pixels whose colour is that of an object. They stop being so when they take another.
    pub claimed: Bitmap,
    /// Time too short to count as a tick yet.
    remainder: Duration,
}

persist!(Rest { colours, ages, trust, timed, still, claimed, remainder } valid |rest| rest.remainder < TICK);

impl Rest {
    pub fn new(memory: &mut Memory, size: Size, colour: bool) -> Result<Self, OutOfMemory> {
        Ok(Self {
            colours: Picture::new(memory, size, colour)?,
            ages: memory.filled(size.blocks(), Block::default())?,
            trust: memory.filled(size.blocks(), [0; LANES])?,
            timed: Bitmap::new(memory, size)?,
            still: Bitmap::new(memory, size)?,
            claimed: Bitmap::new(memory, size)?,
            remainder: Duration::ZERO,
        })
    }

    pub fn clear(&mut self) {
        self.timed.fill(false);
        self.still.fill(false);
        self.claimed.fill(false);
    }

    /// Stops timing `pixels`, which have become background.
    pub fn forget(&mut self, pixels: &Bitmap) {
        for bitmap in [&mut self.timed, &mut self.still, &mut self.claimed] {
            bitmap.combine(pixels, |own, forgotten| own & !forgotten);
        }
    }

    /// Applies a change of light, for each block of each band in turn.
    pub fn relight(&mut self, engine: &Engine, changes: &[LightChange]) {
        let blocks = self.timed.size().row_blocks();
        let bands =
            self.colours.bands_mut().zip(self.timed.bands_mut()).zip(changes.chunks(blocks));
        engine.for_each(bands, |((mut colours, timed), changes)| {
            let mut occupied = Occupied::default();
            dispatch!(engine.level(), isa => while let Some(block) = occupied.next(timed) {
                changes[block % blocks].paint(isa, &mut colours, block);
            });
        });
    }

    /// Times pixel `(x, y)` afresh.
    pub fn restart(&mut self, x: usize, y: usize) {
        [&mut self.timed, &mut self.claimed]
            .into_iter()
            .for_each(|pixels| pixels.fill_run(y, x..x + 1, false));
    }

    /// The colour of pixel `(x, y)`, if it is an object's.
    pub fn claimed_colour(&self, x: usize, y: usize) -> Option<[u8; 3]> {
        self.claimed.get(x, y).then(|| self.colours.pixel(x, y))
    }

    /// Takes it that pixel `(x, y)` has long shown an object of this colour.
    pub fn claim(&mut self, x: usize, y: usize, colour: [u8; 3]) {
        self.colours.set_pixel(x, y, colour);
        self.trust[y * self.timed.size().row_blocks() + x / LANES][x % LANES] = MOST_TRUST as u8;
        [&mut self.timed, &mut self.claimed]
            .into_iter()
            .for_each(|pixels| pixels.fill_run(y, x..x + 1, true));
    }

    /// How long pixel `(x, y)` has had its colour.
    pub fn age(&self, x: usize, y: usize) -> Duration {
        let block = y * self.still.size().row_blocks() + x / LANES;
        TICK * self.ages[block].0[x % LANES].max(0) as u32
    }

    /// Sets the pixels of no object whose colour has lasted for `age`, even if it is hidden now.
    pub fn select(&self, engine: &Engine, age: Duration, pixels: &mut Bitmap) {
        let age = ticks(age);
        pixels.copy_from(&self.timed);
        pixels.combine(&self.claimed, |timed, claimed| timed & !claimed);
        let mut occupied = Occupied::default();
        dispatch!(engine.level(), isa => while let Some(block) = occupied.next(pixels.words()) {
            let settled = isa.widen(&self.trust[block]).gt(SETTLE - 1);
            pixels.words_mut()[block] &= (settled & !isa.load(&self.ages[block]).lt(age)).bits();
        });
    }

    /// Advances the timers.
    pub fn update(&mut self, engine: &Engine, step: Step<'_>) {
        let total = self.remainder + step.elapsed.min(TICK * 1000);
        let elapsed = ticks(total);
        self.remainder = total - TICK * elapsed as u32;
        let blocks = step.picture.size().band_blocks();
        let state = self
            .colours
            .bands_mut()
            .zip(self.ages.chunks_mut(blocks).zip(self.trust.chunks_mut(blocks)));
        let bands = state
            .zip(self.timed.bands_mut().zip(self.still.bands_mut()))
            .zip(self.claimed.bands_mut());
        engine.for_each(
            bands.enumerate(),
            |(index, (((colours, (ages, trust)), (timed, still)), claimed))| {
                let band =
                    Band { first: index * blocks, colours, ages, trust, timed, still, claimed };
                dispatch!(engine.level(), isa => band.update(isa, step, elapsed));
            },
        );
    }
}

struct Band<'a> {
    first: usize,
    colours: [&'a mut [u8]; 3],
    ages: &'a mut [Block],
    trust: &'a mut [[u8; LANES]],
    timed: &'a mut [u32],
    still: &'a mut [u32],
    claimed: &'a mut [u32],
}

impl Band<'_> {
    #[inline(always)]
    fn update(mut self, isa: impl Isa, step: Step<'_>, elapsed: i16) {
        let novel = &step.novel.words()[self.first..];
        // Until each block has been visited, `still` lists those that need it.
        for ((still, timed), novel) in self.still.iter_mut().zip(&*self.timed).zip(novel) {
            *still = timed | novel;
        }
        let mut active = Occupied::default();
        while let Some(block) = active.next(self.still) {
            let (timed, still, novel) =
                (&mut self.timed[block], &mut self.still[block], novel[block]);
            let seen = Colours::load(isa, step.picture.planes(), self.first + block);
            let held = Colours::load(isa, self.colours.each_ref().map(|plane| &**plane), block);
            let (was_timed, is_novel) = (isa.mask(*timed), isa.mask(novel));
            let showing = was_timed
                & is_novel
                & !distance(&seen, &held).gt(allowance(
                    isa,
                    step.picture,
                    self.first + block,
                    step.tolerance,
                ));

            // Background in a pixel's place is far surer than an occlusion that its colour has gone.
            let change = showing.select(elapsed, is_novel.select(-2 * elapsed, -8 * elapsed));
            let trust = isa.widen(&self.trust[block]).saturating_add(change).min(MOST_TRUST);
            let kept = was_timed & (showing | trust.gt(0));
            self.trust[block] = kept.select(trust, 0).bytes();
            self.ages[block] =
                kept.select(isa.load(&self.ages[block]).saturating_add(elapsed), 0).block();
            held.follow(&seen, showing, !kept).store(&mut self.colours, block);

            *timed = kept.bits() | novel;
            *still = (showing & !trust.lt(SETTLE)).bits();
            self.claimed[block] &= kept.bits();
        }
    }
}
