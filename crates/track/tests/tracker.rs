//! The whole tracker, on exact masks.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeSet;
use std::time::Duration;
use stillwatch_compute::{Memory, Persist, Reader};
use stillwatch_frame::{Bitmap, Rect, Size};
use stillwatch_scene::{Actor, Scene, hash};
use stillwatch_track::*;

const SIZE: Size = Size::new(200, 120);
const STEP: Duration = Duration::from_millis(100);

struct Bench {
    blobs: Blobs,
    tracker: Tracker,
    options: Options,
}

impl Bench {
    fn new(size: Size) -> Self {
        let memory = &mut Memory::default();
        let (blobs, tracker) =
            (Blobs::new(memory, size).unwrap(), Tracker::new(memory, size).unwrap());
        Self { blobs, tracker, options: Options::default() }
    }

    fn show(&mut self, mask: &Bitmap, elapsed: Duration) -> Vec<Track> {
        self.blobs.find(mask, None, 4);
        self.tracker.update(&Sight::of(&self.blobs), Duration::ZERO, elapsed, self.options);
        self.tracker.tracks().collect()
    }

    /// The tracks of each of the first 60 frames of a scene, of which `hidden` cannot be seen.
    fn watch(&mut self, scene: &Scene, hidden: Rect) -> Vec<Vec<Track>> {
        let masks = (0..60).map(|frame| {
            let mut mask = scene.truth(f64::from(frame) / 10.0);
            mask.fill_rect(hidden, false);
            mask
        });
        masks.map(|mask| self.show(&mask, STEP)).collect()
    }
}

fn ids(tracks: &[Vec<Track>]) -> Vec<u64> {
    Vec::from_iter(BTreeSet::from_iter(tracks.iter().flatten().map(|track| track.id)))
}

/// The id of the one track that fits an actor in every frame from `first` on.
fn id_on(tracks: &[Vec<Track>], scene: &Scene, actor: usize, first: usize) -> Option<u64> {
    ids(tracks).into_iter().find(|&id| {
        (first..tracks.len()).all(|frame| {
            let truth = scene.bounds(actor, frame as f64 / 10.0).unwrap();
            tracks[frame].iter().any(|track| track.id == id && track.bounds.iou(truth) > 0.5)
        })
    })
}

fn follows_both(tracks: &[Vec<Track>], scene: &Scene, first: usize) -> bool {
    matches!([0, 1].map(|actor| id_on(tracks, scene, actor, first)), [Some(a), Some(b)] if a != b)
}

fn walker(from: i32, to: i32, y: i32) -> Actor {
    Actor::walker(18, 48).path([(0.0, from, y), (6.0, to, y)])
}

#[test]
fn people_who_cross_keep_their_ids_at_any_size() {
    // The small ones show no head, so they must first walk their own length.
    for (scale, first) in [(1, 14), (4, 5)] {
        let actor = |from: i32, to: i32, y: i32| {
            let path = [(0.0, from * scale, y * scale), (6.0, to * scale, y * scale)];
            Actor::walker(9 * scale as usize, 24 * scale as usize).path(path)
        };
        let size = Size::new(100 * scale as usize, 60 * scale as usize);
        let scene = Scene::plain(size, 1, [0; 3]).with(actor(2, 88, 20)).with(actor(88, 2, 24));
        let tracks = Bench::new(size).watch(&scene, Rect::default());
        assert!(follows_both(&tracks, &scene, first), "at {scale}");
    }
}

#[test]
fn clusters_follow_people_who_join_and_turn_together() {
    let joining = |from, beside| {
        // They have no heads by which to be found.
        Actor::block(18, 48).path([(0.0, from, 20), (3.0, beside, 20), (6.0, beside - 40, 66)])
    };
    let scene = Scene::new(SIZE, 1).with(joining(30, 84)).with(joining(150, 96));
    for clusters in [true, false] {
        let mut bench = Bench::new(SIZE);
        bench.options.clusters = clusters;
        assert_eq!(follows_both(&bench.watch(&scene, Rect::default()), &scene, 20), clusters);
    }
}

#[test]
fn people_who_come_abreast_are_split_but_a_car_behind_a_pole_is_not() {
    // Their shoulders touch, so it takes a third to show how large one person is.
    let scene = Scene::new(SIZE, 1)
        .with(walker(5, 150, 5))
        .with(walker(20, 165, 6))
        .with(walker(170, 10, 66));
    assert!(follows_both(&Bench::new(SIZE).watch(&scene, Rect::default()), &scene, 25));

    let scene = Scene::new(SIZE, 1).with(Actor::car(60, 28).path([(0.0, -60, 50), (6.0, 200, 50)]));
    assert_eq!(ids(&Bench::new(SIZE).watch(&scene, Rect::new(100, 0, 5, 120))), [1]);
}

#[test]
fn boxes_in_every_fifth_frame_split_one_blob_into_its_objects() {
    let block = |x| Actor::block(16, 30).path([(0.0, x, 50), (6.0, x + 150, 50)]);
    let scene = Scene::new(SIZE, 1).with(block(4)).with(block(20));
    for delay in [0, 1, 4] {
        let mut bench = Bench::new(SIZE);
        let tracks = Vec::from_iter((0..60_u32).map(|frame| {
            let (now, time) = (STEP * frame, STEP * frame.saturating_sub(delay));
            let detections = [0, 1].map(|actor| {
                let Rect { x, y, width, height } = scene.bounds(actor, time.as_secs_f64()).unwrap();
                let bounds = [x, y, width, height].map(|it| it as f32);
                Detection { bounds, label: Label::new("trolley").unwrap(), score: 0.95 }
            });
            let look = Look { area: SIZE.rect(), time, detections: &detections };
            let looks = (frame >= 25 && frame % 5 == 0).then_some(look).into_iter();
            bench.blobs.find(&scene.truth(now.as_secs_f64()), None, 4);
            bench.tracker.update_with(&Sight::of(&bench.blobs), looks, now, STEP, bench.options);
            Vec::from_iter(bench.tracker.tracks())
        }));
        assert_eq!(tracks[24].len(), 1);
        assert!(follows_both(&tracks, &scene, 25), "{delay} frames late: {:?}", &tracks[25..27]);
    }
}

#[test]
fn labels_need_evidence() {
    let across = |actor: Actor, y| actor.path([(0.0, 2, y), (6.0, 140, y)]);
    let labels = |scene: Scene| {
        let last = Bench::new(SIZE).watch(&scene, Rect::default()).pop().unwrap();
        Vec::from_iter(last.iter().map(|track| track.label))
    };
    // A pigeon is upright too, and three people abreast are as wide as a car.
    let pigeon = Scene::new(SIZE, 1).with(walker(2, 170, 5)).with(across(Actor::block(6, 12), 90));
    assert_eq!(labels(pigeon), [Some(Label::PERSON)]);
    // One that comes first must not set the size of people.
    let early = across(Actor::block(6, 12), 90);
    let late = Actor::walker(18, 48).path([(2.5, 2, 5), (6.0, 120, 5)]).during(2.5..9.0);
    assert_eq!(labels(Scene::new(SIZE, 1).with(early).with(late)), [Some(Label::PERSON)]);
    let group = (0..3)
        .fold(Scene::new(SIZE, 1), |scene, at| scene.with(walker(2 + 15 * at, 120 + 15 * at, 40)));
    assert_eq!(labels(group), [Some(Label::PERSON); 3]);
    assert_eq!(labels(Scene::new(SIZE, 1).with(across(Actor::block(18, 48), 40))), [None]);
    assert_eq!(
        labels(Scene::new(SIZE, 1).with(across(Actor::car(50, 24), 40))),
        [Some(Label::VEHICLE)]
    );
}

#[test]
fn a_track_coasts_behind_a_pillar_for_as_long_as_its_memory() {
    let (scene, pillar) = (Scene::new(SIZE, 1).with(walker(2, 180, 40)), Rect::new(80, 0, 44, 120));
    let tracks = Bench::new(SIZE).watch(&scene, pillar);
    assert_eq!(ids(&tracks), [1]);
    assert!(tracks.iter().flatten().any(|track| track.state == TrackState::Hidden));

    let mut forgetful = Bench::new(SIZE);
    forgetful.options.memory = STEP * 3;
    assert_eq!(ids(&forgetful.watch(&scene, pillar)), [1, 2]);
}

#[test]
fn someone_cut_in_two_by_a_railing_is_one_whole_track() {
    let scene = Scene::new(SIZE, 1).with(walker(2, 180, 40));
    let tracks = Bench::new(SIZE).watch(&scene, Rect::new(70, 58, 130, 12));
    assert_eq!((ids(&tracks), id_on(&tracks, &scene, 0, 5)), (vec![1], Some(1)));
}

#[test]
fn what_never_moves_or_does_not_last_gets_no_id() {
    let flash = Actor::block(20, 20).path([(1.0, 100, 10), (2.0, 180, 10)]).during(1.0..1.15);
    let scene = Scene::new(SIZE, 1).with(Actor::bag(16, 14).at(70, 90)).with(flash);
    assert_eq!(ids(&Bench::new(SIZE).watch(&scene, Rect::default())), []);
}

#[test]
fn a_crowd_past_the_limit_fills_the_list_and_no_more() {
    let (mut bench, mut tracks) = (Bench::new(SIZE), Vec::new());
    for frame in 0..9 {
        let crowd = Bitmap::from_fn(SIZE, |x, y| (x + 100 - frame) % 10 < 4 && y % 12 > 3).unwrap();
        tracks = bench.show(&crowd, STEP);
    }
    assert!((MAX_TRACKS - 10..=MAX_TRACKS).contains(&tracks.len()), "{}", tracks.len());
}

/// Blocks of one grain, drifting to the right, with some of the pixels flipped.
fn clutter(size: Size, seed: u64, grain: usize, frame: usize) -> Bitmap {
    let block = |x: usize, y: usize| {
        hash([seed, ((x + 999 - frame) / grain) as u64, (y / grain) as u64]).is_multiple_of(4)
    };
    let flipped = |x, y| hash([x as u64, y as u64, frame as u64]) % 100 < seed % 30;
    Bitmap::from_fn(size, |x, y| block(x, y) != flipped(x, y)).unwrap()
}

fn all_within(tracks: &[Track], size: Size) -> bool {
    tracks.iter().all(|track| track.bounds.intersection(size.rect()) == track.bounds)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_masks_give_distinct_ids_and_boxes_in_the_frame(
        width in 1..100_usize, height in 1..80_usize, seed: u64, grain in 1..20_usize,
        millis in prop::sample::select(vec![0, 1, 40, 200, 3000]),
    ) {
        let size = Size::new(width, height);
        let mut bench = Bench::new(size);
        for frame in 0..20 {
            let mask = clutter(size, seed, grain, frame);
            let tracks = bench.show(&mask, Duration::from_millis(millis));
            prop_assert!(all_within(&tracks, size));
            prop_assert!(tracks.iter().all(|it| (it.velocity.x + it.velocity.y).is_finite()));
            prop_assert_eq!(tracks.len(), ids(std::slice::from_ref(&tracks)).len());
        }
    }

    #[test]
    fn a_damaged_state_is_refused_or_harmless(
        seed: u64,
        places in prop::collection::vec(any::<prop::sample::Index>(), 1..12),
        value in prop::sample::select(vec![f32::NAN, f32::INFINITY, -1e30, 0.0]),
    ) {
        let (size, mut saved) = (Size::new(64, 48), Vec::new());
        let mut bench = Bench::new(size);
        (0..8).for_each(|frame| drop(bench.show(&clutter(size, seed, 8, frame), STEP)));
        bench.tracker.save(&mut saved);
        for place in places {
            let at = place.index(saved.len() - 3);
            saved[at..at + 4].copy_from_slice(&value.to_le_bytes());
        }
        if bench.tracker.load(&mut Reader(&saved)).is_ok() {
            for frame in 8..16 {
                prop_assert!(all_within(&bench.show(&clutter(size, seed, 8, frame), STEP), size));
            }
        }
    }
}
