//! The mixture against its equations, and its behaviour over time.

mod behaviour;
mod reference;
mod rig;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reference::{Class, Pixel};
use rig::{Rig, at_rate, noisy};
use stillwatch_compute::{Engine, Level};
use stillwatch_frame::Size;
use stillwatch_gmm_core::{Cone, Gate, Params, Shape};
use stillwatch_scene::hash;

/// Pixels that flit between a few noisy colours, some of them shadows of the others.
fn film(seed: usize, frame: usize, x: usize, y: usize) -> [u8; 3] {
    let pick = |keys: [usize; 3]| hash([seed, keys[0], keys[1], keys[2]].map(|key| key as u64));
    let choice = (pick([frame / (1 + x % 5), x, y]) % 15 + 1).ilog2() as usize;
    let [luma, cb, cr, ..] = pick([choice.min(2), x, y + 1000]).to_le_bytes();
    let light = if pick([frame, x, y + 2000]).is_multiple_of(9) { 0.72 } else { 1.0 };
    let colour = [
        (60.0 + f64::from(luma) * 0.6, 0.0),
        (f64::from(cb) / 4.0 - 32.0, 128.0),
        (f64::from(cr) / 4.0 - 32.0, 128.0),
    ];
    let sigma = [1.0, 2.0, 5.0][x % 3];
    std::array::from_fn(|at| {
        noisy((colour[at].0 * light + colour[at].1) as u8, sigma, [seed + at, frame, x, y])
    })
}

fn class(rig: &Rig, x: usize) -> Class {
    let masks = [
        (&rig.masks.foreground, Class::Foreground),
        (&rig.masks.shadow, Class::Shadow),
        (&rig.masks.highlight, Class::Highlight),
    ];
    masks.into_iter().find(|(mask, _)| mask.get(x, 0)).map_or(Class::Background, |(_, class)| class)
}

prop_compose! {
    fn settings()(alpha in 0.001..0.05, share in 0.4..0.9_f32, prior in 0.0..0.08_f32, threshold in 2.0..3.5_f32,
                  chroma_weight in 1..4_u8, split in any::<bool>(), modes in 2..6_usize) -> (f64, usize, Params) {
        let cone = Some(Cone { darkest: 0.625, brightest: 1.25, radius: 1.0, slope: 0.0, on_grey: false });
        let sigma_span = split.then_some(2.0);
        (alpha, modes, Params { background_share: share, prior, threshold, chroma_weight, sigma_span, cone, ..at_rate(alpha) })
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// From whatever state the kernel is in, one step gives what the equations give.
    #[test]
    fn each_step_follows_the_equations((alpha, modes, params) in settings(), seed in 0..1000_usize) {
        let shape = Shape { modes, ..Shape::default() };
        let mut rig = Rig::new(Engine::default(), Size::new(32, 1), shape, params, |x, y| film(seed, 0, x, y));
        let mut compared = 0;
        for frame in 1..300 {
            let before: Vec<_> = (0..32).map(|x| rig.modes(x)).collect();
            rig.paint(|x, y| film(seed, frame, x, y));
            rig.classify();
            rig.learn(Gate::default());
            for (x, before) in before.into_iter().enumerate() {
                let colour = film(seed, frame, x, 0).map(f64::from);
                let mut pixel = Pixel::new(colour, modes, params);
                pixel.modes = before.iter().map(|mode| reference::Mode {
                    weight: mode.weight.into(),
                    mean: mode.mean.map(f64::from),
                    variance: f64::from(mode.sigma).powi(2),
                    count: 1.0 / f64::from(mode.inverse_count) - 1.0,
                }).collect();
                let expected = pixel.classify(colour);
                pixel.learn(colour, alpha);
                if pixel.closest_call < 0.04 {
                    continue;
                }
                compared += 1;
                let found = rig.modes(x);
                prop_assert_eq!((class(&rig, x), found.len()), (expected, pixel.modes.len()), "{:?} {:?}", before, colour);
                for (found, expected) in found.iter().zip(&pixel.modes) {
                    let close = (f64::from(found.weight) - expected.weight).abs() < 0.001
                        && found.mean.iter().zip(expected.mean).all(|(&a, b)| (f64::from(a) - b).abs() < 0.03)
                        && (f64::from(found.sigma) - expected.variance.sqrt()).abs() < 0.4
                        && (f64::from(found.inverse_count) - 1.0 / (expected.count + 1.0)).abs() < 0.005;
                    prop_assert!(close, "{found:?} is not {expected:?}, from {before:?} and {colour:?}");
                }
            }
        }
        prop_assert!(compared > 3000, "only {compared} steps were clear enough to compare");
    }

    /// Left to themselves, the two do not drift apart.
    #[test]
    fn long_runs_give_the_masks_that_the_equations_give((alpha, modes, params) in settings(), seed in 0..1000_usize) {
        let shape = Shape { modes, ..Shape::default() };
        let mut rig = Rig::new(Engine::default(), Size::new(32, 1), shape, params, |x, y| film(seed, 0, x, y));
        let mut pixels: Vec<_> = (0..32).map(|x| Pixel::new(film(seed, 0, x, 0).map(f64::from), modes, params)).collect();
        let mut differing = 0;
        for frame in 1..=1000 {
            rig.paint(|x, y| film(seed, frame, x, y));
            rig.classify();
            rig.learn(Gate::default());
            for (x, pixel) in pixels.iter_mut().enumerate() {
                let colour = film(seed, frame, x, 0).map(f64::from);
                differing += usize::from(pixel.classify(colour) != class(&rig, x));
                pixel.learn(colour, alpha);
            }
        }
        prop_assert!(differing < 32_000 * 3 / 100, "{differing}");
    }

    #[test]
    fn every_level_and_thread_count_gives_the_same_bits(
        (_, modes, params) in settings(), colour in any::<bool>(), per_channel in any::<bool>(), extreme in any::<bool>(),
        width in 1..70_usize, height in 1..30_usize,
    ) {
        let (shape, params) = (Shape { modes, colour, per_channel }, Params { initial_sigma: None, training_time: 1.0, brightness_noise: 0.05, ..params });
        let film = |frame, x, y| film(1, frame, x, y).map(|value| if extreme { 255 * (value & 1) } else { value });
        let run = |engine| {
            let mut rig = Rig::new(engine, Size::new(width, height), shape, params, |x, y| film(0, x, y));
            let masks: Vec<_> = (1..30).map(|frame| {
                rig.paint(|x, y| film(frame, x, y));
                rig.classify();
                rig.learn(Gate::default());
                rig.masks.clone()
            }).collect();
            (masks, rig.state())
        };
        let expected = run(Engine::new(Level::best(), 3).unwrap());
        for level in Level::available() {
            prop_assert!(run(Engine::inline(level)) == expected, "{}", level.name());
        }
    }
}
