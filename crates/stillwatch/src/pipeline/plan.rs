//! A [`Config`] in the terms of each stage, for one size of frame.

use super::areas::Areas;
use super::zone_sensitivity::leniency;
use crate::{Config, Layout, Rect, Size, StaticModel};
use core::time::Duration;
use stillwatch_adapt::magnification;
use stillwatch_frame::MAX_SCALE;
use stillwatch_gmm_core::{Cone, Params, Shape};
use stillwatch_region::Recipe;
use stillwatch_region::statics::{Policy, Settings};

/// The share of the alarm time that a pixel rests before it can be part of an object. Classifying
/// may take as long again, and so ends before the alarm is due.
const REST_SHARE: f32 = 0.4;
const SHORTEST_REST: f32 = 0.5;
const LONGEST_REST: f32 = 16.0;
const DEFAULT_MIN_AREA_SHARE: f32 = 0.0005;
/// Something this small at the frame's edge is most likely part of somebody outside it.
const CUT_OFF_AREA_SHARE: f32 = 0.005;
const DEFAULT_MAX_AREA_SHARE: f32 = 1.0 / 3.0;
/// How far to either side of an outline its contrast is measured, at 320×240.
const OUTLINE_REACH: f32 = 2.0;

/// Strong highlights come from sun that returns to part of the view. Otherwise they are pale objects.
const EVEN_LIGHT_HIGHLIGHT: f32 = 1.15;

/// What is known about a frame's light.
#[derive(Clone, Copy, Debug, Default)]
pub struct Light {
    pub colourless: bool,
    /// Whether a survey found it to have changed alike all over the view.
    pub even: bool,
    /// Whether a survey found that it had not.
    pub uneven: bool,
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
fn unless_zero<T: Default + PartialEq>(setting: T, otherwise: T) -> T {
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

    /// The long-term mixture's settings. Without colour the cone hides real objects, which is
    /// worth it only while a cloud would otherwise flood the mask.
    pub fn params(&self, light: Light) -> Params {
        let config = &self.config;
        let cone = Cone {
            darkest: config.shadow_ratio,
            brightest: if light.even {
                config.highlight_ratio.min(EVEN_LIGHT_HIGHLIGHT)
            } else {
                config.highlight_ratio
            },
            radius: config.cone_radius,
            slope: config.cone_slope,
            on_grey: light.uneven,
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
            min_sigma: config.min_sigma,
            min_chroma_sigma: config.min_chroma_sigma,
            max_sigma: config.max_sigma,
            initial_sigma: Some(config.initial_sigma).filter(|&sigma| sigma > 0.0),
            sigma_span: Some(config.sigma_span).filter(|&span| span >= 2.0),
            cone: Some(cone).filter(|cone| {
                cone.darkest < cone.brightest && (!light.colourless || light.uneven)
            }),
        }
    }

    /// The short-term mixture must absorb an object well before its alarm is due.
    pub fn short_learning_time(&self) -> f32 {
        let absorbed_after = -libm::logf(self.config.background_share);
        self.config.short_learning_time.min(self.rest_time().as_secs_f32() / absorbed_after)
    }

    fn rest_time(&self) -> Duration {
        let alarms = self
            .areas
            .watched()
            .map(|(_, zone)| unless_zero(zone.alarm_after, self.config.alarm_after));
        let soonest = alarms.reduce(f32::min).unwrap_or(self.config.alarm_after);
        seconds((REST_SHARE * soonest).clamp(SHORTEST_REST, LONGEST_REST))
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

    fn share_of_frame(&self, share: f32) -> usize {
        (share * self.layout.size().area() as f32) as usize
    }

    /// The fewest input pixels of an object outside zones that say otherwise.
    pub fn min_area(&self) -> usize {
        unless_zero(self.config.min_area as usize, self.share_of_frame(DEFAULT_MIN_AREA_SHARE))
    }

    pub fn static_settings(&self) -> Settings {
        let (config, zones) = (&self.config, self.config.zones.iter());

        let smallest = zones
            .map(|zone| unless_zero(zone.min_area as usize, usize::MAX))
            .fold(self.min_area(), usize::min);
        // Things too small to report are still told from ghosts.
        let smallest = smallest.min(self.share_of_frame(DEFAULT_MIN_AREA_SHARE));
        Settings {
            min_area: (smallest / (self.scale * self.scale)).max(6),
            reach: stillwatch_adapt::scaled_length(OUTLINE_REACH, self.size),
            rest_time: self.rest_time(),
            warm_up: seconds(config.warm_up),
            chamfer_ratio: config.chamfer_ratio,
            ghost_test: config.ghost_test,
            absorb_unclassified: config.static_model == StaticModel::Complementary,
            absorb_after: Some(seconds(config.absorb_after)).filter(|limit| !limit.is_zero()),
        }
    }

    /// Whether a box reaches the frame's edge, or the black margins that analogue video has at its sides.
    fn is_cut_off(&self, bounds: Rect) -> bool {
        let (margin, Size { width, height }) = (self.size.width / 40, self.size);
        bounds.x <= margin
            || bounds.right() + margin >= width
            || bounds.y == 0
            || bounds.bottom() >= height
    }

    /// An analysed box in input pixels.
    pub fn to_input(&self, bounds: Rect) -> Rect {
        bounds.enlarged(self.scale, self.layout.size())
    }
}

impl Policy for Plan {
    fn rule(&self, bounds: Rect, area: usize) -> Option<(Option<usize>, Duration)> {
        let (config, area) = (&self.config, area.saturating_mul(self.scale * self.scale));
        let usual_max =
            unless_zero(config.max_area as usize, self.share_of_frame(DEFAULT_MAX_AREA_SHARE));
        let fits = |min: u32, max: u32| {
            (unless_zero(min as usize, self.min_area())..=unless_zero(max as usize, usual_max))
                .contains(&area)
        };
        let slivers = self.share_of_frame(CUT_OFF_AREA_SHARE);
        if config.min_area == 0
            && area < slivers
            && self.is_cut_off(bounds)
            && config.zones.iter().all(|zone| zone.min_area == 0)
        {
            return None;
        }
        if self.areas.is_whole_frame() {
            return fits(0, 0).then(|| (None, seconds(config.alarm_after)));
        }
        let centre = self.to_input(bounds).centre();
        let (id, zone) = self
            .areas
            .watched()
            .find(|(_, zone)| fits(zone.min_area, zone.max_area) && zone.contains(centre))?;
        Some((Some(id), seconds(unless_zero(zone.alarm_after, config.alarm_after))))
    }
}
