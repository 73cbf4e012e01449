//! The cause of a change of scene: light, or somebody tampering with the camera.

use crate::harness::*;
use stillwatch::SceneCause::{self, Covered, Defocused, Infrared, Light, Moved};
use stillwatch_scene::{Image, Scene};

fn causes(change: impl Fn(f64, Image) -> Image) -> Vec<SceneCause> {
    let scene = square().noise(1.0).with(walker(2.0..6.0));
    let film = |time| {
        scene.add_noise(if time < 7.0 {
            scene.render_clean(time)
        } else {
            change(time, scene.render_clean(time))
        })
    };
    let mut run = Run::new("default").at_rate(8.0);
    run.watch(50.0, film, |_, _| ());
    assert_eq!(run.detector.mask().count(), 0);
    run.events.iter().map(|event| event.cause.unwrap_or_else(|| panic!("{event:?}"))).collect()
}

#[test]
fn each_cause_is_named_once() {
    assert_eq!(causes(|_, image| image.gain(0.4)), [Light]);
    assert_eq!(causes(|_, image| image.grey()), [Infrared]);
    assert_eq!(causes(|time, _| Scene::new(SIZE, 3).render_clean(time).shift(30, 20)), [Moved]);
    assert_eq!(causes(|_, image| image.map(|_, _, _| [30, 128, 128])), [Covered]);
    let soft = square().backdrop().blur(4);
    assert_eq!(
        causes(|time, _| soft.clone().stamped(std::time::Duration::from_secs_f64(time))),
        [Defocused]
    );
}

#[test]
fn a_cover_that_slips_for_a_frame_now_and_then_is_still_named_once() {
    let cover = |time: f64, image: Image| {
        let slips = ((time * 8.0) as u32).is_multiple_of(40);
        image
            .map(|x, _, pixel| if x < if slips { 16 } else { 64 } { [25, 128, 128] } else { pixel })
    };
    let (scene, mut run) = (square().noise(1.0), Run::new("default").at_rate(8.0));
    let film = |time| {
        let image = scene.render_clean(time);
        scene.add_noise(if time < 6.0 { image } else { cover(time, image) })
    };
    run.watch(30.0, film, |_, _| ());
    assert_eq!(run.events.iter().map(|event| event.cause).collect::<Vec<_>>(), [Some(Covered)]);
}

#[test]
fn a_cover_or_paint_over_two_fifths_of_the_view_is_told_from_a_shadow_there() {
    for colour in [[25, 128, 128], [200, 100, 150]] {
        assert_eq!(
            causes(|_, image| image.map(|x, _, pixel| if x < 64 { colour } else { pixel })),
            [Covered]
        );
        assert_eq!(
            causes(|_, image| image.map(|_, y, pixel| if y < 48 { colour } else { pixel })),
            [Covered]
        );
    }
    assert_eq!(causes(|_, image| image.relight(|x, _| if x < 64 { 0.5 } else { 1.0 })), []);
}
