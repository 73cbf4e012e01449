//! What `detect` and `demo` write, with no ffmpeg.

use crate::support::*;
use stillwatch::{PixelFormat, Range, Size};

#[test]
fn masks_are_the_librarys_in_a_file_a_folder_and_a_pipe() {
    let folder = Folder::with_clip(30);
    assert_has(&folder.run("detect in.y4m --masks m.y4m"), &["30 frames", "wrote m.y4m"]);
    let masks = folder.masks("m.y4m", SIZE);
    assert!(masks == library_masks(SIZE, 30));
    assert_finds_the_walker(&masks, SIZE);

    assert!(
        folder.command("detect in.y4m --masks -").output().unwrap().stdout == folder.read("m.y4m")
    );
    folder.run("detect in.y4m --masks new/frames");
    assert_eq!(folder.list("new/frames").len(), 30);
    assert!(image::open(folder.path("new/frames/bin000026.png")).unwrap().as_bytes() == masks[25]);
}

#[test]
fn a_folder_loses_an_earlier_runs_masks_and_nothing_else() {
    let folder = Folder::with_clip(2);
    folder.write("out/bin000009.png", "earlier");
    folder.write("out/notes.txt", "mine");
    folder.run("detect in.y4m --masks out");
    assert_eq!(folder.list("out"), ["bin000001.png", "bin000002.png", "notes.txt"]);
}

#[test]
fn a_bag_is_abandoned_then_cleared_in_its_zone_and_boxed_in_red() {
    let folder = Folder::with_clip(160);
    folder.write(
        "zones.toml",
        "[zone.'\"a\" door']\npolygon = [[50, 70], [120, 70], [120, 119], [50, 119]]",
    );
    folder.run("detect in.y4m --config zones.toml --alarm-after 5 --events e.jsonl --overlay o");
    let mut events = folder.events("e.jsonl");
    events.retain(|event| !event["event"].as_str().unwrap().starts_with("motion"));
    let [left, gone] = &events[..] else { panic!("{events:?}") };
    assert_eq!((&left["event"], &gone["event"]), (&"abandoned".into(), &"cleared".into()));
    assert_eq!((&left["id"], &left["zone"]), (&gone["id"], &"\"a\" door".into()));
    let number = |key: &str| left[key].as_f64().unwrap();
    assert_eq!(number("time"), number("frame") / 10.0);
    assert!(
        (2.9..4.0).contains(&number("since")) && (7.9..9.5).contains(&number("time")),
        "{left}"
    );

    let [x, y] = [0, 1].map(|at| left["box"][at].as_u64().unwrap() as u32);
    let overlay = image::open(folder.path("o/bin000110.png")).unwrap().into_rgb8();
    let [red, green, blue] = overlay[(x - 1, y + 8)].0;
    assert!(red > 180 && green < 70 && blue < 70, "{red} {green} {blue}");
}

#[test]
fn the_ignore_mask_hides_what_is_under_it() {
    let folder = Folder::with_clip(30);
    folder.write_image("left.png", SIZE, |x, _| if x < 100 { 255 } else { 0 });
    folder.run("detect in.y4m --ignore-mask left.png --masks m.y4m");
    let masks = folder.masks("m.y4m", SIZE);
    assert!(masks.concat().chunks(SIZE.width).all(|row| !row[..100].contains(&255)));
    assert!(masks[29].contains(&255));
}

#[test]
fn the_do_not_learn_mask_keeps_a_bag_in_the_foreground() {
    let folder = Folder::with_clip(110);
    folder.write_image("all.png", SIZE, |_, y| if y > 80 { 255 } else { 0 });
    let sees_bag = |flags| {
        folder.run(&format!(
            "detect in.y4m --preset sgmm --set learning_time=2 --masks m.y4m {flags}"
        ));
        folder.masks("m.y4m", SIZE)[109][100 * SIZE.width + 80] == 255
    };
    assert_eq!([sees_bag(""), sees_bag("--do-not-learn-mask all.png")], [false, true]);
}

#[test]
fn an_empty_scene_shows_what_is_there_from_the_start() {
    let (folder, scene) = (Folder::new(), scene(SIZE));
    let frame = |index| scene.render(5.0 + time_of(index)).i420().data().to_vec();
    folder.write("in.y4m", y4m("XCOLORRANGE=FULL", SIZE, (0..5).map(frame)));
    let empty = scene.render(0.0).encode(PixelFormat::Rgb, Range::Full);
    image::save_buffer(folder.path("empty.png"), empty.data(), 160, 120, image::ColorType::Rgb8)
        .unwrap();
    let foreground = |flags| {
        folder.run(&format!("detect in.y4m --masks m.y4m {flags}"));
        folder.masks("m.y4m", SIZE)[4].iter().filter(|&&value| value == 255).count()
    };
    assert_eq!(foreground(""), 0);
    assert!((250..450).contains(&foreground("--empty-scene empty.png")));
}

#[test]
fn a_picture_of_another_size_or_a_blank_mask_is_refused() {
    let folder = Folder::with_clip(1);
    folder.write_image("small.png", Size::new(8, 6), |_, _| 255);
    folder.write_image("blank.png", SIZE, |_, _| 1);
    folder.refuses("detect in.y4m --empty-scene small.png", &["small.png", "8×6", "160×120"]);
    folder.refuses("detect in.y4m --ignore-mask blank.png", &["blank.png", "no pixel"]);
}

#[test]
fn no_output_overwrites_an_input_or_another_output() {
    let folder = Folder::with_clip(2);
    let before = folder.read("in.y4m");
    std::fs::hard_link(folder.path("in.y4m"), folder.path("link.y4m")).unwrap();
    folder.write("c.toml", "");
    folder.write_image("frames/bin000001.png", SIZE, |_, _| 0);
    for words in [
        "in.y4m --masks ./in.y4m",
        "in.y4m --overlay link.y4m",
        "in.y4m --config c.toml --events c.toml",
        "frames --masks frames/",
        "frames --events frames/bin000001.png",
        "frames/bin000001.png --masks frames",
    ] {
        folder.refuses(&format!("detect {words}"), &["would overwrite the input"]);
    }
    let stdin = std::fs::File::open(folder.path("in.y4m")).unwrap();
    let output = folder.command("detect - --masks in.y4m").stdin(stdin).output().unwrap();
    assert_has(&printed(output, 1), &["would overwrite the input"]);
    folder.refuses("detect in.y4m --masks o.y4m --overlay ./o.y4m", &["o.y4m", "two outputs"]);
    assert!(folder.read("in.y4m") == before);
}

#[test]
fn a_bad_output_name_is_refused_and_leaves_nothing_behind() {
    let folder = Folder::with_clip(1);
    folder.refuses("detect in.y4m --masks m.mp4", &["m.mp4", ".y4m or .mkv"]);
    folder.refuses("detect in.y4m --masks m.y4m --events no/e.jsonl", &["no/e.jsonl"]);
    assert_eq!(folder.list(""), ["in.y4m"]);
}

#[test]
fn the_demo_finds_its_bag_with_no_other_program() {
    let folder = Folder::new();
    printed(folder.command("demo --out d").env("PATH", "").output().unwrap(), 0);
    let events = folder.events("d/events.jsonl");
    let kinds = events.iter().map(|event| event["event"].as_str().unwrap());
    assert_eq!(
        Vec::from_iter(kinds.filter(|it| !it.starts_with("motion"))),
        ["abandoned", "cleared"]
    );
    assert_has(
        &String::from_utf8(folder.read("d/report.html")).unwrap(),
        &["\"caption\":\"Picked up\""],
    );
    assert_eq!(image::image_dimensions(folder.path("d/demo.png")).unwrap(), (640, 360));
    let mut animation = gif::Decoder::new(std::io::Cursor::new(folder.read("d/demo.gif"))).unwrap();
    let delays = std::iter::from_fn(|| Some(animation.read_next_frame().unwrap()?.delay));
    assert_eq!(delays.sum::<u16>(), 2800);
}
