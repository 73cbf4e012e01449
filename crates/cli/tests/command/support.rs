//! A scratch folder to run the command in, and small videos to run it on.

use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use stillwatch::{Config, Detector, PixelFormat, Range, Size};
use stillwatch_scene::{Actor, Scene};
use tempfile::TempDir;

pub const SIZE: Size = Size::new(160, 120);
pub const RATE: usize = 10;

/// A walker crosses from second 1 to 4, and a bag stands from second 3 to 12.
pub fn scene(size: Size) -> Scene {
    Scene::new(size, 1)
        .with(Actor::bag(20, 18).at(70, 90).during(3.0..12.0))
        .with(Actor::walker(18, 48).path([(1.0, -18, 35), (4.0, 160, 35)]))
}

pub fn time_of(frame: usize) -> f64 {
    frame as f64 / RATE as f64
}

pub fn y4m(tags: &str, size: Size, frames: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let header = format!("YUV4MPEG2 W{} H{} F{RATE}:1 {tags}\n", size.width, size.height);
    let frames = frames.into_iter().flat_map(|frame| [b"FRAME\n".to_vec(), frame].concat());
    header.bytes().chain(frames).collect()
}

/// The first `frames` frames of the scene, as limited-range Y4M.
pub fn clip(size: Size, frames: usize) -> Vec<u8> {
    let scene = scene(size);
    let frame = |index| scene.render(time_of(index)).encode(PixelFormat::I420, Range::Limited);
    y4m("C420jpeg", size, (0..frames).map(|index| frame(index).data().to_vec()))
}

/// The masks that the library gives for the same frames as [`clip`].
pub fn library_masks(size: Size, frames: usize) -> Vec<Vec<u8>> {
    let scene = scene(size);
    let frame = |index| {
        let time = std::time::Duration::from_millis((index * 1000 / RATE) as u64);
        scene.render(time_of(index)).stamped(time).encode(PixelFormat::I420, Range::Limited)
    };
    let mut detector = Detector::new(frame(0).layout(), Config::default()).unwrap();
    let mask =
        |index| detector.apply(&frame(index).frame()).unwrap().to_array().into_iter().collect();
    (0..frames).map(mask).collect()
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder that holds the first `frames` frames of the scene as `in.y4m`.
    pub fn with_clip(frames: usize) -> Self {
        let folder = Self::new();
        folder.write("in.y4m", clip(SIZE, frames));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn write_image(&self, name: &str, size: Size, grey: impl Fn(u32, u32) -> u8) {
        self.write(name, "");
        let image = image::GrayImage::from_fn(size.width as u32, size.height as u32, |x, y| {
            [grey(x, y)].into()
        });
        image.save(self.path(name)).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names in a subfolder, sorted.
    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = self.path(name).read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The frames of a grey Y4M file of `size`, which must be whole.
    pub fn masks(&self, name: &str, size: Size) -> Vec<Vec<u8>> {
        let bytes = self.read(name);
        assert!(
            bytes.starts_with(format!("YUV4MPEG2 W{} H{} ", size.width, size.height).as_bytes())
        );
        let body = &bytes[bytes.iter().position(|&byte| byte == b'\n').unwrap() + 1..];
        assert_eq!(body.len() % (size.area() + 6), 0, "{name} ends within a frame");
        body.chunks(size.area() + 6)
            .map(|it| it.strip_prefix(b"FRAME\n").unwrap().to_vec())
            .collect()
    }

    pub fn events(&self, name: &str) -> Vec<Value> {
        let text = String::from_utf8(self.read(name)).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// `program` with `words` split at spaces, to be run in this folder.
    pub fn program(&self, program: &str, words: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).args(words.split_whitespace());
        command
    }

    pub fn command(&self, words: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_stillwatch"), words)
    }

    /// Runs the command, which must succeed, and returns all that it printed.
    pub fn run(&self, words: &str) -> String {
        printed(self.command(words).output().unwrap(), 0)
    }

    /// Runs the command, which must fail with a message that has all of `parts`.
    pub fn refuses(&self, words: &str, parts: &[&str]) {
        assert_has(&printed(self.command(words).output().unwrap(), 1), parts);
    }

    /// Runs ffmpeg, and returns its standard output.
    pub fn ffmpeg(&self, words: &str) -> Vec<u8> {
        let output = self.program("ffmpeg", &format!("-v error -y {words}")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    /// The values that ffprobe gives for `entries`, such as `stream=width,height`.
    pub fn probe(&self, name: &str, entries: &str) -> Vec<String> {
        let words = format!("-v error -show_entries {entries} -of default=nw=1:nk=1 {name}");
        printed(self.program("ffprobe", &words).output().unwrap(), 0)
            .lines()
            .map(String::from)
            .collect()
    }
}

#[track_caller]
pub fn printed(output: Output, status: i32) -> String {
    let text = String::from_utf8_lossy_owned([output.stdout, output.stderr].concat());
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text:?} lacks one of {parts:?}");
}

/// Checks that the masks are of the scene: the walker is found in frame 25, and little else.
#[track_caller]
pub fn assert_finds_the_walker(masks: &[Vec<u8>], size: Size) {
    let mut confusion = stillwatch_metrics::Confusion::default();
    confusion.add(&masks[25], scene(size).truth(2.5).to_array().as_slice().unwrap());
    let score = stillwatch_metrics::Measure::FMeasure.of(&confusion).unwrap();
    assert!(score > 0.8, "F is {score}");
}
