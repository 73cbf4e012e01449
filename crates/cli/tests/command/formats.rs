//! Video that goes in or out through ffmpeg.

use crate::support::*;
use std::fs;
use stillwatch::Size;

const LOSSLESS: &str = "-c:v libx264 -preset ultrafast -qp 0";

#[test]
#[ignore = "needs ffmpeg"]
fn lossless_input_gives_the_librarys_masks_and_they_read_back_exactly() {
    let (folder, size) = (Folder::new(), Size::new(161, 119));
    folder.write("in.y4m", clip(size, 30));
    folder.ffmpeg("-i in.y4m -c:v ffv1 in.mkv");
    let expected = library_masks(size, 30).concat();
    for masks in ["m.mkv", "m.y4m"] {
        folder.run(&format!("detect in.mkv --masks {masks}"));
        assert!(
            folder.ffmpeg(&format!("-i {masks} -f rawvideo -pix_fmt gray -")) == expected,
            "{masks}"
        );
        assert_eq!(folder.probe(masks, "stream=avg_frame_rate"), ["10/1"]);
    }
    assert_has(&folder.run("eval --json m.mkv m.y4m"), &["\"f_measure\":1.0"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn ordinary_encodings_give_one_right_mask_for_each_frame() {
    let folder = Folder::with_clip(30);
    for (name, options) in [
        ("b-frames.mp4", "-c:v libx264 -crf 15"),
        ("raw.h264", "-c:v libx264 -crf 15"),
        ("stream.ts", "-c:v libx264 -crf 15"),
        ("full-range.avi", "-c:v mjpeg -q:v 2 -pix_fmt yuvj422p"),
        ("deep.mkv", "-c:v ffv1 -pix_fmt yuv420p10le"),
        ("grey.mkv", "-c:v ffv1 -pix_fmt gray16le"),
        ("rgb.mov", "-c:v png"),
        ("sound.mkv", "-f lavfi -i sine=d=9 -map 1 -map 0 -c:a pcm_s16le -c:v ffv1"),
    ] {
        folder.ffmpeg(&format!("-i in.y4m {options} {name}"));
        let said = folder.run(&format!("detect {name} --masks m.y4m"));
        assert!(
            said.contains("30 frames") && said.contains("00:02.9") && !said.contains("warning"),
            "{said}"
        );
        assert_finds_the_walker(&folder.masks("m.y4m", SIZE), SIZE);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn full_and_limited_range_give_the_same_picture() {
    let folder = Folder::with_clip(1);
    let first_picture = |name: &str| {
        folder.run(&format!("detect {name} --overlay o"));
        image::open(folder.path("o/bin000001.png")).unwrap().into_luma8().into_raw()
    };
    let expected = first_picture("in.y4m");
    for options in [
        &format!("{LOSSLESS} -pix_fmt yuvj420p"),
        "-c:v ffv1 -vf scale=out_range=pc -color_range pc",
    ] {
        folder.ffmpeg(&format!("-i in.y4m {options} full.mkv"));
        let worst =
            first_picture("full.mkv").iter().zip(&expected).map(|(a, b)| a.abs_diff(*b)).max();
        assert!(worst < Some(4), "{options}: {worst:?}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_variable_rate_keeps_its_frames_and_times_in_every_output() {
    let folder = Folder::with_clip(30);
    folder.ffmpeg(&format!(
        "-i in.y4m -vf select=lt(n\\,10)+not(mod(n\\,7)) -fps_mode vfr {LOSSLESS} in.mp4"
    ));
    assert_has(
        &folder.run("detect in.mp4 --masks m.mkv --overlay o.mp4"),
        &["13 frames", "00:02.8"],
    );
    for output in ["m.mkv", "o.mp4"] {
        assert_eq!(
            folder.probe(output, "frame=pts_time"),
            folder.probe("in.mp4", "frame=pts_time")
        );
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_overlay_is_h264_that_browsers_play_even_at_an_odd_size() {
    let folder = Folder::new();
    folder.write("in.y4m", clip(Size::new(161, 119), 12));
    folder.run("detect in.y4m --overlay o.mp4");
    let stream = folder.probe("o.mp4", "stream=codec_name,width,height,pix_fmt,duration,nb_frames");
    assert_eq!(stream, ["h264", "162", "120", "yuv420p", "1.200000", "12"]);
    let bytes = folder.read("o.mp4");
    let [index, data] =
        [b"moov", b"mdat"].map(|name| bytes.windows(4).position(|it| it == name).unwrap());
    assert!(index < data);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_single_pixel_can_be_encoded() {
    let folder = Folder::new();
    folder.write("in.y4m", clip(Size::new(1, 1), 2));
    folder.run("detect in.y4m --masks m.mkv --overlay o.mp4");
    assert_eq!(folder.ffmpeg("-i m.mkv -f rawvideo -"), [0, 0]);
    assert_eq!(folder.probe("o.mp4", "stream=nb_frames"), ["2"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_still_from_the_video_is_its_empty_scene_in_either_colour_matrix() {
    let folder = Folder::new();
    for matrix in ["bt709", "smpte170m"] {
        let source = "-f lavfi -i color=0x20b030:s=160x120:r=10:d=0.3";
        folder.ffmpeg(&format!("{source} -vf setparams=colorspace={matrix} {LOSSLESS} in.mp4"));
        folder.ffmpeg("-i in.mp4 -frames:v 1 empty.png");
        let strict = "--preset classic --set initial_sigma=5";
        folder.run(&format!("detect in.mp4 {strict} --empty-scene empty.png --masks m.y4m"));
        assert!(!folder.masks("m.y4m", SIZE).concat().contains(&255), "{matrix}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn rotated_video_is_turned_upright() {
    let folder = Folder::with_clip(30);
    folder.ffmpeg(&format!("-i in.y4m -vf transpose=cclock {LOSSLESS} in.mp4"));
    // ffmpeg's versions share no option for this, so the track's matrix is set here.
    let mut bytes = folder.read("in.mp4");
    let matrix = bytes.windows(4).rposition(|it| it == b"tkhd").unwrap() + 44;
    let quarter_turn = [0, 1 << 16, 0, -1 << 16, 0].map(i32::to_be_bytes);
    bytes[matrix..][..20].copy_from_slice(quarter_turn.as_flattened());
    folder.write("in.mp4", bytes);
    folder.run("detect in.mp4 --masks m.y4m");
    assert_finds_the_walker(&folder.masks("m.y4m", SIZE), SIZE);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_stream_that_changes_size_or_format_goes_on_with_a_scene_change() {
    let folder = Folder::with_clip(10);
    let parts = ["", "-s 200x150", "-s 200x150 -pix_fmt yuv444p"];
    let parts =
        parts.map(|options| folder.ffmpeg(&format!("-i in.y4m {LOSSLESS} {options} -f h264 -")));
    folder.write("in.h264", parts.concat());
    folder.run("detect in.h264 --masks m.y4m --overlay o.mp4 --events e.jsonl");
    let events = folder.events("e.jsonl");
    let seen = events.iter().map(|it| format!("{} {} {}", it["event"], it["frame"], it["box"]));
    assert_eq!(
        Vec::from_iter(seen),
        [10, 20].map(|at| format!("\"scene_change\" {at} [0,0,200,150]"))
    );
    assert_eq!(folder.masks("m.y4m", SIZE).len(), 30);
    assert_eq!(folder.probe("o.mp4", "stream=nb_frames"), ["30"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn awkward_names_and_standard_input_work() {
    let folder = Folder::with_clip(3);
    folder.ffmpeg("-i in.y4m -c:v ffv1 in.mkv");
    let colons = if cfg!(unix) { "concat:12:30.mkv" } else { "12.30.mkv" };
    for name in ["-dash.mkv", "100%d it's [ü] $HOME.mkv", colons] {
        fs::copy(folder.path("in.mkv"), folder.path(name)).unwrap();
        let output =
            folder.command("detect").args([&format!("--masks={name}.MKV"), "--", name]).output();
        assert_has(&printed(output.unwrap(), 0), &["3 frames"]);
        assert!(!folder.read(&format!("{name}.MKV")).is_empty());
    }
    let stdin = fs::File::open(folder.path("in.mkv")).unwrap();
    assert_has(
        &printed(folder.command("detect -").stdin(stdin).output().unwrap(), 0),
        &["3 frames"],
    );
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_truncated_file_gives_what_can_be_read_and_says_so() {
    let folder = Folder::with_clip(30);
    for (name, options) in [("in.mkv", ""), ("in.avi", ""), ("in.mp4", "-movflags +faststart")] {
        folder.ffmpeg(&format!("-i in.y4m {LOSSLESS} {options} {name}"));
        let bytes = folder.read(name);
        folder.write(name, &bytes[..bytes.len() / 2]);
        assert_has(&folder.run(&format!("detect {name} --masks m.y4m")), &[name, "truncated"]);
        assert!((12..18).contains(&folder.masks("m.y4m", SIZE).len()));
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn files_without_usable_video_are_refused_by_name_and_cause() {
    let folder = Folder::new();
    folder.write("junk.mp4", [7; 999]);
    folder.write("huge.vid", "YUV4MPEG2 W12000 H12000 F25:1\nFRAME\n");
    folder.ffmpeg("-f lavfi -i sine=d=1 sound.wav");
    folder.refuses("detect junk.mp4", &["junk.mp4", "Invalid data"]);
    folder.refuses("detect sound.wav", &["sound.wav", "no video"]);
    folder.refuses("detect huge.vid", &["huge.vid"]);
}
