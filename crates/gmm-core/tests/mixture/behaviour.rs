//! Examples of what the mixture is for.

use crate::rig::{FRAME, Rig, at_rate, noisy};
use std::time::Duration;
use stillwatch_compute::{Engine, Memory};
use stillwatch_frame::{Picture, Size};
use stillwatch_gmm_core::{
    CubeFilter, Gate, LightChange, Observation, Params, Shape, UpdateSchedule,
};

const FLOOR: [u8; 3] = [100, 120, 140];
const BAG: [u8; 3] = [200, 90, 100];

#[test]
fn a_tiny_rate_still_reaches_the_mean() {
    let mut rig = Rig::row(at_rate(0.0004), FLOOR);
    rig.show(500, FLOOR);
    rig.show(2500, [102, 120, 140]);
    let expected = 102.0 - 2.0 * (-1.0_f32).exp();
    assert!((rig.modes(0)[0].mean[0] - expected).abs() < 0.1, "{:?}", rig.modes(0));
}

#[test]
fn a_new_colour_becomes_background_when_the_old_falls_to_the_share() {
    let mut rig = Rig::row(Params { prior: 0.0, ..at_rate(0.004) }, FLOOR);
    let frames = (0.7_f64.ln() / 0.996_f64.ln()) as usize;
    rig.show(frames - 1, BAG);
    assert_eq!(rig.masks.foreground.count(), 32);
    rig.show(3, BAG);
    assert_eq!(rig.masks.foreground.count(), 0);
}

#[test]
fn the_prior_prunes_a_mode_that_is_not_seen_again() {
    let mut rig = Rig::row(at_rate(0.01), FLOOR);
    rig.show(1, BAG);
    rig.show(15, FLOOR);
    assert_eq!(rig.modes(0).len(), 2);
    rig.show(8, FLOOR);
    assert_eq!(rig.modes(0).len(), 1);
}

#[test]
fn splitting_keeps_one_mode_from_swallowing_a_slow_ramp() {
    let widest = |sigma_span| {
        let mut rig = Rig::row(Params { sigma_span, ..at_rate(0.01) }, [40, 128, 128]);
        let widths = (40..240).map(|luma| {
            rig.show(1, [luma, 128, 128]);
            rig.modes(0).iter().map(|mode| mode.sigma).fold(0.0, f32::max)
        });
        widths.fold(0.0, f32::max)
    };
    assert!(widest(Some(2.0)) <= 12.0 && widest(None) > 25.0);
}

fn noisy_rig(sigma: f64, frames: usize) -> Rig {
    let params = Params { min_sigma: 0.5, learning_time: 2.0, ..Params::default() };
    let shape = Shape { colour: false, ..Shape::default() };
    let mut rig = Rig::new(Engine::default(), Size::new(64, 48), shape, params, |x, y| {
        [noisy(120, sigma, [0, 0, x, y]); 3]
    });
    play_noise(&mut rig, sigma, frames);
    rig
}

fn play_noise(rig: &mut Rig, sigma: f64, frames: usize) {
    for frame in 1..=frames {
        rig.paint(|x, y| [noisy(120, sigma, [0, frame, x, y]); 3]);
        rig.learn(Gate::default());
    }
}

#[test]
fn the_first_frames_tell_the_noise() {
    for sigma in [2.0, 5.0, 12.0] {
        let found = f64::from(noisy_rig(sigma, 4).mixture.initial_sigma());
        assert!((found / sigma - 1.0).abs() < 0.2, "{found} for {sigma}");
    }
}

#[test]
fn variance_control_follows_the_noise_down_and_up() {
    let mut rig = noisy_rig(10.0, 50);
    let start = rig.mixture.initial_sigma();
    // Foreground modes are the second witness, so something must pass now and then.
    let mut play = |sigma, rounds| {
        for round in 0..rounds {
            for frame in 0..40 {
                let level = |x: usize| {
                    if x / 8 == round % 8 && frame < 14 {
                        20 + 200 * (round / 8 % 2) as u8
                    } else {
                        120
                    }
                };
                rig.paint(|x, y| [noisy(level(x), sigma, [round, frame, x, y]); 3]);
                rig.learn(Gate::default());
            }
        }
        rig.mixture.initial_sigma()
    };
    let (quiet, loud) = (play(3.0, 20), play(8.0, 60));
    assert!(quiet < 0.55 * start && loud > quiet, "{start} {quiet} {loud}");
}

#[test]
fn frozen_pixels_are_unchanged_and_slowed_ones_lag() {
    let mut rig = Rig::row(Params { slowed_learning_time: 400.0, ..at_rate(0.01) }, FLOOR);
    rig.show(5, BAG);
    let before = rig.modes(0);
    (0..1000).for_each(|_| rig.learn(Gate { held: &[0b01], slowed: &[0b10] }));
    rig.classify();
    assert_eq!(rig.modes(0), before);
    assert_eq!(rig.masks.foreground.words(), [0b11]);
}

#[test]
fn channels_can_have_limits_of_their_own() {
    let params = Params {
        threshold: 4.0,
        chroma_threshold: 2.0,
        min_chroma_sigma: 6.0,
        cone: None,
        ..at_rate(0.01)
    };
    let shape = Shape { per_channel: true, ..Shape::default() };
    let mut rig = Rig::new(Engine::default(), Size::new(4, 1), shape, params, |_, _| FLOOR);
    rig.paint(|x, _| [[122, 131, 129], [126, 120, 140], [100, 134, 140], [100, 120, 126]][x]);
    rig.classify();
    assert_eq!(rig.masks.foreground.words(), [0b1110]);
}

#[test]
fn propagating_drops_the_new_mode_and_shares_out_its_weight() {
    let (mut long_term, mut short_term) =
        (Rig::row(at_rate(0.001), [10, 128, 128]), Rig::row(at_rate(0.01), FLOOR));
    short_term.show(80, BAG);
    let source = short_term.mixture.bands_mut(&short_term.engine).next().unwrap();
    let mut band = long_term.mixture.bands_mut(&long_term.engine).next().unwrap();
    band.propagate_and_drop(&source, Observation::of(&short_term.picture), &[1]);
    let modes = long_term.modes(0);
    assert!(
        modes.len() == 1
            && modes[0].mean == FLOOR.map(f32::from)
            && (modes[0].weight - 1.0).abs() < 0.001,
        "{modes:?}"
    );
    assert_eq!(long_term.mixture.background(1, 0), [10, 128, 128]);
}

#[test]
fn light_scales_every_mode_along_its_ray() {
    let mut rig = Rig::row(at_rate(0.01), FLOOR);
    rig.show(3, BAG);
    let (brighter, size) =
        (LightChange { gain: [6144; 4], ..LightChange::default() }, rig.picture.size());
    let (changes, shows) = (vec![brighter; size.row_blocks()], vec![0; size.blocks()]);
    rig.mixture
        .bands_mut(&rig.engine)
        .for_each(|mut band| band.relight(&changes, &rig.picture, &shows));
    assert_eq!(
        rig.modes(7).iter().map(|mode| mode.mean).collect::<Vec<_>>(),
        [[150.0, 116.0, 146.0], [255.0, 71.0, 86.0]]
    );
}

#[test]
fn the_rota_gives_each_band_all_of_the_time_at_any_rate() {
    for step in [5, 33, 40, 200, 900].map(Duration::from_millis) {
        let (mut schedule, mut learnt, mut visits) =
            (UpdateSchedule::default(), [Duration::ZERO; 11], 0);
        for _ in 0..400 {
            let turn = schedule.advance(step, 8 * FRAME);
            (0..11).for_each(|band| learnt[band] += turn.of(band).unwrap_or_default());
            visits += u128::from(turn.of(0).is_some());
        }
        assert!(
            learnt.iter().all(|&time| time.abs_diff(step * 400) <= 8 * FRAME),
            "{step:?}: {learnt:?}"
        );
        assert!(
            visits.abs_diff((400 * step.as_millis() / 320).min(400)) <= 1,
            "{step:?}: {visits}"
        );
    }
}

#[test]
fn cubes_are_the_means_of_five_by_five_by_five() {
    let (engine, memory, size) = (Engine::default(), &mut Memory::default(), Size::new(544, 11));
    let (mut filter, mut picture) =
        (CubeFilter::new(memory, size, true).unwrap(), Picture::new(memory, size, true).unwrap());
    let value = |frame: usize, x: usize, y: usize| noisy(128, 60.0, [0, frame, x, y]);
    for frame in 0..7 {
        (0..size.area()).for_each(|at| {
            picture.set_pixel(at % 544, at / 544, [value(frame, at % 544, at / 544); 3])
        });
        filter.apply(&engine, &mut picture, frame == 0);
        for (x, y) in (0..size.area()).map(|at| (at % 544, at / 544)) {
            let near = |at: usize, step: usize, side: usize| {
                (at + step % 5).saturating_sub(2).min(side - 1)
            };
            let cube = (0..125).map(|at| {
                f64::from(value(
                    frame.saturating_sub(at / 25),
                    near(x, at, 544),
                    near(y, at / 5, 11),
                ))
            });
            let mean = cube.sum::<f64>() / 125.0;
            assert!(
                picture.pixel(x, y).iter().all(|&found| (f64::from(found) - mean).abs() < 1.1),
                "{frame} {x} {y}"
            );
        }
    }
}
