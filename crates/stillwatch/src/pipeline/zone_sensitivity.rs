//! Zones whose pixels are classified at a sensitivity of their own.

use super::areas::paint;
use super::plan::Plan;
use crate::Bitmap;
use alloc::vec::Vec;
use stillwatch_compute::{Engine, Memory, OutOfMemory};
use stillwatch_gmm_core::{Mixture, Observation, Params, Segmentation};

/// The pixels that share a sensitivity.
#[derive(Debug)]
struct Level {
    sensitivity: f32,
    pixels: Bitmap,
}

#[derive(Debug)]
pub struct ZoneSensitivity {
    /// The detector's own.
    usual: f32,
    levels: Vec<Level>,
    skipped: Bitmap,
    found: Segmentation,
}

impl ZoneSensitivity {
    /// `None` if no zone has its own. Where zones overlap, the first that has one decides.
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Option<Self>, OutOfMemory> {
        let own = || plan.areas.watched().filter_map(|(_, zone)| Some((zone, zone.sensitivity?)));
        if !cfg!(feature = "rules") || own().next().is_none() {
            return Ok(None);
        }
        let (mut levels, mut painted) = (Vec::<Level>::new(), Bitmap::new(memory, plan.size)?);
        for (_, sensitivity) in own() {
            if levels.iter().all(|level| level.sensitivity != sensitivity) {
                levels.push(Level { sensitivity, pixels: Bitmap::new(memory, plan.size)? });
            }
        }
        let found = Segmentation::new(memory, plan.size)?;
        let last_first = own().collect::<Vec<_>>().into_iter().rev();
        for (zone, sensitivity) in last_first.filter(|_| !memory.is_rehearsal()) {
            painted.fill(false);
            paint(zone, plan.scale, &mut painted);
            for level in &mut levels {
                let keep = if level.sensitivity == sensitivity { u32::MAX } else { 0 };
                level.pixels.combine(&painted, |pixels, zone| pixels & !zone | zone & keep);
            }
        }
        Ok(Some(Self { usual: plan.config.sensitivity, levels, skipped: painted, found }))
    }

    /// Classifies the zones' pixels again, and puts the result in `raw`.
    pub fn reclassify(
        &mut self,
        engine: &Engine,
        mixture: &mut Mixture,
        seen: Observation<'_>,
        raw: &mut Segmentation,
    ) {
        if !cfg!(feature = "rules") {
            return;
        }
        let usual = mixture.params();
        for Level { sensitivity, pixels } in &self.levels {
            let factor = leniency(*sensitivity) / leniency(self.usual);
            mixture.set_params(Params {
                threshold: usual.threshold * factor,
                chroma_threshold: usual.chroma_threshold * factor,
                ..usual
            });
            self.skipped.combine(pixels, |_, pixels| !pixels);
            self.skipped.trim();
            if let Some(ignored) = seen.ignored {
                self.skipped.combine(ignored, |skipped, ignored| skipped | ignored);
            }
            let within = Observation { ignored: Some(&self.skipped), ..seen };
            mixture.classify(engine, within, &mut self.found);
            for (class, found) in [
                (&mut raw.foreground, &self.found.foreground),
                (&mut raw.shadow, &self.found.shadow),
                (&mut raw.highlight, &self.found.highlight),
            ] {
                class.combine(pixels, |class, pixels| class & !pixels);
                class.combine(found, |class, found| class | found);
            }
        }
        mixture.set_params(usual);
    }
}

/// The factor on every threshold: 2 at no sensitivity, and a half at full.
pub fn leniency(sensitivity: f32) -> f32 {
    libm::exp2f(1.0 - 2.0 * sensitivity)
}
