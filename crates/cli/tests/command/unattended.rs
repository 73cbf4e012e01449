//! Restarts, rival runs and parts of a video.

use crate::support::*;
use std::io::{Read, Write};
use std::process::Stdio;

#[test]
fn a_resumed_run_adds_to_its_logs_even_after_a_torn_line() {
    let folder = Folder::with_clip(100);
    let words = "detect in.y4m --alarm-after 3 --events e --tracks t --resume s --save s";
    folder.run(words);
    let [events, tracks] = ["e", "t"].map(|name| folder.read(name));
    let torn = [&events[..], b"{\"event\":\"aban"].concat();
    folder.write("e", &torn);
    folder.run(words);

    assert!(folder.read("t").starts_with(&tracks) && folder.read("t").len() > tracks.len());
    let log = folder.read("e");
    folder.write("later", log.strip_prefix(&[&torn[..], b"\n"].concat()[..]).unwrap());
    let later = folder.events("later");
    assert!(!later.is_empty() && later.iter().all(|it| it["frame"].as_u64().unwrap() >= 100));
}

#[test]
fn an_output_that_another_run_is_writing_is_refused_until_that_run_dies() {
    let folder = Folder::with_clip(30);
    let outputs = ["--events e", "--save s", "--overlay frames", "--tracks t --resume n --save n"];
    let mut first = folder.command("detect in.y4m --masks - --events e --save s --overlay frames");
    let mut first = first.args(["--tracks", "t"]).stdout(Stdio::piped()).spawn().unwrap();
    // It stops at the full pipe, with all of its outputs open.
    first.stdout.as_mut().unwrap().read_exact(&mut vec![0; 2 * SIZE.area()]).unwrap();
    std::fs::File::options().append(true).open(folder.path("e")).unwrap().write_all(b"x").unwrap();
    for output in outputs {
        folder.refuses(&format!("detect in.y4m {output}"), &["cannot write", "another run"]);
    }
    assert!(folder.read("e").contains(&b'x'));
    folder.run("detect in.y4m --events other");

    first.kill().unwrap();
    first.wait().unwrap();
    for output in outputs {
        folder.run(&format!("detect in.y4m {output}"));
    }
    assert!(folder.list("").iter().all(|name| !name.ends_with(".lock")));
}

#[test]
fn a_part_of_a_video_keeps_the_times_and_frame_numbers_of_the_whole() {
    let folder = Folder::with_clip(150);
    folder.run("detect in.y4m --alarm-after 4 --events all");
    folder.run("detect in.y4m --alarm-after 4 --events part --masks m.y4m --from 0.5 --to 0:11");
    assert_eq!(folder.masks("m.y4m", SIZE).len(), 105);
    let find = |log, kind| folder.events(log).into_iter().find(|it| it["event"] == kind);
    let [whole, part] = ["all", "part"].map(|log| find(log, "abandoned").unwrap());
    let number = |event: &serde_json::Value, key| event[key].as_f64().unwrap();
    assert!((number(&whole, "time") - number(&part, "time")).abs() < 0.35, "{whole} {part}");
    assert_eq!(number(&part, "frame"), (number(&part, "time") * RATE as f64).round());
    assert!(find("all", "cleared").is_some() && find("part", "cleared").is_none());

    folder.refuses("detect in.y4m --from 1m", &["no frame between"]);
    folder.refuses("detect in.y4m --from 5 --to 5", &["--to must be later"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn each_alarm_names_its_camera_and_a_folder_of_pictures_and_a_clip() {
    let folder = Folder::with_clip(150);
    folder.run("detect in.y4m --alarm-after 6 --events e --evidence proof --camera gate");
    let events = folder.events("e");
    assert!(events.iter().all(|it| it["camera"] == "gate" && it.get("utc").is_none()));
    let alarms: Vec<_> = events.iter().filter(|it| it.get("evidence").is_some()).collect();
    assert_eq!(Vec::from_iter(alarms.iter().map(|it| &it["event"])), ["abandoned", "cleared"]);
    assert_eq!(folder.list("proof").len(), 2);

    // The bag is in the pictures at its own time, and at no other.
    for alarm in alarms {
        let place = alarm["evidence"].as_str().unwrap();
        let files = ["alarm.jpg", "before.jpg", "clip.mp4", "event.json", "person.jpg"];
        assert_eq!(folder.list(place), files);
        let record: serde_json::Value =
            serde_json::from_slice(&folder.read(&format!("{place}/event.json"))).unwrap();
        assert_eq!(record["id"], alarm["id"]);
        let [before, after] = ["before.jpg", "alarm.jpg"].map(|name| {
            let picture = image::open(folder.path(place).join(name)).unwrap().into_luma8();
            let [x, y] =
                [0, 1].map(|at| record["pictures"][name]["box"][at].as_u64().unwrap() as u32);
            picture[(80 - x, 100 - y)].0[0]
        });
        assert!(before.abs_diff(after) > 30, "{before} {after}");
        assert_eq!(before > after, alarm["event"] == "abandoned");
        let length: f64 =
            folder.probe(&format!("{place}/clip.mp4"), "format=duration")[0].parse().unwrap();
        assert!((length - 8.0).abs() < 1.5, "{length}");
    }
}

#[test]
fn the_overlay_shows_lines_and_ignored_areas() {
    let folder = Folder::with_clip(1);
    let shapes = "[line.a]\npoints = '100,20 100,110'\n[zone.b]\nignore = true\npolygon = '0,40 60,40 60,120 0,120'";
    folder.write("c.toml", shapes);
    folder.run("detect in.y4m --overlay plain");
    folder.run("detect in.y4m --overlay drawn --config c.toml");
    let [plain, drawn] = ["plain", "drawn"]
        .map(|name| image::open(folder.path(name).join("bin000001.png")).unwrap().into_rgb8());
    let [red, green, blue] = drawn[(100, 80)].0;
    assert!(red.min(blue) > green.saturating_add(80), "{red} {green} {blue}");
    let darkened = |columns: std::ops::Range<u32>| {
        columns.filter(|&x| drawn[(x, 90)].0[1] < plain[(x, 90)].0[1] / 3 * 2).count()
    };
    assert_eq!((darkened(8..56), darkened(64..96)), (24, 0));
}
