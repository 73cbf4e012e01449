//! The parameters of OpenCV's MOG2, as keys that set their nearest settings.
//!
//! Variances are scaled so that MOG2's defaults give ours, which suit our measure of distance.

use super::{Config, ConfigError, error};
use alloc::{borrow::ToOwned, format};

pub const PREFIX: &str = "mog2.";

type Setter = fn(&mut Config, f32);

const PARAMETERS: [(&str, Setter); 9] = [
    ("history", |config, frames| {
        let (usual, time) = (Config::default(), (frames / config.frame_rate).clamp(0.01, 1e6));
        config.learning_time = time;
        // A short history needs frequent updates, and a start that is no longer than itself.
        config.learning_interval = usual.learning_interval * (time / usual.learning_time).min(1.0);
        config.training_time = usual.training_time.min(time);
    }),
    ("nmixtures", |config, modes| config.modes = (modes as u32).clamp(2, 5)),
    ("backgroundRatio", |config, share| config.background_share = share.clamp(0.01, 0.99)),
    ("varThreshold", |config, variance| {
        config.threshold = scaled(Config::default().threshold, variance / 16.0).min(5.6);
    }),
    ("varInit", |config, variance| {
        let is_usual = variance == 15.0;
        config.initial_sigma =
            if is_usual { 0.0 } else { scaled(Config::default().min_sigma, variance / 4.0) };
    }),
    ("varMin", |config, variance| {
        config.min_sigma = scaled(Config::default().min_sigma, variance / 4.0);
        config.max_sigma = config.max_sigma.max(config.min_sigma);
    }),
    ("varMax", |config, variance| {
        config.max_sigma = scaled(Config::default().max_sigma, variance / 75.0);
        config.min_sigma = config.min_sigma.min(config.max_sigma);
    }),
    ("complexityReductionThreshold", |config, share| config.prior = share.clamp(0.0, 0.2)),
    ("shadowThreshold", |config, ratio| config.shadow_ratio = ratio.clamp(0.0, 1.0)),
];

/// A standard deviation whose square is multiplied by `factor`.
fn scaled(usual: f32, factor: f32) -> f32 {
    (usual * libm::sqrtf(factor.max(0.0))).clamp(0.5, 45.0)
}

/// MOG2 takes any number, so one that is out of range sets the nearest that is not.
pub fn set(config: &mut Config, name: &str, text: &str) -> Result<(), ConfigError> {
    let key = format!("{PREFIX}{name}");
    let Some((_, set)) = PARAMETERS.iter().find(|it| it.0 == name) else {
        let nearest = error::nearest(name, PARAMETERS.iter().map(|it| it.0));
        return Err(ConfigError::UnknownKey { key, nearest: format!("{PREFIX}{nearest}") });
    };
    let Some(value) = text.parse().ok().filter(|value: &f32| !value.is_nan()) else {
        return Err(ConfigError::BadValue {
            key,
            value: text.to_owned(),
            expected: "a number".to_owned(),
        });
    };
    set(config, value);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_gives_a_valid_config() {
        for (name, _) in PARAMETERS {
            for text in ["-1", "0", "0.3", "7", "1e9", "inf"] {
                let mut config = Config::default();
                set(&mut config, name, text).unwrap();
                assert_eq!(config.validate(), Ok(()), "{name} = {text}");
            }
            assert!(set(&mut Config::default(), name, "nan").is_err());
        }
    }
}
