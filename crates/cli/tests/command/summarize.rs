//! Indexes, summaries and reports. A browser's view of the report is tested in `tests/report`.

use crate::support::*;
use serde_json::Value;
use stillwatch::summarize::Index;
use stillwatch::{PixelFormat, Range, Size};

/// The summary's rate for clips of [`RATE`].
const SUMMARY_RATE: usize = 30;
/// In the scene, the bag comes to rest in frame 30, is reported in about 80 and goes in 120.
const FRAMES: usize = 160;

/// The frames of [`clip`], each with its number written in the lowest pixels of its right edge.
fn numbered_frames() -> Vec<Vec<u8>> {
    let scene = scene(SIZE);
    let frame = |number| {
        let encoded = scene.render(time_of(number)).encode(PixelFormat::I420, Range::Limited);
        let mut data = encoded.data().to_vec();
        data[STAMP] = 16 + number as u8;
        data
    };
    (0..FRAMES).map(frame).collect()
}

/// A pixel that nothing is drawn over.
const STAMP: usize = SIZE.width * (SIZE.height - 5) - 1;

fn indexed_folder() -> Folder {
    let folder = Folder::new();
    folder.write("in.y4m", y4m("C420jpeg", SIZE, numbered_frames()));
    folder.run("detect in.y4m --alarm-after 5 --index in.swi --events e.jsonl");
    folder
}

/// The pictures of a Y4M summary.
fn pictures(folder: &Folder, name: &str) -> Vec<Vec<u8>> {
    let bytes = folder.read(name);
    let body = &bytes[bytes.iter().position(|&byte| byte == b'\n').unwrap() + 1..];
    body.chunks(SIZE.area() * 3 / 2 + 6).map(|it| it[6..].to_vec()).collect()
}

/// The number in the source of each of a summary's frames.
fn sources(folder: &Folder, name: &str) -> Vec<usize> {
    pictures(folder, name).iter().map(|picture| usize::from(picture[STAMP] - 16)).collect()
}

fn plays_in_real_time(shown: &[usize], frame: usize) -> bool {
    shown.iter().filter(|&&it| it == frame).count() == SUMMARY_RATE / RATE
}

fn index(folder: &Folder, name: &str) -> Index {
    Index::parse(&folder.read(name)).unwrap()
}

fn report_data(folder: &Folder, name: &str) -> Value {
    let page = String::from_utf8(folder.read(name)).unwrap();
    let data = page.split_once("id=\"data\">").unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str(data).unwrap()
}

#[test]
fn the_index_holds_each_frame_and_the_events_of_the_log() {
    let folder = indexed_folder();
    let index = index(&folder, "in.swi");
    assert!(index.is_complete() && index.frames() == FRAMES as u64);
    assert!(index.foreground()[5] == 0.0 && (0.015..0.025).contains(&index.foreground()[70]));
    let logged = folder.events("e.jsonl");
    assert!(logged.iter().any(|event| event["event"] == "abandoned"));
    assert_eq!(
        Vec::from_iter(index.events().iter().map(|it| (it.kind.as_str().into(), it.frame.into()))),
        Vec::from_iter(logged.iter().map(|it| (it["event"].clone(), it["frame"].clone())))
    );
}

#[test]
fn a_bag_is_left_reported_and_taken_in_real_time_and_the_rest_is_fast() {
    let folder = indexed_folder();
    let said = folder.run("summarize in.y4m --alarm-after 5 --out s.y4m");
    let shown = sources(&folder, "s.y4m");
    let events = folder.events("e.jsonl");
    let alarm = events.iter().find(|it| it["event"] == "abandoned").unwrap()["frame"].as_u64();
    let alarm = alarm.unwrap() as usize;
    assert!(shown.is_sorted());
    assert!([30, alarm, 120].iter().all(|&frame| plays_in_real_time(&shown, frame)), "{shown:?}");
    assert!(shown.iter().filter(|frame| (55..70).contains(*frame)).count() < 4, "{shown:?}");
    assert_has(&said, &[&format!("({} frames)", shown.len()), "wrote s.y4m"]);

    // Red has a Cr of 214, which the scene does not.
    let pictures = pictures(&folder, "s.y4m");
    let has_red = |picture: &Vec<u8>| picture[SIZE.area() * 5 / 4..].contains(&214);
    let first_red = shown[pictures.iter().position(has_red).unwrap()];
    assert!(first_red == alarm && !has_red(&pictures[pictures.len() - 1]));
}

#[test]
fn no_label_covers_the_place_above_an_object_where_its_bearer_stands() {
    let folder = indexed_folder();
    folder.run("summarize in.y4m --index in.swi --out s.y4m");
    let (frames, shown) = (numbered_frames(), sources(&folder, "s.y4m"));
    let above = 20 * SIZE.width..84 * SIZE.width;
    let pictures = pictures(&folder, "s.y4m");
    assert!(
        pictures
            .iter()
            .zip(shown)
            .all(|(it, frame)| it[above.clone()] == frames[frame][above.clone()])
    );
}

#[test]
fn an_index_gives_the_same_summary_with_no_analysis_under_any_name() {
    let folder = indexed_folder();
    folder.run("summarize in.y4m --alarm-after 5 --out direct.y4m --index own.swi");
    assert_eq!(index(&folder, "own.swi"), index(&folder, "in.swi"));
    folder.write("copy.y4m", folder.read("in.y4m"));
    let said = folder.run("summarize copy.y4m --index in.swi --threads 2 --out again.y4m");
    assert!(!said.contains("indexed"), "{said}");
    assert!(folder.read("again.y4m") == folder.read("direct.y4m"));
}

#[test]
fn an_index_of_another_video_or_other_settings_is_refused_and_kept() {
    let folder = indexed_folder();
    let (mut other, saved) = (folder.read("in.y4m"), folder.read("in.swi"));
    other[2_000_000] ^= 1;
    folder.write("other.y4m", other);
    for (words, cause) in [
        ("other.y4m --index in.swi", "another video"),
        ("in.y4m --index in.swi --alarm-after 30", "alarm_after = 5, not 30"),
        ("in.y4m --index in.swi --alarm-after 5 --frame-rate 5", "--frame-rate = none, not 5"),
        ("in.y4m --index other.y4m", "not a Stillwatch index"),
        ("in.y4m --index in.y4m", "would overwrite"),
    ] {
        folder.refuses(&format!("summarize {words} --out s.y4m"), &[cause]);
    }
    assert_eq!(folder.list(""), ["e.jsonl", "in.swi", "in.y4m", "other.y4m"]);
    assert!(folder.read("in.swi") == saved);
}

#[test]
fn an_index_that_a_crash_cut_short_is_finished() {
    let folder = indexed_folder();
    let whole = folder.read("in.swi");
    folder.write("cut.swi", &whole[..whole.len() - 150]);
    let said = folder.run("summarize in.y4m --index cut.swi --out s.y4m --report r.html");
    assert_has(&said, &["the index is unfinished; going on from 00:0"]);
    assert!(plays_in_real_time(&sources(&folder, "s.y4m"), 120));
    let [finished, whole] = ["cut.swi", "in.swi"].map(|name| index(&folder, name));
    assert!(finished.is_complete());
    assert_eq!((finished.events(), finished.foreground()), (whole.events(), whole.foreground()));
}

#[test]
fn a_duration_is_met_and_a_dry_run_tells_it_and_writes_nothing() {
    let folder = indexed_folder();
    for seconds in [1, 4, 12] {
        let words = format!("summarize in.y4m --index in.swi --duration {seconds} --out s.y4m");
        let foretold = folder.run(&format!("{words} --report r.html --dry-run"));
        assert_eq!(folder.list(""), ["e.jsonl", "in.swi", "in.y4m"]);
        folder.run(&words);
        let frames = sources(&folder, "s.y4m").len();
        assert!(frames.abs_diff(seconds * SUMMARY_RATE) * 20 <= seconds * SUMMARY_RATE, "{frames}");
        assert_has(&foretold, &[&format!("({frames} frames)")]);
        std::fs::remove_file(folder.path("s.y4m")).unwrap();
    }
    let said = folder.run("summarize in.y4m --index in.swi --duration 1:00 --dry-run");
    assert_has(&said, &["warning: 15.93 s is the nearest"]);
}

#[test]
fn events_are_filtered_by_kind_and_time() {
    let folder = indexed_folder();
    let slow = |flags: &str| {
        folder.run(&format!("summarize in.y4m --index in.swi --out s.y4m {flags}"));
        let shown = sources(&folder, "s.y4m");
        [10, 30, 120].map(|frame| plays_in_real_time(&shown, frame))
    };
    assert_eq!(slow(""), [false, true, true]);
    assert_eq!(slow("--kinds cleared"), [false, false, true]);
    assert!(slow("--kinds motion")[0]);
    assert_eq!(slow("--to 0:10"), [false, true, false]);
    // The bag is there all through this stretch, though nothing is reported in it.
    slow("--from 9.5 --to 10.5 --report r.html");
    let events = report_data(&folder, "r.html")["events"].to_string();
    assert!(events.contains("abandoned") && !events.contains("motion"), "{events}");
}

#[test]
fn a_recording_in_parts_gives_the_events_of_the_whole() {
    let (folder, frames) = (indexed_folder(), numbered_frames());
    for (name, part) in [("a.y4m", 0..50), ("b.y4m", 50..51), ("c.y4m", 51..FRAMES)] {
        folder.write(name, y4m("C420jpeg", SIZE, frames[part].to_vec()));
    }
    folder.run("summarize a.y4m b.y4m c.y4m --alarm-after 5 --index parts.swi --out parts.y4m");
    let [parts, whole] = ["parts.swi", "in.swi"].map(|name| index(&folder, name));
    assert_eq!(Vec::from_iter(parts.observations()), Vec::from_iter(whole.observations()));
    folder.run("summarize in.y4m --index in.swi --out whole.y4m");
    assert_eq!(sources(&folder, "parts.y4m"), sources(&folder, "whole.y4m"));
    folder.refuses("summarize c.y4m b.y4m a.y4m --index parts.swi --dry-run", &["another video"]);
}

#[test]
fn recordings_of_other_sizes_and_folders_of_images_join() {
    let folder = Folder::with_clip(20);
    for frame in 0..3 {
        folder.write_image(&format!("stills/{frame}.png"), Size::new(33, 21), |x, _| 7 * x as u8);
    }
    let words = "summarize in.y4m stills --index i.swi --out s.y4m --report r.html";
    folder.run(words);
    assert!(!pictures(&folder, "s.y4m").is_empty());
    assert_has(&report_data(&folder, "r.html")["events"].to_string(), &["scene_change"]);
    folder.write_image("stills/1.png", Size::new(33, 21), |_, _| 0);
    folder.refuses(words, &["another video than stills"]);
}

#[test]
fn slips_are_named_before_any_analysis() {
    let folder = Folder::with_clip(10);
    for (words, cause) in [
        ("in.y4m lost.mp4 --out s.y4m", "cannot read lost.mp4"),
        ("- --out s.y4m", "reads its input twice"),
        ("in.y4m --out s.webm", "name a .mp4"),
        ("in.y4m --out s.y4m --report no/r.html", "folder does not exist"),
        ("in.y4m --out s.y4m --kinds abandonned", "`abandonned` is not one of"),
        ("in.y4m --out s.y4m --max-speed 0.5", "--max-speed"),
        ("in.y4m --out s.y4m --from 9 --to 3", "later than"),
    ] {
        folder.refuses(&format!("summarize {words} --index i.swi"), &[cause]);
        assert_eq!(folder.list(""), ["in.y4m"]);
    }
    folder.refuses("summarize in.y4m --out s.y4m --from 1:00", &["the video ends at 00:00.9"]);
}

#[test]
fn names_in_a_report_stay_data() {
    let (folder, zone) = (Folder::with_clip(70), "</script><!--<b>");
    let mut command = folder.command("summarize in.y4m --report r.html --alarm-after 2 --set");
    printed(
        command.arg(format!("zone.{zone}.polygon=0,0 160,0 160,120 0,120")).output().unwrap(),
        0,
    );
    let data = report_data(&folder, "r.html");
    let events = data["events"].as_array().unwrap();
    assert_eq!(events.iter().find(|it| it["kind"] == "abandoned").unwrap()["zone"], zone);
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_summary_is_h264_of_the_stated_length_and_a_stream_s_index_fits_its_file() {
    let folder = Folder::with_clip(60);
    folder.ffmpeg("-i in.y4m in.mkv");
    let file = std::fs::File::open(folder.path("in.mkv")).unwrap();
    printed(folder.command("detect - --index i.swi").stdin(file).output().unwrap(), 0);
    folder.run("summarize in.mkv --index i.swi --duration 2 --out s.mp4");
    assert_eq!(
        folder.probe("s.mp4", "stream=codec_name,pix_fmt,nb_frames"),
        ["h264", "yuv420p", "60"]
    );
    let length: f64 = folder.probe("s.mp4", "format=duration")[0].parse().unwrap();
    assert!((length - 2.0).abs() < 0.04, "{length}");
    folder.refuses("summarize in.y4m --index i.swi --dry-run", &["another video"]);
}
