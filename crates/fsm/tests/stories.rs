//! The dual machine on one pixel, fed by two small blind mixtures.

use proptest::{prelude::*, test_runner::RngSeed};
use stillwatch_fsm::dual::{Machine, State, VOTES};

/// What the pixel shows. Every frame of `PASSERS` has a colour of its own.
type Colour = usize;
const FLOOR: Colour = 0;
const BAG: Colour = 1;
const BOX: Colour = 2;
const PASSERS: Colour = 3;

const SHORT_TERM_RATE: f64 = 0.02;
const LONG_TERM_RATE: f64 = 0.002;
/// The shares of weight that count as background: one mode as in the thesis, and several.
const SHARES: [f64; 2] = [0.05, 0.7];
/// Stays after which the short-term model knows both floor and object; only the object; the
/// long-term one knows both; only the object.
const STAYS: [usize; 4] = [45, 120, 450, 1500];
/// Time for the short-term model to learn anything, and for a vote.
const SETTLING: usize = 50;

struct Mixture {
    rate: f64,
    share: f64,
    weights: [f64; PASSERS],
}

impl Mixture {
    /// The heaviest modes that make up the share. Passers' weight is spread too thin to count.
    fn background(&self) -> impl Iterator<Item = Colour> {
        let heavier = |colour: Colour| {
            self.weights.iter().filter(|&&weight| weight > self.weights[colour]).sum::<f64>()
        };
        let total: f64 = self.weights.iter().sum();
        (0..PASSERS).filter(move |&colour| heavier(colour) < self.share * total)
    }

    fn knows(&self, colour: Colour) -> bool {
        self.background().any(|mode| mode == colour)
    }

    fn learn(&mut self, colour: Colour) {
        for (mode, weight) in self.weights.iter_mut().enumerate() {
            *weight += self.rate * (f64::from(mode == colour) - *weight);
        }
    }

    fn nearest_background(&self, to: Colour) -> Colour {
        self.background().min_by_key(|mode| mode.abs_diff(to)).unwrap()
    }
}

struct Pixel {
    models: [Mixture; 2],
    machine: Machine,
    last_known: Colour,
}

impl Pixel {
    fn new(share: f64) -> Self {
        let models = [LONG_TERM_RATE, SHORT_TERM_RATE].map(|rate| Mixture {
            rate,
            share,
            weights: [1.0, 0.0, 0.0],
        });
        Self { models, machine: Machine::default(), last_known: FLOOR }
    }

    /// The bits of `noise` flip the short-term mask, the long-term mask and the match.
    fn step(&mut self, colour: Colour, noise: u32) {
        let [long_term, short_term] =
            self.models.each_ref().map(|model| u32::from(!model.knows(colour)));
        let same = u32::from(colour == self.last_known) ^ noise >> 2;
        let stores =
            self.machine.step(long_term ^ (noise >> 1 & 1), short_term ^ (noise & 1), || same);
        for (store, model) in
            [stores.from_long_term, stores.from_short_term].into_iter().zip(&self.models)
        {
            if store == 1 {
                self.last_known = model.nearest_background(self.last_known);
            }
        }
        self.models.iter_mut().for_each(|model| model.learn(colour));
    }

    /// Returns in how many of the frames the pixel was foreground, and in how many at rest.
    fn show(&mut self, colour: Colour, frames: usize) -> (usize, usize) {
        (0..frames).fold((0, 0), |(foreground, at_rest), _| {
            self.step(colour, 0);
            (
                foreground + self.machine.foreground() as usize,
                at_rest + self.machine.at_rest() as usize,
            )
        })
    }

    #[track_caller]
    fn assert_lets_go(&mut self) {
        self.show(FLOOR, SETTLING);
        assert_eq!(self.show(FLOOR, 1000), (0, 0));
        assert_eq!(self.machine.state(0), State::Background);
    }
}

fn pixels_with_a_bag() -> impl Iterator<Item = Pixel> {
    SHARES.into_iter().flat_map(|share| {
        STAYS.map(|stay| {
            let mut pixel = Pixel::new(share);
            assert_eq!(pixel.show(BAG, stay).0, stay, "the bag is foreground throughout");
            assert_eq!(pixel.machine.at_rest(), 1);
            pixel
        })
    })
}

#[test]
fn a_passer_by_is_foreground_and_leaves_no_trace() {
    for mut pixel in SHARES.map(Pixel::new) {
        assert_eq!(pixel.show(PASSERS, 15), (15, 0));
        assert_eq!(pixel.show(FLOOR, 100), (0, 0));
    }
}

#[test]
fn an_object_is_held_for_any_stay_and_let_go_when_picked_up() {
    for hidden in [0, 10] {
        for mut pixel in pixels_with_a_bag() {
            pixel.show(PASSERS, hidden);
            pixel.assert_lets_go();
        }
    }
}

#[test]
fn a_short_stop_ends_within_a_vote_though_both_models_still_know_the_floor() {
    let mut pixel = Pixel::new(0.7);
    pixel.show(BAG, STAYS[0]);
    assert!(pixel.show(FLOOR, 100).0 < 2 * VOTES);
}

#[test]
fn an_object_stays_at_rest_while_people_cross() {
    for mut pixel in pixels_with_a_bag() {
        for _ in 0..50 {
            assert_eq!(pixel.show(PASSERS, 8), (8, 8));
            assert_eq!(pixel.show(BAG, 20), (20, 20));
        }
        pixel.assert_lets_go();
    }
}

#[test]
fn an_object_is_still_there_when_a_second_is_taken_from_in_front() {
    for stay in STAYS {
        for mut pixel in pixels_with_a_bag() {
            assert_eq!(pixel.show(BOX, stay), (stay, stay));
            assert_eq!(pixel.show(BAG, 300), (300, 300));
            pixel.assert_lets_go();
        }
    }
}

#[test]
fn an_object_that_is_lifted_and_put_back_is_still_held() {
    for mut pixel in pixels_with_a_bag() {
        pixel.show(BAG, 100);
        pixel.show(FLOOR, 8);
        pixel.show(BAG, 2 * VOTES);
        assert_eq!(pixel.show(BAG, 2000), (2000, 2000));
        pixel.assert_lets_go();
    }
}

#[test]
fn someone_passing_the_place_of_an_absorbed_object_is_found() {
    let mut pixel = Pixel::new(0.7);
    pixel.show(BAG, STAYS[3]);
    pixel.show(FLOOR, 80);
    assert_eq!(pixel.machine.state(0), State::LastKnown);
    assert_eq!(pixel.show(BAG, 5), (5, 0));
    assert_eq!(pixel.show(PASSERS, 5), (5, 0));
    pixel.assert_lets_go();
}

#[test]
fn a_dismissed_object_is_part_of_the_scene() {
    for mut pixel in pixels_with_a_bag() {
        pixel.machine.reset(1);
        pixel.last_known = BAG;
        assert!(pixel.show(BAG, 2000).0 <= VOTES);
        pixel.show(PASSERS, 5);
        assert_eq!(pixel.show(BAG, 100), (0, 0));
    }
}

#[test]
fn one_frame_of_noise_neither_loses_an_object_nor_leaves_one_behind() {
    for (share, stay) in SHARES.into_iter().flat_map(|share| STAYS.map(|stay| (share, stay))) {
        let story = [
            (FLOOR, 3),
            (BAG, stay),
            (PASSERS, 4),
            (BAG, 9),
            (BOX, 45),
            (BAG, 50),
            (FLOOR, 50),
            (PASSERS, 4),
            (FLOOR, 50),
        ];
        let frames: Vec<_> =
            story.iter().flat_map(|&(colour, len)| std::iter::repeat_n(colour, len)).collect();
        let pick_up = frames.len() - 104;
        let noisy_frames = (0..frames.len() - 10).filter(|&frame| frame < 50 || frame > stay);
        for (noisy, noise) in noisy_frames.flat_map(|frame| (1..8).map(move |noise| (frame, noise)))
        {
            let mut pixel = Pixel::new(share);
            for (frame, &colour) in frames.iter().enumerate() {
                if frame == pick_up - 1 && noisy + 2 < frame {
                    assert_eq!(pixel.machine.at_rest(), 1, "{share} {stay} {noisy} {noise}");
                }
                pixel.step(colour, if frame == noisy { noise } else { 0 });
            }
            assert_eq!(pixel.machine.foreground(), 0, "{share} {stay} {noisy} {noise}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_story_lets_go_of_the_floor_unless_a_returning_object_passed_for_it(
        share in prop::sample::select(&SHARES),
        story in prop::collection::vec((0..=PASSERS, prop_oneof![1..10_usize, 10..100_usize, 100..800_usize]), 1..12),
    ) {
        let mut pixel = Pixel::new(share);
        for (index, &(colour, frames)) in story.iter().enumerate() {
            // The models can know an object that has been here before, or learn it in the same
            // moment. The masks then look as they do for the floor, so such a story ends there.
            let has_been_here = colour != PASSERS && story[..index].iter().any(|spell| spell.0 == colour);
            for _ in 0..frames {
                pixel.step(colour, 0);
                if colour != FLOOR && matches!(pixel.machine.state(0), State::Background | State::LastKnown) {
                    prop_assert!(has_been_here);
                    return Ok(());
                }
            }
        }
        pixel.assert_lets_go();
    }
}
