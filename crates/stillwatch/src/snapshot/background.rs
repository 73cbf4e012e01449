//! The background, to and from the terms of a snapshot: as modes, or as a reduced picture.

use super::coarse::cell_mean;
use super::error::refusal;
use super::values::{bitmap, nanoseconds, region};
use crate::{Bitmap, Detector, Error, Frame, Layout, PixelFormat, Range, Rect};
use core::time::Duration;
use stillwatch_compute::Memory;
use stillwatch_frame::Picture;
use stillwatch_models::ShortTermModel;
use stillwatch_snapshot::{
    Background, Mixture, Mode, Region, RegionBuilder, Snapshot, State, Writer,
};

impl Detector {
    /// The scene with nothing in it. Dual models absorb objects, and keep it apart.
    pub(super) fn empty_scene(&self) -> &Picture {
        let models = &self.pipeline.models;
        let apart = models.short_term.as_ref().and_then(ShortTermModel::last_known_background);
        apart.unwrap_or(&models.background)
    }

    /// With dual models, the pixels whose modes may be an object's and not the scene's.
    fn absorbed(&self) -> Option<Bitmap> {
        let mut absorbed = self.pipeline.models.short_term.as_ref()?.overruled()?;
        absorbed.combine(&self.pipeline.statics.as_ref()?.feedback().owned, |absorbed, owned| {
            absorbed | owned
        });
        Some(absorbed)
    }

    pub(super) fn describe_background(&self) -> Background {
        let (models, grid) = (&self.pipeline.models, self.plan.grid());
        let mut background = Background {
            age: nanoseconds(models.age),
            sigma: models.long_term.initial_sigma(),
            fluctuation: self.describe_fluctuation(),
            ..Background::default()
        };
        if let Some(absorbed) = self.absorbed() {
            background.behind = region(&absorbed, Some(self.empty_scene()), grid);
        }
        if let Some(depth) = &models.depth {
            background.far_depth = depth.far.map(u32::from);
            background.known_depth = region(&depth.known, None, grid);
        }
        self.describe_sharpening(&mut background);
        background
    }

    pub(super) fn write_modes(&self, writer: &mut Writer<'_>) {
        let models = &self.pipeline.models;
        writer.mixture(Mixture::Colour, &|x, y, out| models.long_term.get_modes(x, y, out));
        if let Some(depth) = &models.depth {
            writer.mixture(Mixture::Depth, &|x, y, out| depth.mixture.get_modes(x, y, out));
        }
    }

    /// Takes the modes of a snapshot that has this detector's scale.
    pub(super) fn read_modes(&mut self, snapshot: &Snapshot<'_>) -> Result<(), Error> {
        let models = &mut self.pipeline.models;
        let depth = models.depth.as_mut().filter(|_| snapshot.has(Mixture::Depth));
        let depth = depth.map(|depth| (Mixture::Depth, &mut depth.mixture));
        for (which, mixture) in [(Mixture::Colour, &mut models.long_term)].into_iter().chain(depth)
        {
            snapshot
                .mixture(which, &mut |x, y, modes| mixture.set_modes(x, y, modes))
                .map_err(refusal)?;
        }
        Ok(())
    }

    /// Gives a state that will have no modes a picture instead, in full detail behind its objects.
    pub(super) fn add_reduced_background(&self, state: &mut State) {
        let (plan, models) = (&self.plan, &self.pipeline.models);
        let Some(background) = &mut state.background else { return };
        let side = plan.reduced_side();
        let cells = plan.grid_at(side * plan.scale);
        let mean =
            |x, y| cell_mean(&models.background, Rect::new(x, y, 1, 1).enlarged(side, plan.size));
        background.picture = Region::from_fn(cells, &|_, _| true, Some(&mean));
        (background.far_depth, background.known_depth) = Default::default();

        let Some(statics) = &self.pipeline.statics else { return };
        let absorbed = self.absorbed();
        let mut detailed = absorbed.as_ref().unwrap_or(&statics.feedback().owned).clone();
        for span in region(&detailed, None, plan.grid()).resampled(cells).spans(cells) {
            detailed.fill_rect(
                Rect::spanning(span.columns, span.y..span.y + 1).enlarged(side, plan.size),
                true,
            );
        }
        let colour = |x, y| match absorbed.as_ref().is_some_and(|absorbed| absorbed.get(x, y)) {
            true => self.empty_scene().pixel(x, y),
            false => models.background.pixel(x, y),
        };
        background.behind = Region::from_fn(plan.grid(), &|x, y| detailed.get(x, y), Some(&colour));
    }

    pub(super) fn rebuild_background(
        &mut self,
        snapshot: &Snapshot<'_>,
        saved: &Background,
    ) -> Result<(), Error> {
        let (grid, has_modes) = (self.plan.grid(), snapshot.has(Mixture::Colour));
        let colours = if has_modes { &heaviest_means(snapshot)? } else { &saved.picture };
        let mut picture = Picture::new(&mut Memory::default(), self.plan.size, self.plan.colour())?;
        bitmap(colours, Some(&mut picture), grid)?;
        let behind = bitmap(&saved.behind, Some(&mut picture), grid)?;
        self.start_from(&picture)?;
        self.rebuild_fluctuation(&saved.fluctuation);

        let same_scale = colours.scale as usize == grid.scale;
        if has_modes && same_scale {
            self.read_modes(snapshot)?;
        }
        let (engine, models) = (&self.engine, &mut self.pipeline.models);
        models.resume(engine, Duration::from_nanos(saved.age), saved.sigma);
        models.heal(engine, &picture, &behind);
        if let Some(depth) = models.depth.as_mut().filter(|_| has_modes && same_scale) {
            depth.far = saved.far_depth.and_then(|far| far.try_into().ok());
            depth.known = bitmap(&saved.known_depth, None, grid)?;
        }
        if same_scale {
            return Ok(self.resume_sharpening(&saved.coarse, !saved.coarse.is_empty())?);
        }
        // Every cell lacks its detail, but for those that were saved with it.
        let cells = grid.at_scale((colours.scale as usize).max(1).next_multiple_of(grid.scale));
        let detailed = bitmap(&saved.behind, None, cells)?;
        let is_coarse = |x, y| !detailed.get(x, y) || saved.behind.scale as usize != grid.scale;
        Ok(self.resume_sharpening(&Region::from_fn(cells, &is_coarse, None), true)?)
    }

    /// Starts every stage as if `picture` had been the first frame.
    fn start_from(&mut self, picture: &Picture) -> Result<(), Error> {
        let Self { engine, plan, pipeline, .. } = self;
        let format = if plan.colour() { PixelFormat::Rgb } else { PixelFormat::Gray8 };
        let layout = Layout { format, ..plan.layout };
        let mut bytes = Memory::default().filled(layout.packed_len(), 0)?;
        let (stride, scale) = (bytes.len() / layout.height, plan.scale);
        let pixel: &dyn Fn(usize, usize) -> [u8; 3] = &|x, y| picture.pixel(x / scale, y / scale);
        stillwatch_frame::export(layout, Range::Full, &mut bytes, stride, pixel)?;
        pipeline.start(engine, plan, &Frame::packed(layout, &bytes)?);
        Ok(())
    }
}

/// Each pixel's heaviest mean, rounded to whole levels.
fn heaviest_means(snapshot: &Snapshot<'_>) -> Result<Region, Error> {
    let mut means = RegionBuilder::new(snapshot.state.grid(snapshot.state.scale as usize));
    let mut add = |x, y, modes: &[Mode]| {
        let [_, _, luma, cb, cr, ..] = modes.first().copied().unwrap_or_default();
        means.push(x, y, Some([luma, cb, cr].map(|mean| (mean.saturating_add(64) >> 7) as u8)));
    };
    snapshot.mixture(Mixture::Colour, &mut add).map_err(refusal)?;
    Ok(means.finish())
}
