//! `--save` and `--resume`.

use crate::support::{Folder, SIZE, assert_has, clip, printed, scene, time_of, y4m};
use std::ops::Range;
use stillwatch::{Detector, PixelFormat, Size};

/// Frames of the scene, put off so that the bag arrives at frame 480 and goes at 570.
fn late_clip(frames: Range<usize>) -> Vec<u8> {
    let scene = scene(SIZE);
    let frame = |index: usize| {
        let light = scene.render_clean(time_of(index.saturating_sub(450)));
        let picture = scene.add_noise(light.stamped(std::time::Duration::from_secs(index as u64)));
        picture.i420().data().to_vec()
    };
    y4m("C420jpeg", SIZE, frames.map(frame))
}

fn saved(folder: &Folder, name: &str) -> Detector {
    Detector::restore(&folder.read(name)).unwrap()
}

#[test]
fn case_23_a_resumed_run_gives_the_masks_and_events_of_an_unbroken_one() {
    let folder = Folder::new();
    for (name, frames) in [("all.y4m", 0..610), ("first.y4m", 0..500), ("rest.y4m", 500..610)] {
        folder.write(name, late_clip(frames));
    }
    folder.run("detect all.y4m --alarm-after 5 --masks all-masks.y4m --events all.jsonl");
    folder.run("detect first.y4m --alarm-after 5 --save state --events first.jsonl");
    folder.run("detect rest.y4m --resume state --threads 2 --masks masks.y4m --events rest.jsonl");

    assert!(folder.masks("masks.y4m", SIZE) == folder.masks("all-masks.y4m", SIZE)[500..]);
    let later = folder.events("rest.jsonl");
    assert!(later.iter().any(|event| event["event"] == "abandoned"), "{later:?}");
    assert_eq!([folder.events("first.jsonl"), later].concat(), folder.events("all.jsonl"));
}

#[test]
fn a_small_snapshot_carries_an_alarm_over_to_its_clearance() {
    let folder = Folder::new();
    folder.write("first.y4m", late_clip(450..550));
    folder.write("rest.y4m", late_clip(550..610));
    folder.run("detect first.y4m --alarm-after 5 --save state --save-small");
    assert!(folder.read("state").len() < 4 * SIZE.area());
    folder.run("detect rest.y4m --resume state --events rest.jsonl");
    let events = folder.events("rest.jsonl");
    assert!(matches!(&events[..], [it] if it["event"] == "cleared" && it["id"] == 1), "{events:?}");
}

#[test]
fn case_18_resuming_at_another_size_goes_on_with_a_scene_change() {
    let folder = Folder::with_clip(30);
    folder.write("small.y4m", clip(Size::new(96, 64), 5));
    folder.run("detect in.y4m --save state");
    let text = folder.run("detect small.y4m --resume state --save state --events out.jsonl");
    assert_has(&text, &["from 160×120 I420 to 96×64 I420"]);
    let first = &folder.events("out.jsonl")[0];
    assert!(first["event"] == "scene_change" && first["frame"] == 30, "{first}");
    assert_eq!(
        saved(&folder, "state").layout(),
        stillwatch::Layout::new(PixelFormat::I420, 96, 64)
    );
}

#[test]
fn one_command_line_serves_the_first_start_and_every_later_one() {
    let folder = Folder::with_clip(10);
    folder.write_image("empty.png", SIZE, |_, _| 100);
    for frames in [10, 20] {
        folder
            .run("detect in.y4m --preset sgmm --empty-scene empty.png --resume state --save state");
        assert_eq!(saved(&folder, "state").frames(), frames);
    }
    assert_eq!(folder.list(""), ["empty.png", "in.y4m", "state"]);
}

#[test]
fn saved_settings_and_masks_hold_unless_others_are_given() {
    let folder = Folder::with_clip(30);
    folder.write_image("all.png", SIZE, |_, _| 255);
    folder.run("detect in.y4m --preset sgmm --alarm-after 7 --ignore-mask all.png --save state");
    folder.run("detect in.y4m --resume state --set sensitivity=0.9 --save next --masks out.y4m");
    let config = saved(&folder, "next").config().clone();
    assert_eq!((config.modes, config.alarm_after, config.sensitivity), (5, 7.0, 0.9));
    assert!(!folder.masks("out.y4m", SIZE).concat().contains(&255));
    folder.refuses(
        "detect in.y4m --resume state --set modes=2",
        &["cannot resume", "`modes` cannot change"],
    );
}

#[test]
fn an_unusable_snapshot_is_refused_and_left_as_it_is() {
    let folder = Folder::with_clip(3);
    folder.run("detect in.y4m --save state");
    let cut = folder.read("state")[..999].to_vec();
    folder.write("cut", &cut);
    folder.refuses("detect in.y4m --resume cut --save cut", &["cut", "truncated"]);
    assert_eq!(folder.read("cut"), cut);
    folder.refuses("detect in.y4m --resume missing", &["cannot resume from missing"]);
    folder.refuses("detect in.y4m --resume in.y4m", &["not a Stillwatch snapshot"]);
    folder.refuses("detect in.y4m --save in.y4m", &["would overwrite"]);
    folder.refuses("detect in.y4m --resume state --events state", &["would overwrite"]);
    folder.refuses("detect in.y4m --save nowhere/state", &["folder does not exist"]);
}

#[test]
#[cfg(unix)]
fn a_kill_or_a_full_disk_during_a_save_damages_nothing() {
    let folder = Folder::with_clip(3);
    folder.run("detect in.y4m --save state");
    let before = folder.read("state");
    // The system kills a program that writes past this limit, or else fails the write.
    let limited = |prelude: &str| {
        let words = "detect in.y4m --resume state --save state --save-every 0";
        let script = format!("{prelude} ulimit -c 0; ulimit -f 16; exec \"$0\" {words}");
        let mut shell = folder.program("sh", "-c");
        shell.args([&script, env!("CARGO_BIN_EXE_stillwatch")]).output().unwrap()
    };
    assert_eq!(limited("").status.code(), None);
    assert!(folder.read("state") == before);
    let text = printed(limited("trap '' XFSZ;"), 1);
    assert_has(&text, &["warning: cannot write state", "3 frames", "error: cannot write state"]);
    assert!(folder.read("state") == before);
}

#[test]
fn resuming_at_another_size_stretches_saved_zones_but_not_those_just_given() {
    let folder = Folder::with_clip(3);
    folder.write("small.y4m", clip(Size::new(80, 60), 3));
    let polygon = "polygon=0,0,40,0,40,40";
    folder.run(&format!("detect in.y4m --set zone.old.{polygon} --set min_area=400 --save state"));
    folder.run(&format!("detect small.y4m --set zone.new.{polygon} --resume state --save state"));
    let config = saved(&folder, "state").config().clone();
    let values =
        ["zone.old.polygon", "zone.new.polygon", "min_area"].map(|key| config.get(key).unwrap());
    assert_eq!(values, ["0,0 20,0 20,20", "0,0 40,0 40,40", "100"]);
}
