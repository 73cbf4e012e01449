//! Each model against its definition, one pixel at a time and in floating point.

use proptest::{prelude::*, test_runner::RngSeed};
use std::collections::VecDeque;
use stillwatch_alternatives::*;
use stillwatch_compute::{Engine, Level, Memory};
use stillwatch_frame::{Bitmap, Picture, Rect, Size};

const SIZE: Size = Size::new(37, 10);

fn hash(parts: [usize; 4]) -> usize {
    let mix = |sum: u64, part: &usize| {
        (sum ^ *part as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(31)
    };
    (parts.iter().chain(&[0]).fold(1, mix) >> 33) as usize
}

fn picture(size: Size, colour: bool, pixel: impl Fn(usize, usize) -> [u8; 3]) -> Picture {
    let mut picture = Picture::new(&mut Memory::default(), size, colour).unwrap();
    (0..size.area()).for_each(|at| {
        picture.set_pixel(at % size.width, at / size.width, pixel(at % size.width, at / size.width))
    });
    picture
}

/// Each pixel has its own colour and amount of noise, and a fifth of its values are anything.
fn noisy(seed: usize, frame: usize, colour: bool) -> Picture {
    picture(SIZE, colour, |x, y| {
        [0, 1, 2].map(|channel| {
            let (own, now) = (hash([seed, x, y, channel]), hash([seed + frame + 1, x, y, channel]));
            let is_outlier = hash([seed, frame, x, y + 99]).is_multiple_of(5);
            if is_outlier {
                now as u8
            } else {
                (own as u8).saturating_add((now % (1 + x / (1 + 3 * channel))) as u8)
            }
        })
    })
}

fn chosen(seed: usize, frame: usize) -> Bitmap {
    Bitmap::from_fn(SIZE, |x, y| frame == 0 || !hash([x, y, frame, seed]).is_multiple_of(4))
        .unwrap()
}

/// What a model gives for each frame: its probabilities, and then the background that it learns.
fn play<M: BackgroundModel>(
    new: impl Fn() -> M,
    seed: usize,
    colour: bool,
    frames: usize,
    tolerance: Tolerance,
) -> Vec<[Picture; 2]> {
    let run = |engine: Engine| {
        let mut model = new();
        model.restart(&engine, &noisy(seed, 0, colour), &chosen(seed, 0));
        let step = |frame| {
            let (seen, mut out) = (noisy(seed, frame, colour), picture(SIZE, false, |_, _| [0; 3]));
            model.classify(&engine, &seen, tolerance, &mut out);
            model.learn(&engine, &seen, tolerance, &chosen(seed, frame));
            [out, model.background().clone()]
        };
        (1..frames).map(step).collect::<Vec<_>>()
    };
    let results = run(Engine::default());
    assert!(Level::available().all(|level| run(Engine::inline(level)) == results));
    results
}

/// One pixel's noise, and distances in units of its radius.
struct Noise(f64, Tolerance);

impl Noise {
    fn follow(&mut self, seen: [u8; 3], known: [u8; 3]) {
        self.0 += (f64::from(seen[0].abs_diff(known[0])) - self.0).clamp(-0.125, 0.125);
    }

    fn squared_distance(&self, a: [u8; 3], b: [u8; 3]) -> f64 {
        let radius = f64::from(
            self.1.threshold * (1.48 * self.0 as f32).clamp(self.1.min_sigma, self.1.max_sigma),
        );
        (0..3)
            .map(|it| (f64::from(a[it].abs_diff(b[it])) * [1.0, 2.0, 2.0][it] / radius).powi(2))
            .sum()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn kernel_density_is_the_sum_over_the_window(seed in 0..999_usize, colour: bool, threshold in 1.0..7.0_f32) {
        let tolerance = Tolerance { threshold, ..Tolerance::default() };
        let results = play(|| KernelDensity::new(&mut Memory::default(), SIZE, colour).unwrap(), seed, colour, 180, tolerance);
        let frames = Vec::from_iter((0..180).map(|frame| (noisy(seed, frame, colour), chosen(seed, frame))));
        for (x, y) in (0..SIZE.area()).step_by(3).map(|at| (at % SIZE.width, at / SIZE.width)) {
            let mut known = frames[0].0.pixel(x, y);
            let (mut window, mut noise) = (VecDeque::from([known; WINDOW]), Noise(0.0, tolerance));
            // The density, with each kernel's height moved by `error`. Rounding moves it by under 0.05.
            let density = |window: &VecDeque<_>, noise: &Noise, at, error: f64| -> f64 {
                window.iter().map(|&sample| (1.0 - noise.squared_distance(at, sample) + error).max(0.0)).sum()
            };
            for ((picture, pixels), [probability, background]) in frames[1..].iter().zip(&results) {
                let seen = picture.pixel(x, y);
                let [most, least] = [-0.05, 0.05].map(|error| (255.0 - 16.0 * density(&window, &noise, seen, error)).max(0.0));
                prop_assert!((least..=most + 1.0).contains(&probability.pixel(x, y)[0].into()));
                let mut rival = known;
                if pixels.get(x, y) {
                    window.pop_front();
                    window.push_back(seen);
                    noise.follow(seen, known);
                    rival = seen;
                }
                let winner = background.pixel(x, y);
                prop_assert!(winner == known || winner == rival);
                let loser = if winner == known { rival } else { known };
                prop_assert!(density(&window, &noise, winner, 0.05) >= density(&window, &noise, loser, -0.05));
                known = winner;
            }
        }
    }

    #[test]
    fn the_histograms_background_is_its_peak(seed in 0..999_usize, colour: bool, threshold in 1.0..7.0_f32) {
        let tolerance = Tolerance { threshold, ..Tolerance::default() };
        let results = play(|| Histogram::new(&mut Memory::default(), SIZE, colour).unwrap(), seed, colour, 180, tolerance);
        let frames = Vec::from_iter((0..180).map(|frame| (noisy(seed, frame, colour), chosen(seed, frame))));
        for (x, y) in (0..SIZE.area()).step_by(3).map(|at| (at % SIZE.width, at / SIZE.width)) {
            let share = |value: u8, bin: usize| (1.0 - (f64::from(value) / 8.0 - bin as f64).abs()).max(0.0);
            let (mut known, mut noise) = (frames[0].0.pixel(x, y), Noise(0.0, tolerance));
            let mut counts: [[f64; 33]; 3] = known.map(|value| std::array::from_fn(|bin| share(value, bin)));
            for ((picture, pixels), [probability, background]) in frames[1..].iter().zip(&results) {
                let seen = picture.pixel(x, y);
                let expected = (128.0 * noise.squared_distance(seen, known)).min(255.0);
                prop_assert!((f64::from(probability.pixel(x, y)[0]) - expected).abs() <= 12.0);
                known = background.pixel(x, y);
                if pixels.get(x, y) {
                    noise.follow(seen, known);
                    for (counts, value) in counts.iter_mut().zip(seen) {
                        counts.iter_mut().enumerate().for_each(|(bin, count)| *count = *count * 0.99 + share(value, bin));
                    }
                }
                for (counts, peak) in counts.iter().zip(known) {
                    // Rounding may choose between pairs that hold nearly the same.
                    let most = counts.windows(2).map(|pair| pair[0] + pair[1]).fold(0.0, f64::max);
                    let mut best = counts.windows(2).enumerate().filter(|(_, pair)| pair[0] + pair[1] > 0.95 * most - 0.1);
                    let mean = |bin: usize, pair: &[f64]| 8.0 * (bin as f64 + pair[1] / (pair[0] + pair[1]));
                    prop_assert!(best.any(|(bin, pair)| (mean(bin, pair) - f64::from(peak)).abs() <= 1.0));
                }
            }
        }
    }
}

#[test]
fn block_motion_finds_a_mover_from_the_second_frame_even_while_the_camera_pans() {
    let (size, engine) = (Size::new(160, 120), Engine::default());
    for pan in [0, 3, 6] {
        // It crosses the scene at the same speed, whatever the camera does.
        let mover = |frame: usize| Rect::new(90 + 2 * frame - pan * frame, 40 + frame, 24, 40);
        let view = |frame: usize| {
            picture(size, false, |x, y| {
                let Rect { x: left, y: top, .. } = mover(frame);
                let place = if mover(frame).contains(x, y) {
                    [x - left, y - top, 1]
                } else {
                    [x + pan * frame, y, 0]
                };
                [(40 + hash([place[0] / 2, place[1] / 2, place[2], 0]) % 160
                    + hash([x, y, frame, 7]) % 4) as u8; 3]
            })
        };
        let mut model = BlockMotion::new(&mut Memory::default(), size, false).unwrap();
        model.restart(&engine, &view(0), &Bitmap::from_fn(size, |_, _| true).unwrap());
        for frame in 1..5 {
            let mut out = picture(size, false, |_, _| [0; 3]);
            model.classify(&engine, &view(frame), Tolerance::default(), &mut out);
            let mask = Bitmap::from_fn(size, |x, y| out.pixel(x, y)[0] >= FOREGROUND).unwrap();
            assert_eq!(model.dominant_motion(), [pan as i16, 0]);
            assert!(
                mask.count_in(mover(frame)) > mover(frame).area() * 8 / 10,
                "{pan} {frame}: {}",
                mask.count()
            );
            assert_eq!(mask.count(), mask.count_in(mover(frame).grown(9, size)), "{pan} {frame}");
        }
    }
}
