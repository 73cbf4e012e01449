//! Plays a scene to a detector, and measures what comes out.

use std::ops::Range;
use stillwatch::{Config, Detector, Event, EventKind, Layout, Mask, PixelFormat, Rect, Size};
use stillwatch_scene::{Actor, Image, Scene};

pub const SIZE: Size = Size::new(160, 120);
pub const LAYOUT: Layout = Layout::new(PixelFormat::I420, SIZE.width, SIZE.height);
pub const BAG: Rect = Rect::new(70, 84, 18, 16);
/// The presets that need no empty scene to report objects.
pub const OBJECT_PRESETS: [&str; 2] = ["default", "sgmm-sod"];

/// All but `block-motion`, which sees only what differs from the last frame by more than noise.
pub fn presets_with_a_background() -> impl Iterator<Item = &'static &'static str> {
    Config::PRESETS.iter().filter(|&&preset| preset != "block-motion")
}

pub fn square() -> Scene {
    Scene::new(SIZE, 7)
}

pub fn bag(life: Range<f64>) -> Actor {
    Actor::bag(BAG.width, BAG.height).at(BAG.x as i32, BAG.y as i32).during(life)
}

/// Someone who crosses the view from the left in `times`, passing in front of [`BAG`].
pub fn walker(times: Range<f64>) -> Actor {
    Actor::walker(20, 52)
        .path([(times.start, -20, 54), (times.end, 160, 54)])
        .shadow(0.7)
        .during(times)
}

/// A preset with an alarm time of 5 s.
pub fn config(preset: &str) -> Config {
    let mut config = Config::preset(preset).unwrap();
    config.alarm_after = 5.0;
    config
}

pub struct Run {
    pub detector: Detector,
    /// All events but those of motion.
    pub events: Vec<Event>,
    /// Those.
    pub motion: Vec<EventKind>,
    pub rate: f64,
    pub time: f64,
}

impl Run {
    pub fn new(preset: &str) -> Self {
        Self::with(config(preset))
    }

    pub fn with(config: Config) -> Self {
        Self {
            detector: Detector::new(LAYOUT, config).unwrap(),
            events: Vec::new(),
            motion: Vec::new(),
            rate: 25.0,
            time: 0.0,
        }
    }

    pub fn at_rate(self, rate: f64) -> Self {
        Self { rate, ..self }
    }

    pub fn show(&mut self, image: &Image) {
        self.detector.apply(&image.i420().frame()).unwrap();
        for event in self.detector.events() {
            match event.kind {
                EventKind::MotionStart | EventKind::MotionEnd => self.motion.push(event.kind),
                _ => self.events.push(*event),
            }
        }
    }

    /// Plays `film` up to `end`, and hands each frame's time and mask to `check`.
    pub fn watch(
        &mut self,
        end: f64,
        film: impl Fn(f64) -> Image,
        mut check: impl FnMut(f64, Mask<'_>),
    ) {
        while self.time < end - 1e-6 {
            self.show(&film(self.time));
            check(self.time, self.detector.mask());
            self.time += 1.0 / self.rate;
        }
    }

    pub fn play(&mut self, end: f64, scene: &Scene) {
        self.watch(end, |time| scene.render(time), |_, _| ());
    }

    /// Plays `film` up to `end`, and scores the masks against the actors of `scene`.
    pub fn score(&mut self, end: f64, scene: &Scene, film: impl Fn(f64) -> Image) -> Score {
        let mut score = Score::default();
        self.watch(end, film, |time, mask| score.add(scene, time, mask));
        score
    }

    pub fn kinds(&self) -> Vec<EventKind> {
        self.events.iter().map(|event| event.kind).collect()
    }

    pub fn share_of(&self, area: Rect) -> f64 {
        share(self.detector.mask(), area)
    }
}

/// The share of `area` that is foreground.
pub fn share(mask: Mask<'_>, area: Rect) -> f64 {
    let set = area.rows().flat_map(|y| area.columns().filter(move |&x| mask.get(x, y))).count();
    set as f64 / area.area() as f64
}

#[derive(Debug, Default)]
pub struct Score {
    hits: usize,
    misses: usize,
    /// The most pixels in any one mask that lay well clear of every actor.
    pub most_strays: usize,
}

impl Score {
    pub fn add(&mut self, scene: &Scene, time: f64, mask: Mask<'_>) {
        let (truth, size) = (scene.truth(time), scene.size());
        let mut strays = 0;
        for y in 0..size.height {
            for x in truth.runs(y).flatten() {
                *(if mask.get(x, y) { &mut self.hits } else { &mut self.misses }) += 1;
            }
            strays += mask
                .runs(y)
                .flatten()
                .filter(|&x| truth.count_in(Rect::new(x, y, 1, 1).grown(6, size)) == 0)
                .count();
        }
        self.most_strays = self.most_strays.max(strays);
    }

    pub fn recall(&self) -> f64 {
        self.hits as f64 / (self.hits + self.misses) as f64
    }

    #[track_caller]
    pub fn assert_clean(&self) {
        assert!(self.most_strays <= SIZE.area() / 100, "{self:?}");
    }

    #[track_caller]
    pub fn assert_found_and_clean(&self) {
        assert!(self.recall() > 0.8, "{self:?}");
        self.assert_clean();
    }
}

pub fn seconds(event: &Event) -> f64 {
    event.time.as_secs_f64()
}

/// How far `time` is through `span`, from 0 before it to 1 after it.
pub fn progress(time: f64, span: Range<f64>) -> f32 {
    ((time - span.start) / (span.end - span.start)).clamp(0.0, 1.0) as f32
}
