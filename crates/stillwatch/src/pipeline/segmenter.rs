//! From the mixture's verdict on each pixel to the mask.

use super::Step;
use super::camera::Camera;
use super::plan::{Conditions, Plan};
use super::zone_sensitivity::ZoneSensitivity;
use crate::Frame;
use stillwatch_adapt::{DisplacementCheck, DynamicBackground, Shift, TextureCheck};
use stillwatch_compute::{Engine, Memory, OutOfMemory, persist};
use stillwatch_frame::{Bitmap, Picture};
use stillwatch_gmm_core::{LightChange, Observation, Segmentation};
use stillwatch_models::Models;
use stillwatch_region::Cleaner;

#[derive(Debug)]
pub struct Segmenter {
    /// Foreground, shadow and highlight before the clean-up.
    pub raw: Segmentation,
    pub mask: Bitmap,
    pub probability: Option<Picture>,
    pub dynamic: Option<DynamicBackground>,
    pub zone_sensitivity: Option<ZoneSensitivity>,
    pub texture: Option<TextureCheck>,
    displacement: Option<DisplacementCheck>,
    cleaner: Cleaner,
}

persist!(Segmenter { raw, mask } if_built { probability, dynamic });

pub fn observe<'a>(camera: &'a Camera, dynamic: &'a Option<DynamicBackground>) -> Observation<'a> {
    let variance_inflation = dynamic.as_ref().map(DynamicBackground::inflation);
    Observation {
        picture: &camera.picture,
        ignored: camera.blind(),
        variance_inflation,
        rendered: None,
    }
}

impl Segmenter {
    #[inline(never)]
    pub fn new(memory: &mut Memory, plan: &Plan) -> Result<Self, OutOfMemory> {
        let (config, size) = (&plan.config, plan.size);
        Ok(Self {
            raw: Segmentation::new(memory, size)?,
            mask: Bitmap::new(memory, size)?,
            probability: (config.probability || config.tracking)
                .then(|| Picture::new(memory, size, false))
                .transpose()?,
            dynamic: config
                .follow_restlessness
                .then(|| DynamicBackground::new(memory, size))
                .transpose()?,
            zone_sensitivity: ZoneSensitivity::new(memory, plan)?,
            texture: config.texture_check.then(|| TextureCheck::new(memory, size)).transpose()?,
            displacement: config
                .displacement_check
                .then(|| DisplacementCheck::new(memory, size))
                .transpose()?,
            cleaner: Cleaner::new(memory, size)?,
        })
    }

    pub fn forget(&mut self) {
        self.clear_masks();
        self.dynamic.iter_mut().for_each(DynamicBackground::clear);
    }

    pub fn clear_masks(&mut self) {
        let Segmentation { foreground, shadow, highlight } = &mut self.raw;
        [&mut self.mask, foreground, shadow, highlight]
            .into_iter()
            .for_each(|mask| mask.fill(false));
        self.probability.iter_mut().for_each(|map| map.planes_mut()[0].fill(0));
    }

    /// Sorts the pixels by the background model alone.
    pub fn classify(&mut self, engine: &Engine, camera: &Camera, models: &mut Models) {
        models.classify(engine, observe(camera, &self.dynamic), &mut self.raw);
    }

    /// Sorts them again in the bands to which light has brought `changes`.
    pub fn reclassify(
        &mut self,
        engine: &Engine,
        camera: &Camera,
        models: &mut Models,
        changes: &[LightChange],
    ) {
        let seen =
            Observation { rendered: Some(&models.background), ..observe(camera, &self.dynamic) };
        let bands = models.long_term.bands_mut(engine).zip(self.raw.bands_mut());
        let changes = changes.chunks(camera.picture.size().row_blocks());
        let relit =
            bands.zip(changes).filter(|(_, changes)| changes.iter().any(LightChange::is_any));
        engine.for_each(relit, |((band, out), _)| band.classify(seen, out));
    }

    /// Takes `pixels` for background after all.
    pub fn excuse(&mut self, pixels: &Bitmap) {
        let Segmentation { foreground, shadow, highlight } = &mut self.raw;
        for class in [foreground, shadow, highlight] {
            class.combine(pixels, |class, excused| class & !excused);
        }
    }

    /// Checks and cleans what was [classified](Self::classify).
    pub(super) fn make_mask(
        &mut self,
        Step { engine, plan, .. }: Step<'_>,
        frame: &Frame<'_>,
        camera: &Camera,
        models: &mut Models,
    ) {
        let (picture, conditions) = (&camera.picture, camera.conditions());
        if let Some(zones) = &mut self.zone_sensitivity {
            let seen = Observation {
                rendered: Some(&models.background),
                ..observe(camera, &self.dynamic)
            };
            zones.reclassify(engine, &mut models.long_term, seen, &mut self.raw);
        }
        if let Some(texture) = &mut self.texture {
            let noise = camera.survey.map_or(0.0, |survey| survey.noise);
            texture.apply(
                engine,
                picture,
                &models.background,
                noise,
                conditions.dimness(),
                &mut self.raw,
            );
        }
        self.fuse_depth(engine, plan, frame, camera, models);
        let corrected =
            models.short_term.as_mut().and_then(|model| model.corrected(&self.raw.foreground));
        let mut foreground = corrected.unwrap_or(&self.raw.foreground);
        if let Some(check) = &mut self.displacement {
            foreground = check.apply(engine, picture, &models.background, foreground);
        }
        if let Some(depth) = &mut models.depth {
            foreground = depth.with_nearer(foreground);
        }
        if let Some(dynamic) = &mut self.dynamic {
            foreground = dynamic.filter(engine, foreground);
        }
        self.cleaner.clean(engine, foreground, plan.recipe(), &mut self.mask);
        if let Some(blind) = camera.blind() {
            self.mask.combine(blind, |mask, blind| mask & !blind);
        }
        if let Some(map) = &mut self.probability {
            // The tracker reads only the mask's pixels.
            let within = (!plan.config.probability).then_some(&self.mask);
            models.probability(engine, observe(camera, &self.dynamic), &self.raw, within, map);
        }
    }

    /// Corrects the raw masks by the frame's depth plane.
    pub fn fuse_depth(
        &mut self,
        engine: &Engine,
        plan: &Plan,
        frame: &Frame<'_>,
        camera: &Camera,
        models: &mut Models,
    ) {
        let Some(depth) = &mut models.depth else { return };
        let levels = depth.import(frame.depth(), plan.scale);
        if camera.shift != Shift::default() {
            camera.shift.align(levels);
        }
        let (params, seen) = (plan.params(Conditions::default()), observe(camera, &self.dynamic));
        models.fuse_depth(engine, params, seen, &mut self.raw);
    }
}
