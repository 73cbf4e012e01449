//! The lightest short-term model: for each foreground pixel, one colour and how long it has held.

use super::colour::{Colours, allowance, distance};
use alloc::boxed::Box;
use core::time::Duration;
use stillwatch_compute::{Block, Engine, Isa, LANES, Memory, OutOfMemory, dispatch, persist};
use stillwatch_frame::{Bitmap, Occupied, Picture, Size};

/// The unit of the timers, which stop at 32,767 of them.
const TICK: Duration = Duration::from_millis(25);
/// The most trust that a colour can earn. It is spent twice as fast, so 3 s of occlusion are survived.
const MOST_TRUST: i16 = 240;

pub fn ticks(time: Duration) -> i16 {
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
    /// How long a colour must show for its pixel to be still.
    pub settle: Duration,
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
    /// Time too short to count as a tick yet.
    remainder: Duration,
}

persist!(Rest { colours, ages, trust, timed, still, remainder } valid |rest| rest.remainder < TICK);

impl Rest {
    pub fn new(memory: &mut Memory, size: Size, colour: bool) -> Result<Self, OutOfMemory> {
        Ok(Self {
            colours: Picture::new(memory, size, colour)?,
            ages: memory.filled(size.blocks(), Block::default())?,
            trust: memory.filled(size.blocks(), [0; LANES])?,
            timed: Bitmap::new(memory, size)?,
            still: Bitmap::new(memory, size)?,
            remainder: Duration::ZERO,
        })
    }

    pub fn clear(&mut self) {
        self.timed.fill(false);
        self.still.fill(false);
    }

    pub fn colours_mut(&mut self) -> &mut Picture {
        &mut self.colours
    }

    /// How long pixel `(x, y)` has had its colour.
    pub fn age(&self, x: usize, y: usize) -> Duration {
        let block = y * self.still.size().row_blocks() + x / LANES;
        TICK * self.ages[block].0[x % LANES].max(0) as u32
    }

    /// Keeps only those of `pixels` whose colour has lasted for `age`, even if it is hidden now.
    pub fn retain_older(&self, engine: &Engine, age: Duration, pixels: &mut Bitmap) {
        let age = ticks(age);
        let blocks = pixels.words_mut().iter_mut().zip(self.timed.words()).zip(&self.ages);
        dispatch!(engine.level(), isa => for ((pixels, timed), ages) in blocks {
            *pixels &= timed;
            if *pixels != 0 {
                *pixels &= !isa.load(ages).lt(age).bits();
            }
        });
    }

    /// Advances the timers, and returns the number of pixels that took a new colour.
    pub fn update(&mut self, engine: &Engine, step: Step<'_>) -> u32 {
        let total = self.remainder + step.elapsed.min(TICK * 1000);
        let elapsed = ticks(total);
        self.remainder = total - TICK * elapsed as u32;
        let blocks = step.picture.size().band_blocks();
        let state = self
            .colours
            .bands_mut()
            .zip(self.ages.chunks_mut(blocks).zip(self.trust.chunks_mut(blocks)));
        let bands = state.zip(self.timed.bands_mut().zip(self.still.bands_mut())).enumerate();
        engine.sum(bands, |(index, ((colours, (ages, trust)), (timed, still)))| {
            let band = Band { first: index * blocks, colours, ages, trust, timed, still };
            dispatch!(engine.level(), isa => band.update(isa, step, elapsed))
        })
    }
}

struct Band<'a> {
    first: usize,
    colours: [&'a mut [u8]; 3],
    ages: &'a mut [Block],
    trust: &'a mut [[u8; LANES]],
    timed: &'a mut [u32],
    still: &'a mut [u32],
}

impl Band<'_> {
    #[inline(always)]
    fn update(mut self, isa: impl Isa, step: Step<'_>, elapsed: i16) -> u32 {
        let (settle, mut changed) = (ticks(step.settle).min(MOST_TRUST), 0);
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
            *still = (showing & !trust.lt(settle)).bits();
            changed += (novel & !kept.bits()).count_ones();
        }
        changed
    }
}
