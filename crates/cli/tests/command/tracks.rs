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
