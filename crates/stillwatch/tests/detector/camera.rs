//! What light, weather and the camera itself do to the picture.

use crate::harness::*;
use stillwatch::EventKind::{Abandoned, Cleared, SceneChange};
use stillwatch::{Bitmap, Class, Rect};
use stillwatch_scene::{Actor, Image, Scene, hash};

fn frame_number(time: f64) -> u64 {
    (time * 25.0).round() as u64
}

/// A number from `-reach` to `reach` that is new for each frame.
fn jitter(time: f64, key: u64, reach: isize) -> isize {
    (hash([frame_number(time), key]) % (2 * reach as u64 + 1)) as isize - reach
}

#[test]
fn lights_that_dim_and_come_back_are_one_scene_change_each() {
    let scene = square().with(walker(5.0..10.0)).with(walker(13.0..18.0));
    for dim_at_first in [false, true] {
        let film = |time| {
            let dimmed = progress(time, 6.0..6.12) - progress(time, 14.0..14.12);
            scene.add_noise(
                scene
                    .render_clean(time)
                    .gain(1.0 - 0.6 * if dim_at_first { 1.0 - dimmed } else { dimmed }),
            )
        };
        let mut run = Run::new("default");
        for switch in [6.0, 14.0] {
            run.watch(switch + 1.0, film, |_, _| ());
            run.score(switch + 6.0, &scene, film).assert_found_and_clean();
        }
        assert_eq!(run.kinds(), [SceneChange; 2]);
        assert!(
            (6.0..6.5).contains(&seconds(&run.events[0]))
                && (14.0..14.5).contains(&seconds(&run.events[1]))
        );
    }
}

#[test]
fn uneven_lights_are_one_scene_change_too() {
    let scene = square().with(walker(7.0..12.0));
    let lamp = |x: usize, y: usize| 0.15 + 0.75 * (x + y) as f32 / 280.0;
    let film = |time| {
        if time < 6.0 {
            scene.render(time)
        } else {
            scene.add_noise(scene.render_clean(time).relight(lamp))
        }
    };
    let mut run = Run::new("default");
    run.watch(7.0, film, |_, _| ());
    run.score(20.0, &scene, film).assert_clean();
    assert_eq!(run.kinds(), [SceneChange]);
}

/// Under infrared, surfaces have no colour and another brightness.
fn infrared(image: Image) -> Image {
    image.map(|_, _, [luma, cb, cr]| {
        [
            (0.8 * f32::from(luma) + 150.0 - 0.6 * f32::from(cb) - 0.5 * f32::from(cr)) as u8,
            128,
            128,
        ]
    })
}

#[test]
fn a_switch_to_infrared_and_back_keeps_the_abandoned_object() {
    let scene = square()
        .with(bag(3.0..40.0).colour([90, 10, 10]))
        .with(walker(10.0..16.0).colour([20, 20, 60]));
    let film = |time| {
        if (11.0..25.0).contains(&time) { infrared(scene.render(time)) } else { scene.render(time) }
    };
    let mut run = Run::new("default");
    run.watch(12.0, film, |_, _| ());
    let night = run.score(25.0, &scene, film);
    assert!(night.recall() > 0.75 && night.most_strays < 400, "{night:?}");
    run.watch(26.0, film, |_, _| ());
    run.score(39.0, &scene, film).assert_found_and_clean();
    run.watch(50.0, film, |_, _| ());
    assert_eq!(run.kinds(), [Abandoned, SceneChange, SceneChange, Cleared]);
    assert!(
        run.events[0].id == run.events[3].id && (40.0..43.0).contains(&seconds(&run.events[3]))
    );
}

#[test]
fn a_switch_to_infrared_keeps_what_stands_large_in_the_view() {
    let van = Actor::block(70, 50).colour([120, 10, 10]).at(40, 50).during(4.0..99.0);
    for scene in [square(), Scene::plain(SIZE, 1, [220, 170, 60])]
        .map(|scene| scene.with(van.clone()).with(walker(16.0..20.0).colour([10; 3])))
    {
        for switch in [5.0, 12.0] {
            let film = |time| {
                if time >= switch { infrared(scene.render(time)) } else { scene.render(time) }
            };
            let mut run = Run::new("default");
            run.watch(switch + 1.0, film, |_, _| ());
            let night = run.score(22.0, &scene, film);
            assert!(night.recall() > 0.9 && night.most_strays < 400, "{switch}: {night:?}");
            assert_eq!(
                run.kinds().iter().filter(|&&kind| kind == SceneChange).count(),
                1,
                "{switch}"
            );
        }
    }
}

#[test]
fn a_cloud_over_half_of_the_view_is_nothing() {
    let scene = square();
    for stays in [5.0, 90.0] {
        let film = |time| {
            let cover = progress(time, 5.0..8.0) - progress(time, 8.0 + stays..11.0 + stays);
            let dimmed = scene
                .render_clean(time)
                .relight(|x, _| 1.0 - 0.3 * cover * ((x as f32 - 72.0) / 16.0).clamp(0.0, 1.0));
            scene.add_noise(dimmed)
        };
        let mut run = Run::new("default").at_rate(12.0);
        run.score(25.0 + stays, &scene, film).assert_clean();
        assert_eq!(run.kinds(), []);
    }
}

#[test]
fn a_visitor_who_fills_the_view_is_foreground() {
    for (colour, texture) in [([60, 50, 45], 0.15), ([150, 60, 60], 0.0), ([40, 60, 120], 0.3)] {
        let path = [(4.0, -136, 0), (5.0, 0, 0), (11.0, 0, 0), (12.0, -136, 0)];
        let scene =
            square().with(Actor::block(136, 120).colour(colour).texture(texture).path(path));
        let mut run = Run::new("default");
        run.score(20.0, &scene, |time| scene.render(time)).assert_found_and_clean();
        assert_eq!(run.kinds(), []);
    }
}

#[test]
fn rain_and_an_insect_raise_no_event() {
    let scene = square();
    let film = |time: f64| {
        let insect = (10.0..10.3).contains(&time).then_some((40.0 + 200.0 * (time - 10.0), 60.0));
        scene.render(time).map(|x, y, [luma, cb, cr]| {
            let streak =
                hash([frame_number(time), (x + y / 4) as u64, y as u64 / 24]).is_multiple_of(60);
            let blur = insect.map_or(0.0, |(ix, iy)| {
                (1.0 - (x as f64 - ix).hypot(y as f64 - iy) / 25.0).max(0.0)
            });
            [
                luma.saturating_add(70 * u8::from(streak)).saturating_add((150.0 * blur) as u8),
                cb,
                cr,
            ]
        })
    };
    let mut run = Run::new("default");
    run.watch(11.0, film, |_, _| ());
    run.score(20.0, &scene, film).assert_clean();
    assert_eq!(run.kinds(), []);
}

#[test]
fn key_frame_pulses_and_corrupt_blocks_raise_no_event() {
    let scene = square();
    let film = |time: f64| {
        let frame = frame_number(time);
        let pulse = 1.0 + 0.08 / (1 + frame % 25) as f32;
        scene.render(time).gain(pulse).map(|x, y, pixel| {
            let corrupt =
                frame % 70 == 69 && hash([frame, x as u64 / 16, y as u64 / 16]).is_multiple_of(12);
            if corrupt { [150, 40, 30] } else { pixel }
        })
    };
    let mut run = Run::new("default");
    run.watch(20.0, film, |time, mask| {
        assert!(frame_number(time) % 70 == 69 || mask.count() == 0, "{time}")
    });
    assert_eq!(run.kinds(), []);
}

#[test]
fn a_clock_inside_the_ignore_mask_leaves_no_trace() {
    let (scene, clock) = (square(), Rect::new(100, 8, 50, 12));
    for (preset, shake) in [("default", 0), ("default", 2), ("sgmm-sod", 0), ("embedded", 0)] {
        let film = |time: f64| {
            scene.render(time).shift(jitter(time, 0, shake), jitter(time, 1, shake)).map(
                |x, y, pixel| {
                    let digits = hash([time as u64, x as u64 / 4, y as u64 / 6]) % 2;
                    if clock.contains(x, y) { [255 * digits as u8, 128, 128] } else { pixel }
                },
            )
        };
        let mut run = Run::new(preset);
        run.detector
            .set_ignore_mask(Some(&Bitmap::from_fn(SIZE, |x, y| clock.contains(x, y)).unwrap()))
            .unwrap();
        let allowed = if shake == 0 { 0.0 } else { 0.02 };
        run.watch(2.0, film, |_, _| ());
        run.watch(15.0, film, |time, mask| {
            assert!(share(mask, clock.grown(8, SIZE)) <= allowed, "{preset} {shake} at {time}")
        });
        assert_eq!(run.kinds(), []);
    }
}

#[test]
fn shake_raises_no_event_and_the_mask_follows_the_frame() {
    let scene =
        square().with(walker(4.0..9.0)).with(Actor::block(20, 20).at(100, 20).during(12.0..15.0));
    let offset = |time| if time == 0.0 { (0, 0) } else { (jitter(time, 0, 4), jitter(time, 1, 4)) };
    let film = |time| scene.render(time).shift(offset(time).0, offset(time).1);
    let mut run = Run::new("default");
    run.watch(2.0, film, |_, _| ());
    run.score(12.0, &scene, film).assert_clean();
    run.watch(15.0, film, |time, mask| {
        let moved =
            Rect::new((100 + offset(time).0) as usize, (20 + offset(time).1) as usize, 20, 20);
        assert!(time < 12.1 || share(mask, moved) > 0.9, "{time}");
    });
    run.score(25.0, &scene, film).assert_clean();
    assert_eq!(run.kinds(), []);
}

#[test]
fn a_knocked_camera_is_one_scene_change_and_is_learnt_again() {
    let wide = Scene::new(stillwatch::Size::new(260, 200), 3);
    let nobody = square();
    for (right, down) in [(60, 45), (45, 0), (0, 30), (5, 3)] {
        let film = |time: f64| {
            let (image, knocked) = (wide.render(time), usize::from(time >= 6.0));
            Image::from_fn(SIZE, |x, y| {
                image.pixel(x + 20 + knocked * right, y + 20 + knocked * down)
            })
            .stamped(std::time::Duration::from_secs_f64(time))
        };
        let mut run = Run::new("default");
        run.watch(9.0, film, |_, _| ());
        assert_eq!(run.kinds(), [SceneChange], "{right} {down}");
        run.score(20.0, &nobody, film).assert_clean();
        assert_eq!(run.kinds(), [SceneChange], "{right} {down}");
    }
}

#[test]
fn a_dark_coat_in_grey_video_is_foreground() {
    for coat in [85, 115, 130] {
        let figure = Actor::block(20, 50)
            .colour([coat; 3])
            .texture(0.0)
            .path([(3.0, -20, 50), (7.0, 160, 50)]);
        let scene = Scene::plain(SIZE, 2, [160; 3]).with(figure);
        for preset in ["default", "sgmm", "sgmm-sod"] {
            let mut run = Run::new(preset);
            run.score(7.0, &scene, |time| scene.render(time).grey()).assert_found_and_clean();
        }
    }
}

#[test]
fn a_shadow_is_classed_as_one_and_left_out_of_the_mask() {
    let (scene, patch) = (square(), Rect::new(40, 60, 70, 40));
    let mut run = Run::new("default");
    run.play(4.0, &scene);
    let inside =
        |x: usize, y: usize| ((x as f32 - 75.0).abs() / 45.0).max((y as f32 - 80.0).abs() / 28.0);
    run.show(
        &scene.render(4.0).relight(|x, y| 0.6 + 0.4 * ((inside(x, y) - 0.8) * 5.0).clamp(0.0, 1.0)),
    );
    let mut classes = vec![0; SIZE.area()];
    run.detector.write_classes(&mut classes, SIZE.width).unwrap();
    let shadow = classes.iter().filter(|&&class| class == Class::Shadow as u8).count();
    assert!(
        shadow > patch.area() * 3 / 4 && run.detector.mask().count() < patch.area() / 20,
        "{shadow}"
    );
}

#[test]
fn leaves_calm_down_while_the_rest_of_the_view_stays_sensitive() {
    let faint =
        Actor::block(14, 30).colour([95, 120, 150]).path([(20.0, -14, 80), (25.0, 160, 80)]);
    let scene = square().with(faint);
    let film = |time: f64| {
        scene.render(time).map(|x, y, pixel| {
            let sway = 6.0 * (time * 3.0 + y as f64 / 9.0).sin()
                + 3.0 * (time * 7.3 + x as f64 / 13.0).sin();
            let leaf = hash([(x as f64 + 20.0 + sway) as u64 / 5, y as u64 / 4]).is_multiple_of(2);
            if y >= 44 {
                pixel
            } else if leaf {
                [50, 110, 120]
            } else {
                [215, 135, 122]
            }
        })
    };
    let mut run = Run::new("default");
    run.watch(20.0, film, |_, _| ());
    run.score(25.0, &scene, film).assert_found_and_clean();
    assert_eq!(run.kinds(), []);
}
