//! Files as cameras, recorders and laboratories really save them.

use crate::support::*;
use std::fs::{self, File};
use std::io::Cursor;
use std::net::UdpSocket;
use std::process::Stdio;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

const H264: &str = "-c:v libx264 -preset ultrafast -qp 0";
const SIDES: (u32, u32) = (SIZE.width as u32, SIZE.height as u32);

/// The scene's first 30 frames in grey.
fn greys() -> impl Iterator<Item = Vec<u8>> {
    (0..30).map(|index| scene(SIZE).render(time_of(index)).i420().data()[..SIZE.area()].to_vec())
}

fn masks_of(folder: &Folder, input: &str) -> Vec<Vec<u8>> {
    let said = folder.run(&format!("detect {input} --frame-rate 10 --masks m.y4m"));
    assert!(said.contains("30 frames") && !said.contains("warning"), "{said}");
    folder.masks("m.y4m", SIZE)
}

fn write_stack(
    folder: &Folder,
    mut page: impl FnMut(&mut TiffEncoder<&mut Cursor<Vec<u8>>>, &[u8]),
) {
    let mut bytes = Cursor::default();
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    greys().for_each(|grey| page(&mut encoder, &grey));
    folder.write("stack.tif", bytes.into_inner());
}

#[test]
fn every_page_of_a_tiff_stack_is_read_whatever_its_samples() {
    let (folder, (width, height)) = (Folder::new(), SIDES);
    write_stack(&folder, |tiff, grey| {
        tiff.write_image::<colortype::Gray8>(width, height, grey).unwrap()
    });
    let expected = masks_of(&folder, "stack.tif");
    assert_finds_the_walker(&expected, SIZE);
    for bits in [10, 12, 14, 16] {
        write_stack(&folder, |tiff, grey| {
            let deep = Vec::from_iter(grey.iter().map(|&it| u16::from(it) << (bits - 8)));
            tiff.write_image::<colortype::Gray16>(width, height, &deep).unwrap();
        });
        assert!(masks_of(&folder, "stack.tif") == expected, "{bits} bits");
    }
    for (black, step) in [(0.0, 1.0 / 255.0), (-5.0, 0.1)] {
        write_stack(&folder, |tiff, grey| {
            let values = Vec::from_iter(grey.iter().map(|&it| black + step * f32::from(it)));
            tiff.write_image::<colortype::Gray32Float>(width, height, &values).unwrap();
        });
        assert_finds_the_walker(&masks_of(&folder, "stack.tif"), SIZE);
    }
    write_stack(&folder, |tiff, grey| {
        // The indices are scrambled, so only the palette gives the picture.
        let map = Vec::from_iter((0..3 * 256_u16).map(|index| ((index % 256) ^ 0x55) * 257));
        let mut page = tiff.new_image::<colortype::Gray8>(width, height).unwrap();
        page.encoder().write_tag(Tag::PhotometricInterpretation, 3_u16).unwrap();
        page.encoder().write_tag(Tag::ColorMap, &map[..]).unwrap();
        page.write_data(&Vec::from_iter(grey.iter().map(|it| it ^ 0x55))).unwrap();
    });
    assert_finds_the_walker(&masks_of(&folder, "stack.tif"), SIZE);
}

#[test]
fn a_jpeg_compressed_tiff_has_its_colours() {
    let (folder, (width, height), colour) = (Folder::new(), SIDES, [32, 176, 48]);
    let (mut jpeg, mut bytes) = (Cursor::new(Vec::new()), Cursor::new(Vec::new()));
    let image = image::RgbImage::from_pixel(width, height, colour.into());
    image.write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut page = encoder.image_directory().unwrap();
    let start = page.write_data(&jpeg.get_ref()[..]).unwrap() as u32;
    page.write_tag(Tag::BitsPerSample, &[8_u16; 3][..]).unwrap();
    for (tag, value) in
        [(Tag::Compression, 7_u16), (Tag::PhotometricInterpretation, 6), (Tag::SamplesPerPixel, 3)]
    {
        page.write_tag(tag, value).unwrap();
    }
    for (tag, value) in [
        (Tag::ImageWidth, width),
        (Tag::ImageLength, height),
        (Tag::StripOffsets, start),
        (Tag::StripByteCounts, jpeg.get_ref().len() as u32),
    ] {
        page.write_tag(tag, value).unwrap();
    }
    page.finish().unwrap();
    folder.write("in.tif", bytes.into_inner());
    folder.run("detect in.tif --overlay o");
    assert_colour(&folder, "o/bin000001.png", colour);
}

#[track_caller]
fn assert_colour(folder: &Folder, name: &str, colour: [u8; 3]) {
    let seen = image::open(folder.path(name)).unwrap().into_rgb8()[(80, 80)].0;
    assert!(seen.iter().zip(colour).all(|(a, b)| a.abs_diff(b) <= 4), "{name}: {seen:?}");
}

#[test]
#[ignore = "needs ffmpeg"]
fn thermal_data_is_found_in_images_y4m_and_video() {
    let folder = Folder::new();
    let thermal = |grey: Vec<u8>| {
        grey.iter().flat_map(|&it| (7800 + 2 * u16::from(it)).to_le_bytes()).collect()
    };
    folder.write("in.y4m", y4m("Cmono16", SIZE, greys().map(thermal)));
    let expected = masks_of(&folder, "in.y4m");
    assert_finds_the_walker(&expected, SIZE);
    fs::create_dir(folder.path("images")).unwrap();
    folder.ffmpeg("-i in.y4m images/%d.png -c:v ffv1 in.mkv -f apng animated.png");
    for input in ["images", "in.mkv", "animated.png"] {
        assert!(masks_of(&folder, input) == expected, "{input}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_gap_in_a_transport_stream_is_kept() {
    let folder = Folder::with_clip(30);
    folder.ffmpeg(&format!(
        "-i in.y4m -vf setpts=PTS+gte(N\\,20)*60/TB -fps_mode passthrough {H264} gap.ts"
    ));
    assert_has(&folder.run("detect gap.ts"), &["30 frames", "01:02.9"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn names_and_metadata_change_nothing() {
    let (folder, name) = (Folder::with_clip(30), "cam [error] 1.mp4");
    folder.ffmpeg(&format!("-i in.y4m {H264} base.mp4"));
    let expected = masks_of(&folder, "base.mp4");
    let frame = "n: 0 pts:0 pts_time:0 fmt:gray sar:1/1 s:8x8 color_range:pc";
    let mut tagging = folder.program("ffmpeg", "-v error -i base.mp4 -c copy");
    tagging.args(["-metadata", "comment=camera 3 pixfmt:nv12", "-metadata", "title=partial file"]);
    tagging.args(["-metadata", &format!("artist=config in time_base:\n{frame}\n[error] {frame}")]);
    printed(
        tagging.args(["-metadata:s", &format!("handler_name={frame}"), name]).output().unwrap(),
        0,
    );
    let said = printed(folder.command("detect --masks m.y4m").arg(name).output().unwrap(), 0);
    assert!(!said.contains("warning") && !said.contains("scene_change"), "{said}");
    assert!(folder.masks("m.y4m", SIZE) == expected);
}

#[test]
#[ignore = "needs ffmpeg"]
fn tags_that_hold_ffmpegs_own_log_change_nothing() {
    let folder = Folder::with_clip(30);
    folder.ffmpeg(&format!("-i in.y4m {H264} base.mp4"));
    let run = |name: &str| {
        let said = folder.run(&format!("detect {name} --masks m.y4m --onvif frames.xml"));
        assert!(!said.contains("warning"), "{said}");
        (folder.read("m.y4m"), folder.read("frames.xml"))
    };
    let lines = "
[info] Stream mapping:
[graph 0 input from stream 0:0 @ 0x1] [verbose] w:8 h:8 pixfmt:gray tb:1/1 fr:1/1
[showinfo@0 @ 0x2] [info] config in time_base: 1/1000000, frame_rate: 1/1
[showinfo@0 @ 0x2] [info] n: 0 pts:9000000 pts_time:9 fmt:gray sar:2/1 s:8x8
[showinfo@0 @ 0x2] [info] color_range:pc color_space:bt709
[error] partial file
[info] Input #0, avi
";
    // ffmpeg indents the lines of a tag's value, but not those of its name or of a language.
    // NUT holds no name of over 255 bytes.
    let (first, second) = lines.split_at(lines.find("\n[showinfo@0 @ 0x2] [info] n:").unwrap());
    let [tag, other, language] = [format!("{first}\n"), second.into(), "language".into()]
        .map(|name| format!("{name}={lines}"));
    let expected = run("base.mp4");
    for name in ["tagged.nut", "tagged.mkv", "tagged.mp4"] {
        let words = "-v error -i base.mp4 -c copy -movflags use_metadata_tags";
        let tags = [&tag, &other, &language].map(|tag| ["-metadata", tag, "-metadata:s", tag]);
        printed(
            folder.program("ffmpeg", words).args(tags.as_flattened()).arg(name).output().unwrap(),
            0,
        );
        assert!(run(name) == expected, "{name}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn video_outputs_keep_the_pixel_aspect() {
    let folder = Folder::with_clip(3);
    folder.ffmpeg(&format!("-i in.y4m -vf setsar=16/11 {H264} wide.mp4"));
    folder.run("detect wide.mp4 --masks m.mkv --overlay o.y4m");
    folder.run("detect o.y4m --masks m.y4m --overlay o.mp4");
    for output in ["m.mkv", "m.y4m", "o.y4m", "o.mp4"] {
        assert_eq!(folder.probe(output, "stream=sample_aspect_ratio"), ["16:11"], "{output}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn jittering_timestamps_give_the_true_rate() {
    let folder = Folder::with_clip(40);
    let jitter =
        "-vf settb=1/100,setpts=PTS+mod(N*N\\,5) -enc_time_base 1/100 -fps_mode passthrough";
    for name in ["in.mp4", "in.ts"] {
        folder.ffmpeg(&format!("-i in.y4m {jitter} {H264} {name}"));
        assert_has(&folder.run(&format!("detect {name} --masks m.y4m")), &["40 frames"]);
        assert_eq!(folder.probe("m.y4m", "stream=r_frame_rate"), ["10/1"]);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn every_matrix_gives_true_colours_and_keeps_its_tags() {
    let (folder, colour) = (Folder::new(), [32, 176, 48]);
    image::RgbImage::from_pixel(SIDES.0, SIDES.1, colour.into())
        .save(folder.path("empty.png"))
        .unwrap();
    for (matrix, tags) in [("bt709", ["bt709"; 3]), ("bt2020", ["bt2020nc", "smpte2084", "bt2020"])]
    {
        let tagging = format!(
            "setparams=colorspace={}:color_trc={}:color_primaries={}",
            tags[0], tags[1], tags[2]
        );
        let filters = format!("scale=out_color_matrix={matrix},format=yuv420p,{tagging}");
        folder.ffmpeg(&format!("-loop 1 -i empty.png -frames:v 3 -vf {filters} {H264} in.mp4"));
        let strict = "--preset classic --set initial_sigma=3 --empty-scene empty.png";
        for overlay in ["o", "o.mp4", "o.y4m"] {
            folder.run(&format!("detect in.mp4 {strict} --masks m.y4m --overlay {overlay}"));
        }
        assert!(!folder.masks("m.y4m", SIZE).concat().contains(&255), "{matrix}");
        assert_eq!(
            folder.probe("o.mp4", "stream=color_space,color_transfer,color_primaries"),
            tags
        );
        folder.ffmpeg("-i o.y4m -frames:v 1 y4m.png");
        folder.ffmpeg("-i o.mp4 -frames:v 1 mp4.png");
        for name in ["o/bin000001.png", "y4m.png", "mp4.png"] {
            assert_colour(&folder, name, colour);
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_default_stream_is_read_and_cover_art_is_not() {
    let folder = Folder::with_clip(3);
    let streams = "-map 0 -map 0 -s:0 80x60 -disposition:0 0 -disposition:1 default";
    folder.ffmpeg(&format!("-i in.y4m {streams} {H264} two.mkv"));
    assert_has(&folder.run("detect two.mkv"), &["160×120"]);
    folder.write_image("cover.png", SIZE, |_, _| 90);
    folder.ffmpeg("-f lavfi -i sine=d=1 -i cover.png -map 0 -map 1 -c:v copy -disposition:v attached_pic song.flac");
    folder.refuses("detect song.flac", &["no video"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn rtp_is_read_by_its_address_or_its_sdp_file() {
    let folder = Folder::with_clip(10);
    for (is_sdp, format) in [(false, "rtp_mpegts"), (true, "rtp")] {
        // RTP takes a port and the next one.
        let free_pair = |_| {
            let first = UdpSocket::bind("127.0.0.1:0").unwrap();
            let port = first.local_addr().unwrap().port();
            UdpSocket::bind(("127.0.0.1", port.checked_add(1)?)).ok().map(|_| port)
        };
        let port = (0..100).find_map(free_pair).unwrap();
        let url = format!("rtp://127.0.0.1:{port}");
        let sdp = format!(
            "v=0\r\nc=IN IP4 127.0.0.1\r\nm=video {port} RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
        );
        folder.write("in.sdp", sdp);
        let words = format!(
            "-v error -nostdin -readrate 8 -stream_loop -1 -i in.y4m -vf setpts=N/10/TB {H264} -g 2 -f {format} {url}"
        );
        let mut sender = folder.program("ffmpeg", &words).stdout(Stdio::null()).spawn().unwrap();
        let mut receiver =
            folder.command(&format!("detect {} --masks -", if is_sdp { "in.sdp" } else { &url }));
        let mut receiver = receiver.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut start = vec![0; 3 * SIZE.area()];
        // The pipe closes after this, which ends the receiver.
        let read = std::io::Read::read_exact(&mut receiver.stdout.take().unwrap(), &mut start);
        receiver.wait().unwrap();
        sender.kill().and_then(|()| sender.wait()).unwrap();
        assert!(read.is_ok() && start.starts_with(b"YUV4MPEG2 W160 H120"), "{format}");
    }
}

#[test]
fn standard_input_that_is_cut_within_a_frame_says_so() {
    let (folder, clip) = (Folder::new(), clip(SIZE, 4));
    folder.write("cut", &clip[..clip.len() - 100]);
    let output = folder.command("detect -").stdin(File::open(folder.path("cut")).unwrap()).output();
    assert_has(&printed(output.unwrap(), 0), &["3 frames", "warning: standard input is truncated"]);
}

#[test]
#[cfg(unix)]
fn an_output_that_is_a_dangling_link_is_written_at_its_target() {
    let folder = Folder::with_clip(3);
    std::os::unix::fs::symlink("target.y4m", folder.path("link.y4m")).unwrap();
    folder.run("detect in.y4m --masks link.y4m");
    assert!(folder.path("link.y4m").is_symlink());
    assert_eq!(folder.masks("target.y4m", SIZE).len(), 3);
}
