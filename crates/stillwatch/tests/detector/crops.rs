//! The pictures that go with an alarm.

use crate::harness::*;
use allocation_counter::measure;
use stillwatch::{CropKind, CropStore, EventKind, PixelFormat, Range, Rect};
use stillwatch_scene::{Actor, Scene};

const WHITE: [u8; 3] = [255; 3];

/// Someone in white who is beside [`BAG`] at `moment`.
fn visitor(moment: f64) -> Actor {
    let path = [(-2.0, -20), (-0.5, 48), (0.5, 48), (2.0, -20)];
    Actor::walker(20, 52).colour(WHITE).path(path.map(|(time, x)| (moment + time, x, 50)))
}

struct Shown {
    kind: CropKind,
    time: f64,
    bounds: Rect,
    /// The mean difference from that part of the scene at that time.
    error: f64,
}

/// Each event's crops, from frames that are reduced by `scale`.
fn crops(scene: &Scene, alarm_after: f32, end: f64, scale: usize) -> Vec<(EventKind, Vec<Shown>)> {
    let mut config = config("default");
    config.alarm_after = alarm_after;
    let mut store = CropStore::new(LAYOUT, SIZE.width / scale).unwrap();
    let (mut run, mut all) = (Run::with(config), Vec::new());
    for index in 0..(end * 10.0) as u32 {
        let image = scene.render(f64::from(index) / 10.0);
        run.show(&image);
        let frame = image.i420();
        let used = measure(|| store.observe(&frame.frame(), &run.detector).unwrap());
        assert_eq!(used.count_total, 0);
        for event in run.detector.events().iter().filter(|event| event.id != 0) {
            let shown = store.crops(event.id).map(|crop| {
                let (size, time) = (crop.size(), crop.time.as_secs_f64());
                let mut grey = vec![0; size.area()];
                crop.write(PixelFormat::Gray8, Range::Full, &mut grey, size.width).unwrap();
                let truth = scene.render(time).encode(PixelFormat::Gray8, Range::Full);
                let difference = |(at, &value): (usize, &u8)| {
                    let x = crop.bounds.x + at % size.width * scale;
                    let y = crop.bounds.y + at / size.width * scale;
                    let block = (0..scale * scale).map(|it| {
                        f64::from(truth.data()[(y + it / scale) * SIZE.width + x + it % scale])
                    });
                    (block.sum::<f64>() / (scale * scale) as f64 - f64::from(value)).abs()
                };
                let error =
                    grey.iter().enumerate().map(difference).sum::<f64>() / size.area() as f64;
                Shown { kind: crop.kind, time, bounds: crop.bounds, error }
            });
            all.push((event.kind, shown.collect()));
        }
    }
    all
}

#[track_caller]
fn assert_tells_the_story(shown: &[Shown], moment: f64) {
    let [before, person, alarm] = shown else { panic!("{} crops", shown.len()) };
    assert_eq!(
        [before.kind, person.kind, alarm.kind],
        [CropKind::Before, CropKind::Person, CropKind::Alarm]
    );
    assert!((moment - 6.0..moment - 0.5).contains(&before.time), "{}", before.time);
    assert!((person.time - moment).abs() < 0.8, "{}", person.time);
    let both = BAG.union(Rect::new(50, 54, 16, 44));
    assert_eq!(person.bounds.intersection(both), both);
    assert!(shown.iter().all(|crop| crop.error < 1.5));
}

#[test]
fn crops_show_who_left_a_bag_long_before_its_alarm_and_who_took_it() {
    let scene = square().with(bag(8.0..80.0)).with(visitor(8.0)).with(visitor(80.0));
    let [(EventKind::Abandoned, left), (EventKind::Cleared, taken)] =
        &crops(&scene, 60.0, 88.0, 1)[..]
    else {
        panic!("the bag should be abandoned and cleared")
    };
    assert_tells_the_story(left, 8.0);
    assert!(left[2].time > 67.0);
    assert_tells_the_story(taken, 80.0);
}

#[test]
fn crops_from_reduced_frames_show_who_removed_a_part_of_the_scene() {
    let scene = square().with(bag(0.0..20.0)).with(visitor(20.0));
    let [(EventKind::Removed, taken)] = &crops(&scene, 5.0, 32.0, 2)[..] else {
        panic!("the bag should be removed")
    };
    assert_tells_the_story(taken, 20.0);
}
