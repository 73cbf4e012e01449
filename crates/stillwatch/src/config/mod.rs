//! Settings. The command, config files, C and Python all use the keys that are defined here.

mod error;
mod keyed;
mod line;
mod mog2;
mod presets;
mod retired;
pub(crate) mod shape;
mod value;
mod zone;

pub use error::ConfigError;
pub use keyed::Setting;
pub use line::{Line, MAX_LINES};
pub use shape::Anchor;
pub use value::{BackgroundModel, SlowLearning, StaticModel};
pub use zone::{MAX_ZONE_CORNERS, MAX_ZONES, Zone};

use crate::Size;
use alloc::{borrow::ToOwned, string::String, vec::Vec};
use keyed::{Keyed, keyed};
use shape::Shape;

keyed! {
    /// All of a detector's settings. Times are in seconds, and colours in levels of 0 to 255.
    ///
    /// ```
    /// let mut config = stillwatch::Config::preset("sgmm-sod")?;
    /// config.alarm_after = 60.0;
    /// config.set("zone.door.polygon", "0,0 100,0 100,80 0,80")?;
    /// assert_eq!(config.get("alarm_after")?, "60");
    /// assert!(config.set("alarm_afer", "5").unwrap_err().to_string().contains("alarm_after"));
    /// # Ok::<(), stillwatch::ConfigError>(())
    /// ```
    Config beside {
        /// The areas in which events are reported. With none, or only ignored ones, that is the whole frame.
        zones: Vec<Zone>,
        /// The lines whose crossings are reported.
        lines: Vec<Line>,
    }

    "Everyday":
    /// From 0 to 1. Higher finds fainter objects and gives more false pixels.
    LIVE sensitivity: f32 = 0.5, 0..=1;
    /// Seconds that a new object rests, with its owner away, before it is reported as abandoned.
    LIVE alarm_after: f32 = 30.0, 1..=1e7;
    /// How far from an object its owner still attends it, as a share of their height. Zero raises alarms whoever is near.
    LIVE owner_distance: f32 = 0.5, 0..=100;
    /// Seconds after which an object at rest becomes part of the scene. Zero is never.
    LIVE absorb_after: f32 = 0.0, 0..=1e7;
    /// The fewest input pixels of an object that is reported. Zero is a 2,000th of the frame, or a 200th at its edge.
    LIVE min_area: u32 = 0, 0..=1e8;
    /// The most input pixels of an object that is reported. Zero is a third of the frame.
    LIVE max_area: u32 = 0, 0..=1e8;

    "Stream and speed":
    /// Frames a second, for frames that have no timestamp.
    LIVE frame_rate: f32 = 25.0, 0.001..=10_000;
    /// Seconds from the start in which the scene is first learnt.
    LIVE warm_up: f32 = 2.0, 0..=3600;
    /// Threads that share each frame. With 1, the caller's does all the work.
    FIXED threads: u32 = 1, 1..=256;
    /// Frames are reduced by at least this factor along each side before analysis.
    FIXED reduction: u32 = 1, 1..=64;
    /// The most pixels to analyse. Larger frames are reduced by a whole factor. Zero is no limit.
    FIXED analysis_pixels: u32 = 0, 0..=1e8;

    "Background model":
    /// What finds the foreground: the `mixture`, `kde`, `histogram` or `block-motion`.
    FIXED background_model: BackgroundModel = BackgroundModel::Mixture;
    /// Gaussian modes for each pixel.
    FIXED modes: u32 = 3, 2..=5;
    /// Gives each of Y, Cb and Cr its own variance and test.
    FIXED per_channel: bool = false;
    /// Seconds over which the background's past fades to 1/e.
    LIVE learning_time: f32 = 20.0, 0.01..=1e6;
    /// The same for the pixels that `slow_learning` chooses.
    LIVE foreground_learning_time: f32 = 200.0, 0.01..=1e6;
    /// Which pixels learn at `foreground_learning_time`: `none`, those of the cleaned `mask`, or those on a `streak` of four foreground frames.
    FIXED slow_learning: SlowLearning = SlowLearning::Mask;
    /// Seconds from the start during which all frames so far count equally.
    LIVE training_time: f32 = 5.0, 0..=1e6;
    /// Seconds between updates of a pixel's model. Every frame is still classified. Zero updates on each.
    LIVE learning_interval: f32 = 0.64, 0..=10;
    /// The share of a pixel's weight that its background modes hold.
    LIVE background_share: f32 = 0.75, 0.01..=0.99;
    /// Modes that match less than this share of the time are pruned.
    LIVE prior: f32 = 0.05, 0..=0.2;
    /// Standard deviations within which a pixel matches a mode, at a `sensitivity` of 0.5.
    LIVE threshold: f32 = 2.7, 0.5..=5.6;
    /// The same for chroma, with `per_channel`.
    LIVE chroma_threshold: f32 = 2.7, 0.5..=5.6;
    /// How many times a squared chroma difference counts beside one of luma.
    LIVE chroma_weight: u32 = 4, 1..=16;
    /// Noise that grows with brightness, as a share of the luma.
    LIVE brightness_noise: f32 = 0.04, 0..=0.088;
    /// The least standard deviation of a mode.
    LIVE min_sigma: f32 = 3.5, 0.5..=45;
    /// The same for chroma, with `per_channel`.
    LIVE min_chroma_sigma: f32 = 2.3, 0.5..=45;
    /// The greatest standard deviation of a mode.
    LIVE max_sigma: f32 = 10.0, 0.5..=45;
    /// The standard deviation of new modes. Zero estimates it and keeps it fitted to the scene.
    LIVE initial_sigma: f32 = 0.0, 0..=45;
    /// Modes split at this multiple of the initial standard deviation. Below 2, none does.
    LIVE sigma_span: f32 = 0.0, 0..=100;

    "Shadows, light and shake":
    /// The lowest share of the background's brightness that can be shadow.
    LIVE shadow_ratio: f32 = 0.4, 0..=1;
    /// The highest multiple of the background's brightness that can be highlight. With `follow_light`, it is 1.15 at most while the light is steady.
    LIVE highlight_ratio: f32 = 1.7, 1..=1.98;
    /// Standard deviations by which the colour of a shadow or highlight may be off.
    LIVE cone_radius: f32 = 0.5, 0..=2.8;
    /// The further share of its brightness by which it may be off.
    LIVE cone_slope: f32 = 0.04, 0..=0.35;
    /// Takes a shadow or highlight for an object where its texture is not the background's.
    FIXED texture_check: bool = true;
    /// Drops foreground whose colours are all found in the background right beside it.
    FIXED displacement_check: bool = true;
    /// Makes up for camera shake.
    FIXED stabilise: bool = true;
    /// Follows sun, shade, lamps, exposure and white balance, and reports changes of the whole scene.
    FIXED follow_light: bool = true;
    /// Lowers the sensitivity of pixels that leaves, water or noise keep restless.
    FIXED follow_restlessness: bool = true;
    /// Models the means of cubes of 5 by 5 pixels and 5 frames, instead of pixels.
    FIXED cube: bool = false;

    "Mask clean-up":
    /// The radius of the vote that removes specks from the mask. Zero skips it.
    LIVE vote_radius: f32 = 1.0, 0..=15;
    /// The share of its window that this vote needs. A half makes it a median.
    LIVE vote_share: f32 = 0.5, 0..=1;
    /// Gaps in the mask up to twice this wide are closed.
    LIVE closing_radius: f32 = 2.0, 0..=15;
    /// Holes in the mask up to this share of the frame are filled.
    LIVE largest_hole: f32 = 0.03, 0..=1;
    /// The radius of a last median. Zero skips it.
    LIVE smoothing_radius: f32 = 2.0, 0..=15;
    /// Takes these radii as pixels at 320×240, and scales them with the frame.
    LIVE scale_filters: bool = true;

    "Objects at rest":
    /// How pixels at rest are found: `off`, by `timers` alone, or with the `complementary` or `dual` models as well.
    FIXED static_model: StaticModel = StaticModel::Timers;
    /// Seconds over which the past fades in the short-term model of `complementary` and `dual`.
    LIVE short_learning_time: f32 = 10.0, 0.01..=1e6;
    /// Heals a ghost as soon as its outline gives it away.
    LIVE ghost_test: bool = true;
    /// Heals a region at rest whose pattern and hue show it to be the background in another light.
    LIVE light_test: bool = true;
    /// Heals a region at rest where the picture keeps changing by itself, as on a screen.
    LIVE scenery_test: bool = true;
    /// Raises no alarm on a region at rest that fidgets like a person, or has a person's shape and size.
    LIVE excuse_people: bool = true;
    /// Weighs the chamfer distances from a region's outline to the edges of the frame and of the background.
    LIVE chamfer_test: bool = true;
    /// How many times nearer one picture's edges must be to a region's outline for a verdict at once.
    LIVE chamfer_ratio: f32 = 1.5, 1..=100;

    "Motion":
    /// Reports the start and end of motion in each zone, and the cells in which it is.
    FIXED motion: bool = true;
    /// Seconds that a blob must last before it counts as motion.
    LIVE motion_delay: f32 = 0.5, 0..=3600;
    /// Seconds without motion after which it has ended.
    LIVE motion_hold: f32 = 2.0, 0..=3600;
    /// Columns in the grid of motion cells.
    FIXED motion_columns: u32 = 22, 1..=256;
    /// Rows in the grid of motion cells.
    FIXED motion_rows: u32 = 18, 1..=256;

    "Tracking":
    /// Follows moving objects, and gives each a box and an id.
    FIXED tracking: bool = false;
    /// Takes boxes from the host's object detector, and tells it where to look. It turns tracking on.
    FIXED detections: bool = false;
    /// Seconds for which a track that is out of sight keeps its id.
    LIVE track_memory: f32 = 3.0, 0..=3600;
    /// Follows tracks within a merged blob by Gaussian clusters, and not by prediction alone.
    LIVE track_clusters: bool = true;
    /// Tells tracks apart by their colours.
    LIVE track_colours: bool = true;
    /// Learns how large a person looks at each row, to mend the boxes of those who are partly hidden.
    LIVE track_perspective: bool = true;

    "Probability and depth":
    /// Keeps each pixel's probability of being foreground, for the host to read.
    FIXED probability: bool = false;
    /// Models the depth plane that comes with each frame, beside the picture.
    FIXED depth: bool = false;
}

impl Config {
    /// Sets one key from text. On an error, nothing changes.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), ConfigError> {
        let Some((key, value)) = retired::successor(key.trim(), value.trim()) else {
            return Ok(());
        };
        if let Some(key) = shape::split::<Zone>(key) {
            shape::set(&mut self.zones, key, value)
        } else if let Some(key) = shape::split::<Line>(key) {
            shape::set(&mut self.lines, key, value)
        } else if let Some(name) = key.strip_prefix(mog2::PREFIX) {
            mog2::set(self, name, value)
        } else {
            keyed::set(self, "", key, value)
        }
    }

    /// The value of one key, as text that [`set`](Self::set) accepts.
    pub fn get(&self, key: &str) -> Result<String, ConfigError> {
        if let Some(key) = shape::split::<Zone>(key) {
            shape::get(&self.zones, key)
        } else if let Some(key) = shape::split::<Line>(key) {
            shape::get(&self.lines, key)
        } else {
            keyed::get(self, "", key)
        }
    }

    /// Removes the zone of this name.
    pub fn remove_zone(&mut self, name: &str) -> Result<(), ConfigError> {
        self.zones.remove(shape::place(&self.zones, name)?);
        Ok(())
    }

    /// Removes the line of this name.
    pub fn remove_line(&mut self, name: &str) -> Result<(), ConfigError> {
        self.lines.remove(shape::place(&self.lines, name)?);
        Ok(())
    }

    /// Every key and its value, those of zones and lines included. Setting them all gives this config again.
    pub fn entries(&self) -> impl Iterator<Item = (String, String)> + '_ {
        let keys = Self::SETTINGS.iter().map(|setting| setting.key.to_owned());
        keys.chain(self.zones.iter().flat_map(shape::keys))
            .chain(self.lines.iter().flat_map(shape::keys))
            .filter_map(|key| self.get(&key).ok().map(|value| (key, value)))
    }

    /// Checks fields that were assigned directly, and settings that must agree with each other.
    pub fn validate(&self) -> Result<(), ConfigError> {
        for &Setting { key, .. } in Self::SETTINGS {
            self.field(key).map_or(Ok(()), |field| value::check(field, key, self.range(key)))?;
        }
        if self.background_model != BackgroundModel::Mixture {
            if !cfg!(feature = "alternatives") {
                return Err(ConfigError::BuiltWithoutAlternatives);
            } else if self.follow_light || self.zones.iter().any(|zone| zone.sensitivity.is_some())
            {
                return Err(ConfigError::NeedsMixture);
            }
        }
        error::ordered(("min_sigma", self.min_sigma.into()), ("max_sigma", self.max_sigma.into()))?;
        shape::areas_in_order("", self.min_area, self.max_area)?;
        shape::validate(&self.zones)?;
        shape::validate(&self.lines)?;
        let has_rules =
            || self.needs_tracking() || self.zones.iter().any(|it| it.sensitivity.is_some());
        if !cfg!(feature = "rules") && has_rules() { Err(ConfigError::NoRules) } else { Ok(()) }
    }

    /// Refuses a zone or line that lies outside frames of `size`, or is in fractions where pixels
    /// are meant. Making a detector checks this too.
    pub fn check_places(&self, size: Size) -> Result<(), ConfigError> {
        self.zones.iter().try_for_each(|zone| zone.check_place(size))?;
        self.lines.iter().try_for_each(|line| line.check_place(size))
    }

    /// The same, but for the zones and lines that `accepted` has too.
    pub(crate) fn check_new_places(&self, size: Size, accepted: &Self) -> Result<(), ConfigError> {
        let mut new = self.clone();
        new.zones.retain(|zone| !accepted.zones.contains(zone));
        new.lines.retain(|line| !accepted.lines.contains(line));
        new.check_places(size)
    }

    /// Whether there is a line or a loitering time, which turn [`tracking`](Self::tracking) on.
    pub fn needs_tracking(&self) -> bool {
        !self.lines.is_empty() || self.zones.iter().any(|it| it.loiter_after > 0.0 && !it.ignore)
    }

    /// The same settings for frames of another size.
    pub(crate) fn stretched(&self, from: Size, to: Size) -> Self {
        let mut config = self.clone();
        shape::stretch_area(&mut config.min_area, from, to);
        shape::stretch_area(&mut config.max_area, from, to);
        config.zones.iter_mut().for_each(|zone| zone.stretch(from, to));
        config.lines.iter_mut().for_each(|line| line.stretch(from, to));
        config
    }

    /// The first setting that cannot change on a running detector, and that `other` changes.
    pub(crate) fn fixed_difference(&self, other: &Self) -> Option<&'static str> {
        let fixed =
            Self::SETTINGS.iter().filter(|setting| !setting.live).map(|setting| setting.key);
        fixed.into_iter().find(|key| self.get(key) != other.get(key))
    }
}
