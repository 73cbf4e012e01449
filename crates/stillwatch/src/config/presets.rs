//! Named configs.

use super::{BackgroundModel, Config, ConfigError, SlowLearning, StaticModel};
use alloc::borrow::ToOwned;

impl Config {
    /// The names that [`preset`](Self::preset) knows.
    pub const PRESETS: &[&str] = &[
        "default",
        "embedded",
        "sgmm",
        "sgmm-sod",
        "dual",
        "cube",
        "classic",
        #[cfg(feature = "alternatives")]
        "kde",
        #[cfg(feature = "alternatives")]
        "histogram",
        #[cfg(feature = "alternatives")]
        "block-motion",
    ];

    /// The config of this name.
    pub fn preset(name: &str) -> Result<Self, ConfigError> {
        Ok(match name {
            "default" => Self::default(),
            "embedded" => Self::embedded(),
            "sgmm" => Self::sgmm(),
            "sgmm-sod" => Self::sgmm_sod(),
            "dual" => Self::dual(),
            "cube" => Self::cube(),
            "classic" => Self::classic(),
            "kde" => Self::kde(),
            "histogram" => Self::histogram(),
            "block-motion" => Self::block_motion(),
            _ => return Err(ConfigError::UnknownPreset(name.to_owned())),
        })
    }

    fn embedded() -> Self {
        Self {
            reduction: 2,
            // Reducing averages away the noise that the cone allows for.
            cone_radius: 0.25,
            cone_slope: 0.03,
            analysis_pixels: 130_000,
            modes: 2,
            ..Self::default()
        }
    }

    /// Heras Evangelio (2014), chapter 3.
    fn sgmm() -> Self {
        Self {
            modes: 5,
            learning_time: 40.0,
            slow_learning: SlowLearning::None,
            training_time: 40.0,
            background_share: 0.6,
            threshold: 3.0,
            chroma_weight: 2,
            brightness_noise: 0.0,
            min_sigma: 6.0,
            max_sigma: 45.0,
            sigma_span: 3.0,
            shadow_ratio: 0.85,
            highlight_ratio: 1.1,
            cone_radius: 1.0,
            cone_slope: 0.0,
            texture_check: false,
            displacement_check: false,
            stabilise: false,
            follow_light: false,
            follow_restlessness: false,
            vote_radius: 2.0,
            closing_radius: 0.0,
            largest_hole: 0.0,
            smoothing_radius: 0.0,
            scale_filters: false,
            static_model: StaticModel::Off,
            motion: false,
            ..Self::default()
        }
    }

    /// Heras Evangelio (2014), chapter 5.
    fn sgmm_sod() -> Self {
        Self {
            static_model: StaticModel::Complementary,
            learning_time: 100.0,
            learning_interval: 0.32,
            training_time: 2.0,
            // With one floor for all brightnesses, a dark bag on a dark floor is lost.
            min_sigma: 3.5,
            brightness_noise: 0.04,
            background_share: 0.65,
            owner_distance: 0.0,
            ghost_test: false,
            light_test: false,
            scenery_test: false,
            excuse_people: false,
            ..Self::sgmm()
        }
    }

    /// Heras Evangelio (2014), chapter 4.
    fn dual() -> Self {
        Self { static_model: StaticModel::Dual, ..Self::sgmm_sod() }
    }

    /// Santoyo-Morales and Hasimoto-Beltran (2014).
    fn cube() -> Self {
        Self {
            cube: true,
            per_channel: true,
            min_sigma: 2.0,
            min_chroma_sigma: 2.3,
            // The roots of the χ² limits 10.83 and 7.88.
            threshold: 3.291,
            chroma_threshold: 2.807,
            slow_learning: SlowLearning::Streak,
            foreground_learning_time: 8.0,
            shadow_ratio: 0.7,
            highlight_ratio: 1.3,
            cone_radius: 0.0,
            cone_slope: 0.02,
            ..Self::classic()
        }
    }

    /// Elgammal, Harwood and Davis (2000).
    fn kde() -> Self {
        Self {
            background_model: BackgroundModel::Kde,
            // The window takes 300 bytes a pixel.
            analysis_pixels: 500_000,
            modes: 2,
            learning_time: 20.0,
            slow_learning: SlowLearning::Mask,
            training_time: 2.0,
            threshold: 4.0,
            min_sigma: 6.0,
            max_sigma: 16.0,
            ..Self::classic()
        }
    }

    fn histogram() -> Self {
        Self { background_model: BackgroundModel::Histogram, ..Self::kde() }
    }

    fn block_motion() -> Self {
        Self {
            background_model: BackgroundModel::BlockMotion,
            // Blocks of 8 pixels, and a search of 7, suit pictures of about this size.
            analysis_pixels: 130_000,
            vote_radius: 1.0,
            closing_radius: 5.0,
            largest_hole: 0.2,
            smoothing_radius: 2.0,
            ..Self::kde()
        }
    }

    /// Stauffer and Grimson (1999).
    fn classic() -> Self {
        Self {
            initial_sigma: 11.0,
            sigma_span: 0.0,
            prior: 0.0,
            threshold: 2.5,
            shadow_ratio: 1.0,
            highlight_ratio: 1.0,
            ..Self::sgmm()
        }
    }
}
