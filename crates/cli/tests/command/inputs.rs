//! The inputs that the command reads by itself.

use crate::support::*;
use stillwatch::{PixelFormat, Range, Size};

#[test]
fn y4m_of_any_sampling_and_depth_gives_the_same_masks() {
    let (folder, size) = (Folder::new(), Size::new(161, 119));
    let (scene, expected) = (scene(size), library_masks(size, 26));
    let frames = Vec::from_iter(
        (0..26).map(|it| scene.render(time_of(it)).encode(PixelFormat::I420, Range::Limited)),
    );
    for (tag, across, down, bits) in
        [("420", 2, 2, 8), ("444", 1, 1, 8), ("422p10", 2, 1, 10), ("420p16", 2, 2, 16)]
    {
        let spread = |frame: &stillwatch_scene::Encoded| {
            let mut samples = frame.data()[..size.area()].to_vec();
            for plane in [1, 2].map(|index| frame.frame().plane(index).unwrap()) {
                for y in (0..size.height).step_by(down) {
                    samples
                        .extend((0..size.width).step_by(across).map(|x| plane[[y / 2, x / 2, 0]]));
                }
            }
            let wide = samples.iter().flat_map(|&it| (u16::from(it) << (bits - 8)).to_le_bytes());
            if bits == 8 { samples.clone() } else { wide.collect() }
        };
        folder.write("in.y4m", y4m(&format!("C{tag}"), size, frames.iter().map(spread)));
        folder.run("detect in.y4m --masks m.y4m");
        assert!(folder.masks("m.y4m", size) == expected, "{tag}");
    }
}

#[test]
fn a_single_pixel_goes_through_every_built_in_output() {
    let folder = Folder::new();
    folder.write("in.y4m", clip(Size::new(1, 1), 3));
    folder.run("detect in.y4m --masks m.y4m --overlay o.gif");
    assert_eq!(folder.masks("m.y4m", Size::new(1, 1)), [[0]; 3]);
}

#[test]
fn a_truncated_file_gives_its_whole_frames_and_says_so() {
    let (folder, clip) = (Folder::new(), clip(SIZE, 4));
    folder.write("in.y4m", &clip[..clip.len() - 100]);
    assert_has(&folder.run("detect in.y4m --masks m.y4m"), &["warning: in.y4m is truncated"]);
    assert_eq!(folder.masks("m.y4m", SIZE).len(), 3);
}

#[test]
fn a_change_of_size_is_a_scene_change_and_the_masks_keep_one_size() {
    let (folder, large) = (Folder::new(), Size::new(200, 150));
    folder.write("in.y4m", [clip(SIZE, 10), clip(large, 30)].concat());
    let said = folder.run("detect in.y4m --masks m.y4m --overlay o --events e.jsonl");
    assert_has(&said, &["160×120", "200×150"]);
    let event = &folder.events("e.jsonl")[0];
    assert_eq!(
        [&event["event"], &event["frame"], &event["time"]].map(ToString::to_string),
        ["\"scene_change\"", "10", "1.0"]
    );
    let masks = folder.masks("m.y4m", SIZE);
    assert!(masks.len() == 40 && masks[35].contains(&255));
    assert_eq!(image::image_dimensions(folder.path("o/bin000011.png")).unwrap(), (200, 150));
}

#[test]
fn images_go_by_their_numbers_and_stray_files_are_passed_over() {
    let (folder, scene) = (Folder::new(), scene(SIZE));
    for index in 0..30 {
        let image = scene.render(time_of(index));
        let name = if index % 2 == 0 {
            format!("in/Cam {index}.PNG")
        } else {
            format!("in/cam {index:03}.bmp")
        };
        folder.write_image(&name, SIZE, |x, y| image.pixel(x as usize, y as usize)[0]);
    }
    folder.write("in/Thumbs.db", "junk");
    folder.write("in/._cam 1.png", "junk");
    folder.write_image("in/background.png", Size::new(9, 9), |_, _| 0);
    assert_has(&folder.run("detect in --frame-rate 10 --masks m.y4m"), &["30 frames", "00:02.9"]);
    assert_finds_the_walker(&folder.masks("m.y4m", SIZE), SIZE);
    assert_has(&folder.run("detect in --set frame_rate=1"), &["00:29.0"]);

    folder.write("in/cam 30.png", "half");
    assert_has(&folder.run("detect in"), &["30 frames", "truncated", "cam 30.png"]);
    folder.write("in/Cam 6.PNG", "");
    let said = folder.run("detect in --frame-rate 10");
    assert_has(&said, &["29 frames", "00:02.9", "warning", "Cam 6.PNG", "1 more"]);
}

#[test]
fn a_cdnet_video_is_read_from_its_input_but_mixed_sequences_are_refused() {
    let folder = Folder::new();
    for number in 1..=3 {
        for name in ["road/input/in", "road/groundtruth/gt", "mixed/in", "mixed/gt"] {
            folder.write_image(&format!("{name}{number}.png"), SIZE, |_, _| 0);
        }
    }
    folder.write_image("road/ROI.bmp", SIZE, |_, _| 0);
    assert_has(&folder.run("detect road"), &["3 frames"]);
    folder.refuses("detect mixed", &["more than one sequence", "gt# and in#"]);
}

#[test]
fn unusable_inputs_are_refused_by_name_and_cause() {
    let folder = Folder::new();
    folder.write("folder/notes.txt", "");
    folder.refuses("detect folder", &["folder", "no PNG"]);
    folder.refuses("detect absent.mp4", &["cannot read absent.mp4"]);
    for (name, bytes, cause) in [
        ("empty.mp4", "", "empty"),
        ("text.y4m", "hello", "YUV4MPEG2"),
        ("header.y4m", "YUV4MPEG2 W8 H8 F25:1\n", "no frames"),
        ("zero.y4m", "YUV4MPEG2 W0 H8\n", "empty"),
        ("huge.y4m", "YUV4MPEG2 W99999999999 H99999999999\nFRAME\n", "limit"),
        ("huge.pgm", "P5 60000 60000 255\n", "limit"),
        ("odd.y4m", "YUV4MPEG2 W8 H8 C410\n", "C410"),
    ] {
        folder.write(name, bytes);
        folder.refuses(&format!("detect {name}"), &[name, cause]);
    }
}

#[test]
fn a_missing_ffmpeg_is_named() {
    let folder = Folder::with_clip(1);
    folder.write("in.mp4", "video");
    for (words, file) in [("detect in.mp4", "in.mp4"), ("detect in.y4m --overlay o.mp4", "o.mp4")] {
        let output = folder.command(words).env("PATH", "").output().unwrap();
        assert_has(&printed(output, 1), &[file, "ffmpeg", "PATH"]);
    }
    assert_eq!(folder.list(""), ["in.mp4", "in.y4m"]);
}
