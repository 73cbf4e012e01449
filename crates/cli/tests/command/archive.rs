//! Folders of recordings, their true times, indexes that grow, and searches.

use crate::support::*;
use serde_json::Value;
use std::ops::Range;
use stillwatch::summarize::Index;
use stillwatch::{PixelFormat, Size};
use stillwatch_scene::{Actor, Scene};

/// 08:00 on the day of these recordings, in seconds since 1970.
const MORNING: u64 = 1_799_049_600;

/// Frames of `scene` as Y4M.
fn film(scene: &Scene, size: Size, frames: Range<usize>) -> Vec<u8> {
    let frame =
        |it| scene.render(time_of(it)).encode(PixelFormat::I420, stillwatch::Range::Limited);
    y4m("C420jpeg", size, frames.map(|it| frame(it).data().to_vec()))
}

/// The bag is left at 08:00:03. After a gap, it is taken at 14:00:02.
fn day() -> Folder {
    let folder = Folder::new();
    folder.write("day/cam_2027-01-04_08-00-00.y4m", film(&scene(SIZE), SIZE, 0..100));
    folder.write("day/b/2027-01-04_14-00-00.y4m", film(&scene(SIZE), SIZE, 100..160));
    folder
}

fn index(folder: &Folder, name: &str) -> Index {
    Index::parse(&folder.read(name)).unwrap()
}

fn hits(folder: &Folder, words: &str) -> Vec<Value> {
    let said = folder.run(&format!("search {words}"));
    said.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

fn holds(hit: &Value, time: f64) -> bool {
    (hit["start"].as_f64().unwrap()..=hit["end"].as_f64().unwrap()).contains(&time)
}

/// Each event's kind, id and second.
fn story(index: &Index) -> Vec<(&str, u64, f64)> {
    index.events().iter().map(|it| (it.kind.as_str(), it.id, it.time.as_secs_f64())).collect()
}

#[test]
fn a_folder_keeps_its_gaps_and_passes_over_what_is_broken() {
    let folder = day();
    folder.write("day/2027-01-04_09-00-00.y4m", "not a video");
    folder.write("day/2027-01-04_10-00-00.mp4", "");
    folder.write("day/notes.txt", "left alone");
    let said = folder.run("index day --out day.swi --alarm-after 5 --time-zone +01:00");
    assert_has(&said, &["09-00-00.y4m", "10-00-00.mp4: the file is empty; passing over it"]);
    let index = index(&folder, "day.swi");
    assert_eq!((index.frames(), index.time(100).unwrap().as_secs()), (160, 6 * 3600));
    assert_eq!(index.sources()[0].started.unwrap().as_secs(), MORNING - 3600);

    folder.run("detect day --alarm-after 5 --time-zone UTC --events e.jsonl --index d.swi");
    let events = folder.events("e.jsonl");
    let cleared = events.iter().find(|it| it["event"] == "cleared").unwrap();
    assert!(cleared["utc"].as_str().unwrap().starts_with("2027-01-04T14:00:0"), "{cleared}");
    assert_eq!(self::index(&folder, "d.swi").sources()[1].name, "b/2027-01-04_14-00-00.y4m");
    let said = folder
        .run("summarize day --index day.swi --alarm-after 5 --dry-run --from 2027-01-04T14:00");
    assert_has(&said, &["for 00:05.9 of video"]);
}

#[test]
fn times_that_are_missing_or_clash_are_named() {
    let folder = Folder::new();
    for name in ["a/0800.y4m", "a/0900.y4m", "b/1_20270104080000.y4m", "b/2_20270104080000.y4m"] {
        folder.write(name, clip(SIZE, 30));
    }
    assert_has(&folder.run("index a --out plain.swi"), &["0800.y4m has no start time", "no gap"]);
    assert_eq!(index(&folder, "plain.swi").time(30).unwrap().as_secs(), 3);
    folder.refuses("search plain.swi --from 2027-01-04T08:00", &["is not known"]);
    folder.refuses("index a --out i.swi --name-format %H%M", &["--date"]);
    folder.run("index a --out i.swi --name-format %H%M --date 2027-01-04 --time-zone UTC");
    assert_eq!(index(&folder, "i.swi").time(30).unwrap().as_secs(), 3600);
    folder.refuses("index a --out i.swi --times none", &["it was made with times"]);
    folder.refuses("index b --out b.swi", &["overlap by 00:03.0", "--times none"]);
    folder.run("index b --out b.swi --times none");
}

#[test]
fn a_search_finds_activity_changes_and_crossings_from_the_index_alone() {
    let folder = day();
    folder.run("index day --out day.swi --alarm-after 5 --time-zone UTC");
    std::fs::rename(folder.path("day"), folder.path("moved")).unwrap();

    let found = hits(&folder, "day.swi --box 70,95,20,10");
    assert!(found.len() == 2 && holds(&found[0], 3.0) && holds(&found[1], 21_602.0), "{found:?}");
    let changes = hits(&folder, "day.swi --box 70,95,20,10 --change");
    assert_eq!(Vec::from_iter(changes.iter().map(|it| &it["kind"])), ["came", "went"]);
    assert_eq!(changes[1]["file"], "b/2027-01-04_14-00-00.y4m");
    assert_eq!(hits(&folder, "day.swi --change --from 2027-01-04T12:00"), changes[1..]);
    assert_eq!(hits(&folder, "day.swi day.swi --change --to 2027-01-03").len(), 0);
    let crossings = hits(&folder, "day.swi --line 100,0,100,119");
    assert!(crossings.len() == 1 && holds(&crossings[0], 2.8), "{crossings:?}");
    assert_eq!(crossings[0]["direction"], "left_to_right");
    assert_eq!(hits(&folder, "day.swi --box 0,0,160,10").len(), 0);
    folder.refuses("search day.swi --box 200,0,5,5", &["160×120"]);
    folder.refuses("search day.swi --box 1,2,3", &["--box", "X,Y,W,H"]);

    folder.run("search day.swi --change --video moved --out hits.y4m");
    let frames = folder.read("hits.y4m").len() / (SIZE.area() * 3 / 2 + 6);
    assert!(frames.abs_diff(4 * 30) <= 6, "{frames}");
    folder.refuses("search day.swi --change --video moved/b --out hits.y4m", &["08-00-00.y4m"]);
    folder.run("summarize moved --index plain.swi --dry-run");
    folder.refuses("search plain.swi --line 100,0,100,119", &["`tracking` off"]);
}

#[test]
fn added_files_extend_an_index_wherever_they_belong() {
    let (whole, folder) = (day(), Folder::new());
    let words = "index day --out day.swi --alarm-after 5 --time-zone UTC";
    whole.run(words);
    let (first, second) = ("day/cam_2027-01-04_08-00-00.y4m", "day/b/2027-01-04_14-00-00.y4m");
    let grown = (second, film(&scene(SIZE), SIZE, 100..110));
    let [first, second] = [first, second].map(|name| (name, whole.read(name)));
    for steps in [vec![&first, &grown, &second], vec![&second, &first]] {
        for (step, (name, bytes)) in steps.iter().enumerate() {
            folder.write(name, bytes);
            // The index remembers its settings.
            folder.run(if step == 0 { words } else { "index day --out day.swi" });
        }
        let (grown, whole) = (index(&folder, "day.swi"), index(&whole, "day.swi"));
        assert!(grown.is_complete() && grown.sources() == whole.sources());
        assert_eq!((story(&grown), grown.frames()), (story(&whole), whole.frames()));
        assert_has(&folder.run(words), &["up to date"]);
        std::fs::remove_file(folder.path(first.0)).unwrap();
        folder.refuses(words, &["08-00-00.y4m is missing"]);
        std::fs::remove_file(folder.path("day.swi")).unwrap();
    }
}

/// Four minutes, in which one bag stays through every cut and another through one.
fn long_scene() -> (Scene, Size) {
    let size = Size::new(96, 72);
    let walker = |at| Actor::walker(12, 30).path([(at, -12, 10), (at + 4.0, 96, 10)]);
    let scene = Scene::new(size, 1)
        .with(Actor::bag(14, 12).at(20, 50).during(10.0..225.0))
        .with(Actor::bag(14, 12).at(60, 50).during(110.0..190.0));
    ([58.0, 118.0, 150.0].into_iter().fold(scene, |scene, at| scene.with(walker(at))), size)
}

#[track_caller]
fn assert_same_events(found: &Index, expected: &Index) {
    assert_eq!((found.frames(), found.duration()), (expected.frames(), expected.duration()));
    let (found, expected) = (story(found), story(expected));
    assert_eq!(expected.iter().filter(|it| it.0 == "cleared").count(), 2, "{expected:?}");
    let is_same =
        |(a, b): (&(&str, u64, f64), &(&str, u64, f64))| a.0 == b.0 && (a.2 - b.2).abs() < 3.0;
    let agree = found.len() == expected.len() && found.iter().zip(&expected).all(is_same);
    assert!(agree, "{found:?} is not {expected:?}");
    let ids = |kind| Vec::from_iter(found.iter().filter(|it| it.0 == kind).map(|it| it.1));
    assert!(ids("abandoned").iter().eq(ids("cleared").iter().rev()), "{found:?}");
}

#[test]
fn stretches_give_the_events_of_one_pass_here_or_from_a_cluster() {
    let (folder, (scene, size)) = (Folder::new(), long_scene());
    for part in 0..6 {
        folder.write(&format!("day/{part}.y4m"), film(&scene, size, 400 * part..400 * (part + 1)));
    }
    let words = "index day --alarm-after 5 --stretch 1m --out";
    folder.run(&format!("{words} one.swi --jobs 1"));
    // The first two stretches both see the first bag come.
    assert_has(
        &folder.run(&format!("{words} many.swi --jobs 3")),
        &["2 of 4 stretches had to wait"],
    );
    assert_same_events(&index(&folder, "many.swi"), &index(&folder, "one.swi"));
    let crossings = |name| hits(&folder, &format!("{name} --line 45,0,45,45")).len();
    assert_eq!([crossings("many.swi"), crossings("one.swi")], [3, 3]);

    let plan = || {
        let output = folder.command(&format!("{words} parts.swi --parts parts --plan")).output();
        Vec::from_iter(String::from_utf8(output.unwrap().stdout).unwrap().lines().map(String::from))
    };
    let lines = plan();
    for line in &lines[1..] {
        folder.write("line.json", line);
        let line_file = std::fs::File::open(folder.path("line.json")).unwrap();
        let output = folder.command("index-stretch").stdin(line_file).output().unwrap();
        let name = serde_json::from_str::<Value>(line).unwrap()["part"].take();
        folder.write(&format!("parts/{}", name.as_str().unwrap()), output.stdout);
    }
    assert_eq!((lines.len(), plan()), (4, lines[..1].to_vec()));
    folder.run(&format!("{words} parts.swi --parts parts"));
    assert_eq!(story(&index(&folder, "parts.swi")), story(&index(&folder, "many.swi")));
}

#[test]
fn an_object_is_absorbed_on_time_through_cuts_and_later_stretches_run_side_by_side_again() {
    let (folder, size) = (Folder::new(), Size::new(96, 72));
    let scene = Scene::new(size, 1)
        .with(Actor::bag(14, 12).at(20, 50).during(10.0..400.0))
        .with(Actor::bag(14, 12).at(60, 50).during(225.0..260.0));
    for part in 0..5 {
        folder.write(&format!("day/{part}.y4m"), film(&scene, size, 600 * part..600 * (part + 1)));
    }
    let words = "index day --alarm-after 5 --set absorb_after=130 --stretch 1m --out";
    folder.run(&format!("{words} one.swi --jobs 1"));
    assert_has(
        &folder.run(&format!("{words} many.swi --jobs 2")),
        &["1 of 5 stretches had to wait"],
    );
    let [many, one] = ["many.swi", "one.swi"].map(|name| index(&folder, name));
    assert_eq!(story(&one).iter().filter(|it| it.0 == "cleared").count(), 2);
    let timed = |index| Vec::from_iter(story(index).iter().map(|it| (it.0, it.2.round())));
    assert_eq!(timed(&many), timed(&one));
}

#[test]
#[ignore = "needs ffmpeg"]
fn one_long_file_is_cut_by_seeking_and_its_hits_become_clips() {
    let (folder, (scene, size)) = (Folder::new(), long_scene());
    folder.write("in.y4m", film(&scene, size, 0..2400));
    folder.ffmpeg(
        "-i in.y4m -crf 12 -preset veryfast -metadata creation_time=2027-01-04T08:00:00Z in.mp4",
    );
    let words = "index in.mp4 --alarm-after 5 --stretch 1m --time-zone UTC --out";
    folder.run(&format!("{words} one.swi --jobs 1"));
    folder.run(&format!("{words} many.swi --jobs 2"));
    let many = index(&folder, "many.swi");
    assert_same_events(&many, &index(&folder, "one.swi"));
    assert_eq!(many.sources()[0].started.unwrap().as_secs(), MORNING);

    folder.run("search many.swi --box 62,54,8,6 --change --margin 2 --video in.mp4 --clips clips");
    let clips = folder.list("clips");
    assert!(clips.len() == 2 && clips[1].starts_with("0002_2027-01-04_08-03-0"), "{clips:?}");
    let grey = folder.ffmpeg(&format!("-i clips/{} -f rawvideo -pix_fmt gray -", clips[1]));
    let bag = Vec::from_iter(grey.chunks(size.area()).map(|frame| frame[56 * size.width + 67]));
    assert!(bag[..30].iter().all(|level| level.abs_diff(bag[bag.len() - 1]) > 20), "{bag:?}");
}
