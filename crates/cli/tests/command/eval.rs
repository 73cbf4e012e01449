//! `eval` on small results whose scores are known.

use crate::support::*;
use serde_json::{Value, json};
use stillwatch::Size;

const ROW: Size = Size::new(6, 1);
const LABELS: [u8; 6] = [255, 255, 0, 50, 85, 170];

fn scores(folder: &Folder, words: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("eval --json {words}"))).unwrap()
}

fn write_masks(folder: &Folder, name: &str, frames: &[[u8; 6]]) {
    folder.write(name, y4m("Cmono", ROW, frames.iter().map(|frame| frame.to_vec())));
}

/// A CDnet video of three frames, the first of which is not scored.
fn write_cdnet_video(folder: &Folder, name: &str) {
    for number in 1..=3 {
        folder.write_image(&format!("{name}/groundtruth/gt{number:06}.png"), ROW, |x, _| {
            LABELS[x as usize]
        });
    }
    folder.write(&format!("{name}/temporalROI.txt"), "2 3\r\n");
}

#[test]
fn masks_are_scored_against_a_video_or_a_cdnet_folder() {
    let folder = Folder::new();
    write_masks(&folder, "m.y4m", &[[0; 6], [255; 6], [255, 0, 0, 0, 255, 255]]);
    write_masks(&folder, "truth.y4m", &[LABELS; 3]);
    write_cdnet_video(&folder, "highway");
    assert_eq!(scores(&folder, "m.y4m truth.y4m")["f_measure"], 6.0 / 11.0);
    assert_eq!(scores(&folder, "m.y4m highway")["f_measure"], 6.0 / 9.0);
    assert_has(&folder.run("eval m.y4m highway/groundtruth"), &["f_measure", "0.6667"]);
}

#[test]
fn masks_that_do_not_fit_the_truth_are_refused() {
    let folder = Folder::with_clip(3);
    write_masks(&folder, "short.y4m", &[[0; 6]; 2]);
    write_masks(&folder, "truth.y4m", &[LABELS; 3]);
    folder.refuses("eval short.y4m truth.y4m", &["short.y4m ends after 2 frames"]);
    folder.refuses("eval in.y4m truth.y4m", &["160×120", "6×1"]);
}

#[test]
fn a_data_set_is_averaged_by_category_and_methods_are_ranked() {
    let folder = Folder::new();
    for (video, mask) in [("a/one", LABELS), ("a/two", [0; 6]), ("b/three", LABELS)] {
        write_cdnet_video(&folder, &format!("set/{video}"));
        write_masks(&folder, &format!("ours/{video}.y4m"), &[mask; 3]);
        write_masks(&folder, &format!("perfect/{video}.y4m"), &[LABELS; 3]);
    }
    let standings = scores(&folder, "ours set --rival perfect");
    assert_eq!(standings[0]["categories"]["a"]["recall"], 0.5);
    assert_eq!(standings[0]["overall"]["recall"], 0.75);
    assert_eq!([&standings[0]["average_rank"], &standings[1]["average_rank"]], [11.0 / 7.0, 1.0]);
    assert_has(&folder.run("eval ours set"), &["overall", "0.7500"]);
}

#[test]
fn events_are_scored_at_the_labelled_videos_rate() {
    let folder = Folder::with_clip(1);
    let bag = json!({"event": "abandoned", "frame": 30, "until": null, "box": [70, 90, 20, 18]});
    folder.write("truth.json", json!({"video": "in.y4m", "events": [bag]}).to_string());
    let log = "{\"event\":\"scene_change\"}\n\n\
               {\"event\":\"abandoned\",\"id\":1,\"frame\":190,\"box\":[71,90,20,18]}\n";
    folder.write("e.jsonl", log);
    let expected =
        json!({"wanted": 1, "hit": 1, "early": 0, "late": 1, "lost": 0, "standing": 0, "false": 0});
    assert_eq!(scores(&folder, "e.jsonl truth.json --alarm-after 5"), expected);
    let told =
        json!({"frame_rate": 10, "alarm_after": 5, "motion": {"starts": 1}, "events": [bag]});
    folder.write("told.json", told.to_string());
    let told = scores(&folder, "e.jsonl told.json");
    assert_eq!([&told["late"], &told["bad_motion"]], [1, 1]);
    assert_eq!(scores(&folder, "e.jsonl truth.json --alarm-after 5 --frame-rate 25")["late"], 0);
    folder.write("e.jsonl", "\n{\"event\":\"removed\"}");
    folder.refuses("eval e.jsonl truth.json", &["e.jsonl, line 2", "id"]);
}

#[test]
fn tracks_are_scored_from_motchallenge_files() {
    let folder = Folder::new();
    folder.write("truth.txt", "1,1,0,0,10,30,1\r\n2,1,0,0,10,30,1\r\n2,2,50,0,10,30,0\r\n");
    folder.write("t.txt", "1, 7, 0.5, 0, 10, 30\n2,8,0,0,10,30,-1,-1,-1,-1\n");
    let scores = scores(&folder, "t.txt truth.txt");
    assert_eq!([&scores["mota"], &scores["idf1"]], [0.5, 0.5]);
    folder.write("t.txt", "\u{feff}1;7;0.5;0;10;30\r2\t8\t0\t0\t10\t30\r;;;;;");
    assert_eq!(self::scores(&folder, "t.txt truth.txt"), scores);
    folder.write("t.txt", "1,7,0,0,10");
    folder.refuses("eval t.txt truth.txt", &["t.txt, line 1", "5 fields"]);
}

#[test]
fn cdnet_results_may_cover_only_the_scored_frames_and_its_roi_counts() {
    let folder = Folder::new();
    write_cdnet_video(&folder, "highway");
    folder.write("highway/temporalROI.txt", "2 2");
    folder.write_image("m/bin000002.png", ROW, |x, _| [255, 0, 255, 0, 0, 0][x as usize]);
    assert_eq!(scores(&folder, "m highway")["f_measure"], 0.5);
    folder.write_image("highway/ROI.bmp", ROW, |x, _| if x == 2 { 0 } else { 255 });
    assert_eq!(scores(&folder, "m highway")["f_measure"], 2.0 / 3.0);
    folder.write("highway/temporalROI.txt", "2 3");
    folder.refuses("eval m highway", &["m ends after 1 frames"]);
}

#[test]
fn a_track_on_a_distractor_is_neither_right_nor_wrong() {
    let folder = Folder::new();
    folder.write("gt.txt", "1,1,0,0,10,30,1,1,1\n1,2,50,0,10,30,0,7,1\n1,3,90,0,10,30,0,6,0.5\n");
    folder.write("t.txt", "1,7,0,0,10,30\n1,8,50,0,10,30\n1,9,90,0,10,30\n");
    assert_eq!(scores(&folder, "t.txt gt.txt")["spurious"], 1);
    assert_eq!(scores(&folder, "t.txt gt.txt --mot20")["mota"], 1.0);
    folder.write("t.txt", "1,7,0,0,10,30\n1,7,50,0,10,30\n");
    folder.refuses("eval t.txt gt.txt", &["id 7", "twice", "frame 1"]);
}
