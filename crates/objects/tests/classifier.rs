//! The classifier alone, on cues such as real regions give.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stillwatch_adapt::Pattern;
use stillwatch_objects::{Class, Cues, Evidence, Figure};

fn bag() -> Cues {
    let (closure, pattern) = ([0.95, 0.05], Pattern::Other);
    Cues {
        presence: 0.9,
        contrast: 4.0,
        closure,
        pattern,
        hue: -1.0,
        softness: -0.2,
        ..Cues::default()
    }
}

fn ghost() -> Cues {
    Cues { presence: -0.9, closure: [0.05, 0.95], ..bag() }
}

fn figure(uprightness: f32, stature: f32, wholeness: f32, fidget: f32) -> Figure {
    let [uprightness, stature, wholeness, fidget] =
        [uprightness, stature, wholeness, fidget].map(Some);
    Figure { uprightness, stature, wholeness, fidget, unparted: None }
}

/// The first verdict, and the looks that it took.
fn judge(cues: Cues, person: f32) -> Option<(Class, usize)> {
    let mut evidence = Evidence::default();
    (1..100).find_map(|looks| {
        evidence.add(&cues, 1.0);
        Some((evidence.verdict(person)?, looks))
    })
}

fn class(cues: Cues) -> Option<Class> {
    judge(cues, -1.0).map(|(class, _)| class)
}

#[test]
fn the_outline_tells_an_object_from_a_ghost() {
    assert_eq!([bag(), ghost()].map(class), [Some(Class::Object), Some(Class::Ghost)]);
}

#[test]
fn a_ghost_is_healed_at_once_only_where_the_background_is_unproven() {
    let looks = |unproven| judge(Cues { unproven, ..ghost() }, 0.0).unwrap().1;
    assert!(looks(1.0) == 1 && looks(0.0) >= 4);
}

#[test]
fn a_hard_edged_patch_with_the_backgrounds_pattern_and_hue_is_light() {
    let sun = Cues { pattern: Pattern::Same, hue: 1.0, ..bag() };
    assert_eq!([sun, Cues { carrier: true, ..sun }].map(class), [Some(Class::Light); 2]);
}

#[test]
fn a_plain_black_case_on_a_plain_white_floor_is_no_light() {
    let case = Cues { pattern: Pattern::Plain, hue: 1.0, depth: 1.0, ..bag() };
    assert_eq!(class(case), Some(Class::Object));
    assert!(Cues { presence: -0.9, closure: [0.05, 0.95], ..case }.removal() > 0.0);
}

#[test]
fn a_faint_outline_on_a_patterned_floor_is_an_object_if_something_brought_it() {
    let faint = Cues { presence: 0.0, contrast: 1.7, closure: [0.4, 0.4], hue: 1.0, ..bag() };
    assert_eq!([faint, Cues { carrier: true, ..faint }].map(class), [None, Some(Class::Object)]);
}

#[test]
fn a_place_that_keeps_changing_by_itself_is_scenery_but_a_bag_can_be_brought_there() {
    let screen = Cues { history: 2.0, closure: [0.9, 0.9], presence: 0.4, ..bag() };
    let mut evidence = Evidence::default();
    (0..50).for_each(|_| evidence.add(&screen, 1.0));
    assert_eq!((evidence.verdict(-1.0), evidence.best_guess(-1.0)), (None, Class::Scenery));
    assert_eq!(class(Cues { history: 2.0, carrier: true, ..bag() }), Some(Class::Object));
}

#[test]
fn only_a_sharp_ghost_of_the_lasting_scene_is_a_removal() {
    assert!(ghost().removal() > 0.0);
    let doubts = [
        Cues { unproven: 0.6, ..ghost() },
        Cues { history: 2.0, ..ghost() },
        Cues { contrast: 0.7, ..ghost() },
        Cues { closure: [0.8, 0.9], ..ghost() },
        Cues { pattern: Pattern::Same, hue: 1.0, ..ghost() },
    ];
    assert!(doubts.iter().all(|cues| cues.removal() < 0.0));
}

#[test]
fn people_stand_or_fidget_and_luggage_and_cars_do_neither() {
    let (motionless, seated, legs) =
        (figure(3.0, 1.0, 1.0, 0.0), figure(1.2, 0.6, 0.8, 0.04), figure(1.4, 0.4, 0.3, 0.06));
    let (suitcase, bag, car) =
        (figure(1.9, 0.6, 0.35, 0.0), figure(0.9, 0.25, 0.1, 0.01), figure(0.45, 1.0, 1.0, 0.0));
    assert!(
        [motionless, seated, legs]
            .iter()
            .all(|figure| figure.person() > 0.0 && !figure.is_vehicle())
    );
    assert!([suitcase, bag, car].iter().all(|figure| figure.person() < 0.0));
    assert_eq!([suitcase, bag, car].map(|figure| figure.is_vehicle()), [false, false, true]);
    assert_eq!(judge(self::bag(), motionless.person()).unwrap().0, Class::Person);
}

#[test]
fn a_seated_figure_from_which_nothing_has_parted_is_a_person_unless_it_never_stirs() {
    let seated = figure(1.2, 0.6, 0.5, 0.005);
    let unparted = Figure { unparted: Some(0.6), ..seated };
    let thrown = Figure { fidget: Some(0.0), ..unparted };
    assert_eq!(
        [seated, unparted, thrown].map(|figure| figure.person() > 0.0),
        [false, true, false]
    );
}

#[test]
fn a_thing_that_was_once_sure_is_not_guessed_to_be_scenery() {
    let weak = Cues { presence: 0.1, unproven: 0.6, carrier: true, ..bag() };
    let guess = |first: Cues| {
        let mut evidence = Evidence::default();
        (0..10).for_each(|_| evidence.add(&first, 1.0));
        (0..40).for_each(|_| evidence.add(&weak, 1.0));
        evidence.best_guess(-1.0)
    };
    assert_eq!([weak, Cues { carrier: true, ..bag() }].map(guess), [Class::Scenery, Class::Object]);
}

#[test]
fn a_ghost_of_the_backgrounds_hue_is_no_removal_where_the_light_has_just_changed() {
    let left =
        Cues { carrier: true, pattern: Pattern::Plain, relit: 1.0, contrast: 3.0, ..ghost() };
    assert_eq!([-1.0, 1.0].map(|hue| Cues { hue, ..left }.removal() > 0.0), [true, false]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn one_odd_look_overturns_nothing(presence in -1.0..1.0_f32, hue in -1.0..1.0_f32, chamfer in -8.0..8.0_f32) {
        let mut evidence = Evidence::default();
        (0..20).for_each(|_| evidence.add(&bag(), 1.0));
        evidence.add(&Cues { presence, hue, chamfer, pattern: Pattern::Same, ..bag() }, 1.0);
        prop_assert_eq!(evidence.verdict(-1.0), Some(Class::Object));
    }

    #[test]
    fn confidence_grows_with_the_looks_and_falls_with_a_likeness_to_people(looks in 1..20, person in -4.0..3.0_f32) {
        let mut evidence = Evidence::default();
        (0..looks).for_each(|_| evidence.add(&bag(), 1.0));
        let before = evidence.confidence(person);
        evidence.add(&bag(), 1.0);
        prop_assert!(0.0 < before && before < evidence.confidence(person) && evidence.confidence(person) < 1.0);
        prop_assert!(evidence.confidence(person + 1.0) < evidence.confidence(person));
    }
}
