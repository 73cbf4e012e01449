//! Every preset works, and gives the same bits however it is run.

use crate::harness::*;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;
use stillwatch::{Config, Detector, Size};
use stillwatch_compute::Level;
use stillwatch_scene::{Actor, Scene};

#[test]
fn every_preset_finds_a_walker() {
    let scene = square().with(Actor::walker(30, 70).path([(5.0, -30, 40), (15.0, 160, 40)]));
    for preset in presets_with_a_background() {
        let score = Run::new(preset).score(15.0, &scene, |time| scene.render(time));
        assert!(score.recall() > 0.8 && score.most_strays < 200, "{preset}: {score:?}");
    }
}

/// A hash of all masks, events and final states, over a scene that exercises every stage.
fn fingerprint(threads: u32) -> u64 {
    let scene = Scene::new(Size::new(150, 270), 3).with(bag(2.5..5.0)).with(walker(0.0..4.0));
    let mut hasher = DefaultHasher::new();
    for preset in Config::PRESETS {
        let mut config = config(preset);
        (config.threads, config.alarm_after) = (threads, 1.0);
        let mut detector = Detector::new(scene.render(0.0).i420().layout(), config).unwrap();
        for frame in 0..70 {
            let image = scene
                .render(f64::from(frame) / 10.0)
                .gain(1.0 - 0.004 * frame as f32)
                .shift(isize::from(frame % 9 == 8), 0);
            detector.apply(&image.i420().frame()).unwrap().to_array().hash(&mut hasher);
            format!("{:?}", detector.events()).hash(&mut hasher);
        }
    }
    hasher.finish()
}

#[cfg(feature = "threads")]
#[test]
fn threads_change_no_result() {
    assert_eq!([2, 5].map(fingerprint), [fingerprint(1); 2]);
}

/// The level is chosen once for each process, so the test below runs this for each.
#[test]
#[ignore = "a part of `vector_levels_change_no_result`"]
fn print_fingerprint() {
    println!("fingerprint {} at {}", fingerprint(1), Level::best().name());
}

#[cfg(target_arch = "x86_64")]
#[test]
fn vector_levels_change_no_result() {
    let expected = fingerprint(1);
    for level in Level::available().map(Level::name).filter(|&name| name != Level::best().name()) {
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["print_fingerprint", "--ignored", "--nocapture"])
            .env("STILLWATCH_LEVEL", level)
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(printed.contains(&format!("fingerprint {expected} at {level}")), "{output:?}");
    }
}
