//! One pixel's mixture in `f64`, straight from the equations of Heras Evangelio (2014), chapter 3.

use stillwatch_gmm_core::Params;

#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub weight: f64,
    pub mean: [f64; 3],
    pub variance: f64,
    /// η: observations so far.
    pub count: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Background,
    Foreground,
    Shadow,
    Highlight,
}

#[derive(Clone, Debug)]
pub struct Pixel {
    pub modes: Vec<Mode>,
    pub most_modes: usize,
    pub params: Params,
    /// How near, as a share, the closest decision so far came to going the other way.
    pub closest_call: f64,
}

impl Pixel {
    pub fn new(first: [f64; 3], most_modes: usize, params: Params) -> Self {
        let mut pixel = Self { modes: Vec::new(), most_modes, params, closest_call: 1.0 };
        pixel.modes.push(pixel.new_mode(first, 1.0));
        pixel
    }

    fn sigma(&self) -> f64 {
        self.params.initial_sigma.unwrap().into()
    }

    fn new_mode(&self, mean: [f64; 3], weight: f64) -> Mode {
        Mode { weight, mean, variance: self.sigma().powi(2), count: 1.0 }
    }

    fn exceeds(&mut self, value: f64, limit: f64) -> bool {
        self.closest_call = self.closest_call.min((value - limit).abs() / limit.max(1e-9));
        value > limit
    }

    fn distance(&self, mode: &Mode, colour: [f64; 3]) -> f64 {
        let square = |channel: usize| (colour[channel] - mode.mean[channel]).powi(2);
        square(0) + f64::from(self.params.chroma_weight) * (square(1) + square(2))
    }

    fn first_match(&mut self, colour: [f64; 3]) -> Option<usize> {
        // The offset makes a near miss of a few squared levels count as a close call.
        let reach = f64::from(self.params.threshold).powi(2);
        (0..self.modes.len()).find(|&at| {
            !self.exceeds(
                self.distance(&self.modes[at], colour) + 200.0,
                reach * self.modes[at].variance + 200.0,
            )
        })
    }

    /// Equation 3.8.
    fn background_modes(&mut self) -> usize {
        let (mut total, share) = (0.0, self.params.background_share.into());
        let last = (0..self.modes.len()).find(|&at| {
            total += self.modes[at].weight;
            self.exceeds(total, share)
        });
        last.map_or(self.modes.len(), |last| last + 1)
    }

    pub fn classify(&mut self, colour: [f64; 3]) -> Class {
        let background = self.background_modes();
        if self.first_match(colour).is_some_and(|at| at < background) {
            return Class::Background;
        }
        // Section 3.4.5.
        let Some(cone) = self.params.cone else { return Class::Foreground };
        for at in 0..background {
            let Mode { mean, variance, .. } = self.modes[at];
            let scale = colour[0] / mean[0];
            if !self.exceeds(scale, cone.darkest.into())
                || self.exceeds(scale, cone.brightest.into())
            {
                continue;
            }
            let residual = (1..3)
                .map(|channel| (colour[channel] - 128.0 - scale * (mean[channel] - 128.0)).powi(2))
                .sum::<f64>();
            // Whole grey levels of luma blur the ray by about one level of chroma.
            if !self.exceeds(
                residual.sqrt() + 30.0,
                f64::from(cone.radius) * scale * variance.sqrt() + 30.0,
            ) {
                return if scale < 1.0 { Class::Shadow } else { Class::Highlight };
            }
        }
        Class::Foreground
    }

    pub fn learn(&mut self, colour: [f64; 3], alpha: f64) {
        let (matched, span) =
            (self.first_match(colour), f64::from(self.params.sigma_span.unwrap_or(f32::INFINITY)));
        let mut needs_mode = matched.is_none();
        if let Some(at) = matched {
            // Equations 3.21, 3.10 and 3.11.
            let mut mode = self.modes[at];
            let floor = f64::from(self.params.min_sigma).max(self.sigma() / span).powi(2);
            mode.count += 1.0;
            let rho = (1.0 - alpha) / mode.count + alpha;
            // The one departure: a variance holds no more than 45 levels squared.
            let observed = self.distance(&mode, colour).min(2046.0);
            mode.variance = (mode.variance + rho * (observed - mode.variance)).max(floor);
            mode.mean = std::array::from_fn(|channel| {
                mode.mean[channel] + rho * (colour[channel] - mode.mean[channel])
            });
            // Equation 3.26.
            if span.is_finite() && self.exceeds(mode.variance, (span * self.sigma()).powi(2)) {
                (mode.variance, mode.count, needs_mode) =
                    ((0.49 * mode.variance).max(floor), 7.0, true);
            }
            self.modes[at] = mode;
        }
        // Equation 3.19.
        for at in 0..self.modes.len() {
            let weight = self.modes[at].weight;
            let kept = (1.0 - alpha) * weight + alpha * f64::from(matched == Some(at));
            let prior = alpha * f64::from(self.params.prior);
            self.modes[at].weight =
                if self.exceeds(kept + 0.01, prior + 0.01) { kept - prior } else { 0.0 };
        }
        self.modes.retain(|mode| mode.weight > 0.0);
        if needs_mode {
            self.modes.truncate(self.most_modes - 1);
            self.modes.push(self.new_mode(colour, alpha));
        }
        let total: f64 = self.modes.iter().map(|mode| mode.weight).sum();
        self.modes.iter_mut().for_each(|mode| mode.weight /= total);
        self.modes.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        for at in 1..self.modes.len() {
            self.exceeds(self.modes[at - 1].weight + 0.005, self.modes[at].weight + 0.005);
        }
    }
}
