//! Whole detectors on generated scenes, as a table: by preset, format, size, scene and setting.
//!
//! A detector's cost depends on its state, so each case plays the same seconds of film from the
//! start, and criterion's repeats of one step would not do.

use std::hint::black_box;
use std::time::{Duration, Instant};
use stillwatch::{Bitmap, Config, Detector, Layout, PixelFormat, Size};
use stillwatch_scene::{Actor, Scene, hash};

const USUAL: Size = Size::new(640, 360);
/// Distinct frames, which are played back and forth.
const FILM: usize = 24;
const STRETCH_FRAMES: usize = 2 * FILM;
/// Ten seconds, after which ghosts are no longer looked for in every frame.
const WARM_UP_STRETCHES: usize = 5;
const TIMED_STRETCHES: usize = 9;

#[derive(Clone)]
struct Case {
    name: String,
    config: Config,
    layout: Layout,
    walkers: usize,
    noise: f32,
    shake: u64,
    ignored_share: f32,
}

impl Case {
    fn new(name: impl ToString, change: impl FnOnce(&mut Self)) -> Self {
        let layout = Layout::new(PixelFormat::Nv12, USUAL.width, USUAL.height);
        let mut case = Self {
            name: name.to_string(),
            config: Config::default(),
            layout,
            walkers: 3,
            noise: 2.0,
            shake: 0,
            ignored_share: 0.0,
        };
        change(&mut case);
        case
    }

    fn sized(size: Size, suffix: &str, settings: &[(&str, &str)]) -> Self {
        Self::new(format!("{size}{suffix}"), |case| {
            (case.layout.width, case.layout.height) = (size.width, size.height);
            settings.iter().for_each(|(key, value)| case.config.set(key, value).unwrap());
        })
    }

    /// A warm detector. Each call plays a stretch of frames, and gives its nanoseconds a pixel.
    fn player(&self) -> impl FnMut() -> f64 + Send + use<> {
        let Layout { format, width, height } = self.layout;
        let scene = (0..self.walkers).fold(
            Scene::new(self.layout.size(), 1).noise(self.noise),
            |scene, index| {
                let (x, y) = (
                    (index * 37 % 100 * width / 110) as i32,
                    ((30 + index * 13 % 35) * height / 100) as i32,
                );
                scene.with(
                    Actor::walker(height / 8, height / 3)
                        .path([(0.0, x, y), (1.0, x + width as i32 / 8, y)])
                        .shadow(0.7),
                )
            },
        );
        let jolt = |frame: usize, axis| {
            (hash([frame as u64, axis]) % (2 * self.shake + 1)) as isize - self.shake as isize
        };
        let shot = |frame| scene.render(frame as f64 / 25.0).shift(jolt(frame, 0), jolt(frame, 1));
        let film: Vec<_> =
            (0..FILM).map(|frame| shot(frame).encode(format, format.usual_range())).collect();

        let mut detector = Detector::new(self.layout, self.config.clone()).unwrap();
        detector
            .set_empty_scene(&scene.backdrop().encode(format, format.usual_range()).frame())
            .unwrap();
        let ignored = Bitmap::from_fn(self.layout.size(), |_, y| {
            (y as f32) < self.ignored_share * height as f32
        })
        .unwrap();
        detector.set_ignore_mask(Some(&ignored)).unwrap();
        let (mut mask, mut indices) = (vec![0; width * height], 0..);
        let mut play = move || {
            let start = Instant::now();
            for index in indices.by_ref().take(STRETCH_FRAMES) {
                let forwards = index % (2 * FILM);
                let frame = film[forwards.min(2 * FILM - 1 - forwards)].frame();
                let frame = frame.with_timestamp(Duration::from_millis(40 * index as u64));
                detector.apply(&frame).unwrap().write_to(&mut mask, width).unwrap();
            }
            start.elapsed().as_nanos() as f64 / (STRETCH_FRAMES * width * height) as f64
        };
        (0..WARM_UP_STRETCHES).for_each(|_| _ = play());
        play
    }
}

fn median(measure: impl FnMut() -> f64) -> f64 {
    let mut values: Vec<_> = std::iter::repeat_with(measure).take(TIMED_STRETCHES).collect();
    *values.select_nth_unstable_by(TIMED_STRETCHES / 2, f64::total_cmp).1
}

/// The speed-up from a second thread, and that from two whole detectors, which is the machine's limit.
fn scaling(size: Size) -> [f64; 2] {
    let [mut alone, mut other, mut shared] =
        ["1", "1", "2"].map(|threads| Case::sized(size, "", &[("threads", threads)]).player());
    let threads = median(|| alone() / shared());
    let limit = median(|| {
        let usual = alone();
        std::thread::scope(|scope| {
            let beside = scope.spawn(&mut other);
            usual / alone() + usual / beside.join().unwrap()
        })
    });
    [threads, limit]
}

/// Gigabytes a second that one thread reads from memory.
fn bandwidth() -> f64 {
    let words = vec![1_u64; 64 << 20];
    let start = Instant::now();
    black_box(black_box(&words).iter().fold(0, |any, word| any | word));
    size_of_val(&words[..]) as f64 / start.elapsed().as_nanos() as f64
}

fn main() {
    let [small, full_hd, ultra_hd] =
        [Size::new(160, 120), Size::new(1920, 1080), Size::new(3840, 2160)];
    let mut cases: Vec<_> = Config::PRESETS
        .iter()
        .map(|name| {
            Case::new(format!("`{name}`"), |case| case.config = Config::preset(name).unwrap())
        })
        .collect();
    let other_formats = PixelFormat::ALL.into_iter().filter(|&format| format != PixelFormat::Nv12);
    cases.extend(other_formats.map(|format| Case::new(format, |case| case.layout.format = format)));
    cases.extend([
        Case::new("Nobody", |case| case.walkers = 0),
        Case::new("20 walkers", |case| case.walkers = 20),
        Case::new("Noise of 10 levels", |case| case.noise = 10.0),
        Case::new("Shake of 6 pixels", |case| case.shake = 6),
        Case::new("90% ignored", |case| case.ignored_share = 0.9),
        Case::new("Tracking", |case| case.config.tracking = true),
        Case::new("Probability map", |case| case.config.probability = true),
        Case::sized(small, "", &[]),
        Case::sized(full_hd, "", &[]),
        Case::sized(ultra_hd, "", &[]),
        Case::sized(ultra_hd, ", analysed at 960×540", &[("analysis_pixels", "600000")]),
    ]);

    let filter = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    println!("| Case | ns a pixel | Bytes a pixel |\n|---|---|---|");
    for case in cases.iter().filter(|case| case.name.contains(&filter)) {
        let (time, pixels) = (median(case.player()), case.layout.size().area() as f64);
        let bytes = Detector::memory_needed(case.layout, &case.config).unwrap() as f64 / pixels;
        println!("| {} | {time:.2} | {bytes:.1} |", case.name);
    }
    let [threads, limit] = scaling(full_hd);
    println!(
        "\nAt {full_hd}, two threads give {threads:.2}×, and two separate detectors {limit:.2}×."
    );
    println!("One thread reads {:.0} GB a second from memory.", bandwidth());
}
