//! The map of foreground probability.

use crate::*;
use stillwatch::{Error, Rect};

fn map(detector: &Detector) -> Vec<u8> {
    let mut map = vec![7; SIZE.area()];
    detector.write_probability(&mut map, SIZE.width).unwrap();
    map
}

fn mean(map: &[u8], place: Rect) -> usize {
    let rows = place.rows().flat_map(|y| &map[y * SIZE.width..][place.columns()]);
    rows.map(|&value| usize::from(value)).sum::<usize>() / place.area()
}

#[test]
fn probability_grows_with_contrast_at_any_scale() {
    let patch = |step: usize| Rect::new(8 + 30 * step, 50, 20, 20);
    let scene = Scene::plain(SIZE, 1, [130, 105, 80]);
    let render = |time: f64| {
        scene.render(time).map(|x, y, [luma, cb, cr]| {
            let lifts = [0, 8, 16, 32, 100].into_iter().enumerate();
            let lift = lifts
                .filter(|&(step, _)| time > 2.85 && patch(step).contains(x, y))
                .map(|(_, lift)| lift);
            [luma + lift.sum::<u8>(), cb, cr]
        })
    };
    for settings in
        ["probability=on", "probability=on;analysis_pixels=5000", "probability=on;per_channel=on"]
    {
        // A patch that keeps the floor's pattern would pass for light.
        let mut detector = detector(&format!("{settings};follow_light=off"));
        play(&mut detector, times(0.0..3.0, 10.0), render);
        let means = [0, 1, 2, 3, 4].map(|step| mean(&map(&detector), patch(step)));
        assert!(
            means.is_sorted_by(|a, b| a < b) && means[0] < 20 && means[4] > 250,
            "{means:?} with {settings}"
        );
    }
}

#[test]
fn the_upper_half_of_the_scale_is_the_foreground_before_cleaning() {
    let scene = square().with(passer_by(1.0, 6.0).shadow(0.7));
    let mut detector = detector(
        "probability=on;vote_radius=0;smoothing_radius=0;displacement_check=off;closing_radius=0;largest_hole=0;follow_restlessness=off",
    );
    play(&mut detector, times(0.0..3.0, 10.0), |time| scene.render(time));
    let likely: Vec<_> =
        map(&detector).iter().map(|&value| if value >= 128 { 255 } else { 0 }).collect();
    assert!(
        detector.mask().count() > 300 && detector.mask().to_array().as_slice() == Some(&likely)
    );
}

#[test]
fn asking_without_the_setting_is_refused_by_name() {
    let refusal = detector("tracking=on").write_probability(&mut vec![0; SIZE.area()], SIZE.width);
    assert_eq!(refusal, Err(Error::SwitchedOff("probability")));
}
