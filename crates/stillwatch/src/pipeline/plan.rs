//! A [`Config`] in the terms of each stage, for one size of frame.

use super::areas::Areas;
use super::zone_sensitivity::leniency;
use crate::{Config, Layout, Rect, Size};
use core::time::Duration;
use stillwatch_adapt::magnification;
use stillwatch_frame::MAX_SCALE;
use stillwatch_gmm_core::{Cone, Params, Shape};
use stillwatch_region::Recipe;

/// With a state machine, the most of the alarm time that a pixel rests before it can be part of a
/// region. Classifying may take as long again, and so ends before the alarm is due.
const STATIC_SHARE: f32 = 0.4;
const SHORTEST_STATIC_TIME: f32 = 0.5;
/// Thresholds are as set at this mean luma and above, and fall with the light to this share.
const DAYLIGHT: f32 = 90.0;
const DIMMEST: f32 = 0.4;
/// They never fall so far that this much noise would pass them.
const TOLERABLE_NOISE: f32 = 2.5;

/// Strong highlights are left over from a change of light. Otherwise they are pale objects.
const STEADY_HIGHLIGHT: f32 = 1.15;

/// What is known about a frame's light.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conditions {
    pub colourless: bool,
    /// Whether it is known not to have changed lately.
    pub steady_light: bool,
    /// Its mean luma and its noise, where they were measured.
    pub exposure: Option<(f32, f32)>,
}

impl Conditions {
    /// The factor on thresholds that are set in grey levels.
    pub fn dimness(self) -> f32 {
        self.exposure.map_or(1.0, |(luma, noise)| {
            (luma / DAYLIGHT).max(noise / TOLERABLE_NOISE).clamp(DIMMEST, 1.0)
        })
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub config: Config,
    pub layout: Layout,
    pub areas: Areas,
    /// Input pixels along each side of an analysed one.
    pub scale: usize,
    /// The size that is analysed.
    pub size: Size,
}

pub fn seconds(seconds: f32) -> Duration {
    // Settings are typed in decimals, so rounding to microseconds undoes the error of an `f32`.
    Duration::from_micros(libm::round(f64::from(seconds) * 1e6) as u64)
}

/// The first of these settings that is not zero.
pub fn unless_zero<T: Default + PartialEq>(setting: T, otherwise: T) -> T {
    if setting == T::default() { otherwise } else { setting }
}

impl Plan {
    pub fn new(layout: Layout, mut config: Config) -> Self {
        config.tracking |= config.needs_tracking() || config.detections;
        let areas = Areas::new(&config, layout.size());
        let limit = unless_zero(config.analysis_pixels as usize, usize::MAX);
        let scale = (config.reduction as usize..MAX_SCALE)
            .find(|&scale| layout.size().reduced(scale).area() <= limit)
            .unwrap_or(MAX_SCALE);
        Self { config, layout, areas, scale, size: layout.size().reduced(scale) }
    }

    pub fn colour(&self) -> bool {
        self.layout.format.has_colour()
    }

    pub fn frame_period(&self) -> Duration {
        Duration::from_secs_f64(1.0 / f64::from(self.config.frame_rate))
    }

    pub fn shape(&self) -> Shape {
        Shape {
            modes: self.config.modes as usize,
            colour: self.colour(),
            per_channel: self.config.per_channel,
        }
    }

    /// The long-term mixture's settings. Without colour the cone would hide real objects.
    pub fn params(&self, conditions: Conditions) -> Params {
        let config = &self.config;
        let cone = Cone {
            darkest: config.shadow_ratio,
            brightest: config.highlight_ratio.min(if conditions.steady_light {
                STEADY_HIGHLIGHT
            } else {
                f32::MAX
            }),
            radius: config.cone_radius,
            slope: config.cone_slope,
            on_grey: false,
        };
        Params {
            learning_time: config.learning_time,
            slowed_learning_time: config.foreground_learning_time,
            training_time: config.training_time,
            background_share: config.background_share,
            prior: config.prior,
            threshold: config.threshold * leniency(config.sensitivity),
            chroma_threshold: config.chroma_threshold * leniency(config.sensitivity),
            chroma_weight: config.chroma_weight as u8,
            brightness_noise: config.brightness_noise,
            min_sigma: config.min_sigma * conditions.dimness(),
            min_chroma_sigma: config.min_chroma_sigma,
            max_sigma: config.max_sigma,
            initial_sigma: Some(config.initial_sigma).filter(|&sigma| sigma > 0.0),
            sigma_span: Some(config.sigma_span).filter(|&span| span >= 2.0),
            cone: Some(cone).filter(|cone| cone.darkest < cone.brightest && !conditions.colourless),
        }
    }

    /// The short-term mixture must absorb an object well before its alarm is due.
    pub fn short_learning_time(&self) -> f32 {
        let absorbed_after = -libm::logf(self.config.background_share);
        self.config.short_learning_time.min(self.static_time().as_secs_f32() / absorbed_after)
    }

    /// Equation 5.2 of the thesis: half of the time between the two mixtures absorbing an object.
    pub fn static_time(&self) -> Duration {
        let alarms = self
            .areas
            .watched()
            .map(|(_, zone)| unless_zero(zone.alarm_after, self.config.alarm_after));
        let soonest = alarms.reduce(f32::min).unwrap_or(self.config.alarm_after);
        let lag = self.config.learning_time - self.config.short_learning_time;
        let half = -libm::logf(self.config.background_share) * lag / 2.0;
        seconds(half.min(STATIC_SHARE * soonest).max(SHORTEST_STATIC_TIME))
    }

    pub fn recipe(&self) -> Recipe {
        let config = &self.config;
        let factor = if config.scale_filters { magnification(self.size) } else { 1.0 };
        let radius =
            |radius: f32| (libm::roundf(radius * factor) as usize).max(usize::from(radius > 0.0));
        Recipe {
            vote_radius: radius(config.vote_radius),
            vote_share: config.vote_share,
            closing_radius: radius(config.closing_radius),
            largest_hole: (config.largest_hole * self.size.area() as f32) as usize,
            smoothing_radius: radius(config.smoothing_radius),
        }
    }

    /// An analysed box in input pixels.
    pub fn to_input(&self, bounds: Rect) -> Rect {
        bounds.enlarged(self.scale, self.layout.size())
    }
}
