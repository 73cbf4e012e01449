//! What a detector knows of moving things: blobs, motion, tracks and probability.

use crate::pipeline::{Movement, Tracking};
use crate::{Bitmap, Blob, Detector, Error, EventKind, MAX_ZONES, Point, Track, mask};

impl Detector {
    /// The last frame's blobs of [`min_area`](crate::Config::min_area) or more, the largest first.
    /// Confirmed static objects are left out. There are none with both `motion` and `tracking` off.
    pub fn blobs(&self) -> impl Iterator<Item = Blob> + '_ {
        let (plan, shift) = (&self.plan, self.pipeline.camera.shift);
        let (blobs, least) = (
            self.movement()
                .filter(|_| plan.config.motion || plan.config.tracking)
                .map(|movement| &movement.blobs),
            plan.least_blob(None),
        );
        let input = move |at: f32, by: i16| (at + f32::from(by)) * plan.scale as f32;
        blobs.into_iter().flat_map(|blobs| blobs.iter()).filter(move |blob| blob.area >= least).map(
            move |blob| Blob {
                bounds: plan.to_frame(blob.bounds, shift),
                area: blob.area.saturating_mul(plan.scale * plan.scale),
                centroid: Point {
                    x: input(blob.centroid.x, shift.x),
                    y: input(blob.centroid.y, shift.y),
                },
                moving: blob.moving,
            },
        )
    }

    /// Whether motion has started and not yet ended: in the zone at this place in
    /// [`Config::zones`](crate::Config::zones) or, with `None`, anywhere.
    pub fn in_motion(&self, zone: Option<usize>) -> bool {
        let motion = self.movement().and_then(|movement| movement.motion.as_ref());
        motion.is_some_and(|motion| match zone {
            Some(zone) => zone < MAX_ZONES && motion.zones[zone].is_on(),
            None => motion.zones.iter().any(|zone| zone.is_on()),
        })
    }

    /// The cells that a moving blob covered in the last frame, in a grid of
    /// [`motion_columns`](crate::Config::motion_columns) by [`motion_rows`](crate::Config::motion_rows)
    /// over the whole frame. `None` with `motion` off.
    pub fn motion_cells(&self) -> Option<&Bitmap> {
        Some(&self.movement()?.motion.as_ref()?.cells)
    }

    /// The last frame's tracks, in input pixels. There are none unless
    /// [`tracking`](crate::Config::tracking) is on.
    ///
    /// ```
    /// use stillwatch::{Config, Detector, Size, TrackKind};
    /// use stillwatch_scene::{Actor, Scene};
    ///
    /// let walker = Actor::walker(18, 48).path([(1.0, -18, 60), (6.0, 160, 60)]);
    /// let scene = Scene::new(Size::new(160, 120), 1).with(walker);
    /// let mut config = Config::default();
    /// config.tracking = true;
    /// let mut detector = Detector::new(scene.render(0.0).i420().layout(), config)?;
    /// for frame in 0..40 {
    ///     detector.apply(&scene.render(f64::from(frame) / 10.0).i420().frame())?;
    /// }
    /// let tracks: Vec<_> = detector.tracks().map(|track| (track.id, track.kind)).collect();
    /// assert_eq!(tracks, [(1, TrackKind::Pedestrian)]);
    /// # Ok::<(), stillwatch::Error>(())
    /// ```
    pub fn tracks(&self) -> impl Iterator<Item = Track> + '_ {
        let (plan, scale) = (&self.plan, self.plan.scale as f32);
        self.tracking().into_iter().flat_map(|tracking| tracking.tracker.tracks()).map(
            move |track| Track {
                bounds: plan.to_frame(track.bounds, self.pipeline.camera.shift),
                velocity: Point { x: track.velocity.x * scale, y: track.velocity.y * scale },
                ..track
            },
        )
    }

    /// Writes each pixel's probability of being foreground in the last frame, from 0 to 255, in rows
    /// `stride` bytes apart. It needs [`probability`](crate::Config::probability) to be on.
    pub fn write_probability(&self, out: &mut [u8], stride: usize) -> Result<(), Error> {
        let map =
            self.pipeline.segmenter.probability.as_ref().filter(|_| self.plan.config.probability);
        let map = map.ok_or(Error::SwitchedOff("probability"))?;
        let (size, scale, shift) =
            (self.plan.layout.size(), self.plan.scale, self.pipeline.camera.shift);
        mask::clear(size, out, stride)?;
        let source = |at: usize, shift: i16| (at / scale).wrapping_add_signed(-isize::from(shift));
        for (y, row) in out.chunks_mut(stride).enumerate().take(size.height) {
            let Some(values) = map.luma().chunks(map.stride()).nth(source(y, shift.y)) else {
                continue;
            };
            if (scale, shift.x) == (1, 0) {
                row[..size.width].copy_from_slice(&values[..size.width]);
                continue;
            }
            for (x, out) in row[..size.width].iter_mut().enumerate() {
                *out = values.get(source(x, shift.x)).copied().unwrap_or(0);
            }
        }
        Ok(())
    }

    /// Names the track that left each object of the last frame's `abandoned` events.
    pub(crate) fn name_owners(&mut self) {
        let tracking = self.pipeline.movement.iter().flat_map(|movement| &movement.tracking);
        for tracking in tracking {
            for event in self.events.iter_mut().filter(|event| event.kind == EventKind::Abandoned) {
                event.track = tracking.owner_of(event.id);
            }
        }
    }

    fn movement(&self) -> Option<&Movement> {
        self.pipeline.movement.as_ref()
    }

    pub(crate) fn tracking(&self) -> Option<&Tracking> {
        self.movement()?.tracking.as_ref()
    }
}
