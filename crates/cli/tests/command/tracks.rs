//! Tracks and motion in the command's outputs.

use crate::support::*;

fn rows(folder: &Folder, name: &str) -> Vec<Vec<i64>> {
    let text = String::from_utf8(folder.read(name)).unwrap();
    text.lines().map(|line| line.split(',').map(|field| field.parse().unwrap()).collect()).collect()
}

#[test]
fn tracks_count_frames_from_one_and_are_drawn_in_the_overlay() {
    let folder = Folder::with_clip(30);
    folder.run("detect in.y4m --tracks t.txt --overlay o");
    let rows = rows(&folder, "t.txt");
    let [30, 1, x, y, width, height, 1, -1, -1, -1] = rows[rows.len() - 1][..] else {
        panic!("{rows:?}")
    };
    let (x, y) = (x - 1, y - 1);
    let bounds = stillwatch::Rect::new(x as usize, y as usize, width as usize, height as usize);

    assert!(scene(SIZE).bounds(1, time_of(29)).unwrap().iou(bounds) > 0.6, "{bounds:?}");

    let overlay = image::open(folder.path("o/bin000030.png")).unwrap().into_rgb8();
    let [red, green, blue] = overlay[(x as u32 - 1, (y + height / 2) as u32)].0;
    assert!(red < 110 && green > 170 && blue > 170, "{red} {green} {blue}");
}

#[test]
fn tracks_may_not_overwrite_the_input() {
    Folder::with_clip(2).refuses("detect in.y4m --tracks in.y4m", &["in.y4m"]);
}

#[test]
fn motion_is_among_the_events() {
    let folder = Folder::with_clip(100);
    folder.run("detect in.y4m --events e.jsonl");
    let events = folder.events("e.jsonl");
    let [start, end] = &events[..] else { panic!("{events:?}") };
    assert_eq!((&start["event"], &end["event"]), (&"motion_start".into(), &"motion_end".into()));
    assert_eq!(start["time"], end["since"]);
}

#[test]
fn both_formats_of_detections_have_the_same_effect() {
    let folder = Folder::with_clip(30);
    let stillwatch::Rect { x, y, width, height } = scene(SIZE).bounds(1, time_of(29)).unwrap();
    // The box is a little off, so that it moves the track.
    let x = x + 4;
    let (left, top) = (x + 1, y + 1);
    folder.write(
        "d.txt",
        format!("\u{feff}# frame,id\r\n30,-1,{left},{top},{width},{height},0.99,-1,-1,-1\r\n"),
    );
    let json = format!(
        r#"{{"frame":29.0,"box":[{x},{y},{width},{height}],"label":"person","score":0.99}}"#
    );
    folder.write("d.jsonl", json);
    folder.run("detect in.y4m --tracks none.txt");
    folder.run("detect in.y4m --tracks a.txt --detections d.txt");
    folder.run("detect in.y4m --tracks b.txt --detections d.jsonl");
    assert_eq!(rows(&folder, "a.txt"), rows(&folder, "b.txt"));
    assert_ne!(rows(&folder, "a.txt"), rows(&folder, "none.txt"));
}

#[test]
fn bad_detections_are_refused_with_their_line() {
    let folder = Folder::with_clip(2);
    for (line, words) in [
        ("0,-1,5,5,10,30", "from 1"),
        ("1,-1,5,5,-10,30", "above 0"),
        ("1,-1,5000,5,10,30", "outside the frame"),
        (r#"{"frame":0.5}"#, "whole numbers"),
        (r#"{"frame":0,"bbox":[5,5,10,30]}"#, "needs \"box\""),
        (r#"{"frame":0,"box":[5,5,10,30],"label":"cat","score":97}"#, "from 0 to 1"),
    ] {
        folder.write("d.txt", format!("\n{line}"));
        folder.refuses("detect in.y4m --detections d.txt", &["d.txt, line 2", words]);
    }
    folder.write("d.txt", "1,-1,5,5,10,30\n".repeat(5000));
    folder.refuses("detect in.y4m --detections d.txt", &["line 1025", "at most 1024"]);
    folder.refuses("detect in.y4m --detections d.txt --tracks d.txt", &["d.txt"]);
    folder.write("d.txt", "");
    assert_has(&folder.run("detect in.y4m --detections d.txt"), &["d.txt holds no detections"]);
}
