//! The lightest short-term model: for each foreground pixel, one colour and how long it has held.

use super::colour::{Colours, allowance, distance};
use alloc::boxed::Box;
use core::time::Duration;
use stillwatch_compute::{Block, Engine, Isa, LANES, Memory, OutOfMemory, dispatch, persist};
use stillwatch_frame::{Bitmap, Picture, Size};

/// The unit of the timers, which stop at 32,767 of them.
const TICK: Duration = Duration::from_millis(10);
/// The most trust that a colour can earn. It is spent twice as fast, so 3 s of occlusion are survived.
const MOST_TRUST: i16 = 600;

pub fn ticks(time: Duration) -> i16 {
    (time.as_nanos() / TICK.as_nanos()).try_into().unwrap_or(i16::MAX)
}

#[derive(Clone, Copy, Debug, Default)]
struct Timers {
    /// Since the colour first appeared, occlusions included.
    age: Block,
    /// Grows while the colour shows and falls while it does not. At zero the colour is replaced.
    trust: Block,
}

persist!(Timers { age, trust });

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
    timers: Box<[Timers]>,
    /// Pixels with any trust. Blocks with none, and no novel pixel, are skipped.
    timed: Bitmap,
    /// Pixels that have settled and show their colour now.
    pub still: Bitmap,
    /// Time too short to count as a tick yet.
    remainder: Duration,
}

persist!(Rest { colours, timers, timed, still, remainder } valid |rest| rest.remainder < TICK);

impl Rest {
    pub fn new(memory: &mut Memory, size: Size, colour: bool) -> Result<Self, OutOfMemory> {
        Ok(Self {
            colours: Picture::new(memory, size, colour)?,
            timers: memory.filled(size.blocks(), Timers::default())?,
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
        TICK * self.timers[block].age.0[x % LANES].max(0) as u32
    }

    /// Keeps only those of `pixels` whose colour has lasted for `age`, even if it is hidden now.
    pub fn retain_older(&self, engine: &Engine, age: Duration, pixels: &mut Bitmap) {
        let age = ticks(age);
        let blocks = pixels.words_mut().iter_mut().zip(self.timed.words()).zip(&self.timers);
        dispatch!(engine.level(), isa => for ((pixels, timed), timers) in blocks {
            *pixels &= timed;
            if *pixels != 0 {
                *pixels &= !isa.load(&timers.age).lt(age).bits();
            }
        });
    }

    /// Advances the timers, and returns the number of pixels that took a new colour.
    pub fn update(&mut self, engine: &Engine, step: Step<'_>) -> u32 {
        let total = self.remainder + step.elapsed.min(TICK * 1000);
        let elapsed = ticks(total);
        self.remainder = total - TICK * elapsed as u32;
        let blocks = step.picture.size().band_blocks();
        let state = self.colours.bands_mut().zip(self.timers.chunks_mut(blocks));
        let bands = state.zip(self.timed.bands_mut().zip(self.still.bands_mut())).enumerate();
        engine.sum(bands, |(index, ((colours, timers), (timed, still)))| {
            let band = Band { first: index * blocks, colours, timers, timed, still };
            dispatch!(engine.level(), isa => band.update(isa, step, elapsed))
        })
    }
}

struct Band<'a> {
    first: usize,
    colours: [&'a mut [u8]; 3],
    timers: &'a mut [Timers],
    timed: &'a mut [u32],
    still: &'a mut [u32],
}

impl Band<'_> {
    #[inline(always)]
    fn update(mut self, isa: impl Isa, step: Step<'_>, elapsed: i16) -> u32 {
        let (settle, mut changed) = (ticks(step.settle).min(MOST_TRUST), 0);
        let novel = &step.novel.words()[self.first..];
        let words = self.timed.iter_mut().zip(self.still.iter_mut()).zip(novel);
        for (block, (((timed, still), &novel), timers)) in
            words.zip(self.timers.iter_mut()).enumerate()
        {
            if *timed | novel == 0 {
                continue;
            }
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
            let trust = isa.load(&timers.trust).saturating_add(change).min(MOST_TRUST);
            let kept = was_timed & (showing | trust.gt(0));
            timers.trust = kept.select(trust, 0).block();
            timers.age = kept.select(isa.load(&timers.age).saturating_add(elapsed), 0).block();
            held.follow(&seen, showing, !kept).store(&mut self.colours, block);

            *timed = kept.bits() | novel;
            *still = (showing & !trust.lt(settle)).bits();
            changed += (novel & !kept.bits()).count_ones();
        }
        changed
    }
}
