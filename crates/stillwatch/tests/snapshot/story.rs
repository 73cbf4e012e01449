//! The clip in the middle of which the fixtures were saved. It must never change.
//!
//! When it is saved, one bag has raised its alarm, another is waiting for its own, and someone is
//! walking. The first bag is taken later.

use std::ops::Range;
use stillwatch::ndarray::Array2;
use stillwatch::{Bitmap, Config, Detector, Event, Layout, PixelFormat, Rect, Size};
use stillwatch_scene::{Actor, Scene};

pub const SIZE: Size = Size::new(126, 80);
pub const RATE: f64 = 10.0;
pub const SAVED_AT: u32 = 180;
pub const END: u32 = 300;

pub const ALARMED_BAG: Rect = Rect::new(26, 58, 16, 14);
pub const WAITING_BAG: Rect = Rect::new(84, 58, 16, 14);
/// A burnt-in clock, under the ignore mask.
pub const CLOCK: Rect = Rect::new(108, 0, 18, 6);
/// Under the do-not-learn mask.
pub const PROTECTED: Rect = Rect::new(0, 0, 12, 8);

/// What the user set, over the preset.
pub const SETTINGS: [(&str, &str); 5] = [
    ("alarm_after", "8"),
    ("motion_hold", "1.5"),
    ("zone.Tür.polygon", "0,0 63,0 63,80 0,80"),
    ("zone.Tür.alarm_after", "5"),
    ("zone.yard.polygon", "63,0 126,0 126,80 63,80"),
];

pub fn scene() -> Scene {
    let bag = |Rect { x, y, width, height }| Actor::bag(width, height).at(x as i32, y as i32);
    let walker = || Actor::walker(12, 32);
    Scene::new(SIZE, 5)
        .with(bag(ALARMED_BAG).during(5.0..24.0))
        .with(bag(WAITING_BAG).during(13.0..99.0))
        .with(walker().path([(4.0, -12, 36), (7.0, 126, 36)]).during(4.0..7.0))
        .with(walker().path([(12.0, 126, 36), (15.0, -12, 36)]).during(12.0..15.0))
        .with(walker().path([(16.5, -12, 18), (21.5, 126, 18)]).during(16.5..21.5))
}

pub fn layout(format: PixelFormat) -> Layout {
    Layout::new(format, SIZE.width, SIZE.height)
}

/// A detector that has watched the story until it is saved.
pub fn until_saved(mut config: Config) -> Detector {
    SETTINGS.iter().for_each(|(key, value)| config.set(key, value).unwrap());
    let mask = |place: Rect| Bitmap::from_fn(SIZE, |x, y| place.contains(x, y)).unwrap();
    let mut detector = Detector::new(layout(PixelFormat::I420), config).unwrap();
    detector.set_ignore_mask(Some(&mask(CLOCK))).unwrap();
    detector.set_do_not_learn_mask(Some(&mask(PROTECTED))).unwrap();
    play(&mut detector, 0..SAVED_AT);
    detector
}

/// Plays `frames`, and returns their events.
pub fn play(detector: &mut Detector, frames: Range<u32>) -> Vec<Event> {
    let (scene, mut events) = (scene(), Vec::new());
    for number in frames {
        let time = f64::from(number) / RATE;
        let picture = scene.render(time).map(|x, y, pixel| {
            let lit = CLOCK.overlaps(Rect::new(x, y, 1, 1)) && number / 10 % 2 == 1;
            if lit { [255, 128, 128] } else { pixel }
        });
        let format = detector.layout().format;
        let (picture, truth) = (picture.encode(format, format.usual_range()), scene.truth(time));
        let distance = |(y, x)| if truth.get(x, y) { 2000 } else { 5000 - 20 * y as u16 };
        let depth = Array2::from_shape_fn((SIZE.height, SIZE.width), distance);
        let frame = match detector.config().depth {
            true => picture.frame().with_depth(depth.view()).unwrap(),
            false => picture.frame(),
        };
        detector.apply(&frame).unwrap();
        events.extend_from_slice(detector.events());
    }
    events
}
