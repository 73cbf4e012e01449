//! A backdrop, its actors and the camera's noise.

use crate::random::{Noise, hash};
use crate::{Actor, Image, backdrop};
use std::time::Duration;
use stillwatch_frame::{Bitmap, Rect, Size};

/// A view from a fixed camera, which can be rendered at any time. Times are in seconds.
#[derive(Clone, Debug)]
pub struct Scene {
    seed: u64,
    backdrop: Image,
    noise: Noise,
    actors: Vec<Actor>,
}

impl Scene {
    /// A paved square, with a brick wall and grass in the top third. Each seed is another view.
    /// Sensor noise has a standard deviation of 2 grey levels.
    pub fn new(size: Size, seed: u64) -> Self {
        Self::from_backdrop(backdrop::square(size, seed), seed)
    }

    /// A lightly mottled floor of one colour, given as red, green and blue.
    pub fn plain(size: Size, seed: u64, colour: [u8; 3]) -> Self {
        Self::from_backdrop(backdrop::plain(size, seed, colour), seed)
    }

    /// A scene with any backdrop.
    pub fn from_backdrop(backdrop: Image, seed: u64) -> Self {
        let noise = Noise::new(seed, 2.0, backdrop.size().width);
        Self { seed, backdrop, noise, actors: Vec::new() }
    }

    /// Sets the standard deviation of the sensor's noise in each channel, in grey levels.
    pub fn noise(self, sigma: f32) -> Self {
        Self { noise: Noise::new(self.seed, sigma, self.size().width), ..self }
    }

    /// Adds an actor in front of the earlier ones. Actors are numbered from 0 in this order.
    pub fn with(mut self, actor: Actor) -> Self {
        self.actors.push(actor);
        self
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.backdrop.size()
    }

    /// The empty scene, without noise.
    pub fn backdrop(&self) -> &Image {
        &self.backdrop
    }

    /// What the camera delivers at `time`.
    pub fn render(&self, time: f64) -> Image {
        self.add_noise(self.render_clean(time))
    }

    /// The light that reaches the sensor at `time`. Change it, then [add noise](Self::add_noise).
    pub fn render_clean(&self, time: f64) -> Image {
        let mut image = self.backdrop.clone().stamped(Duration::from_secs_f64(time));
        self.actors.iter().for_each(|actor| actor.cast_shadow(time, &mut image));
        self.actors.iter().for_each(|actor| actor.draw(time, &mut image));
        image
    }

    /// Adds the sensor's noise, which differs for each timestamp.
    pub fn add_noise(&self, mut image: Image) -> Image {
        let (width, key) = (image.size().width, hash([self.seed, image.time.as_micros() as u64]));
        let rows = image.planes.iter_mut().flat_map(|plane| plane.chunks_exact_mut(width));
        for (row, index) in rows.zip(0..) {
            self.noise.add_to(row, hash([key, index]));
        }
        image
    }

    /// The pixels that actors cover at `time`. Shadows are not among them.
    pub fn truth(&self, time: f64) -> Bitmap {
        let mut mask = Bitmap::from_fn(self.size(), |_, _| false).expect("a mask fits in memory");
        for actor in &self.actors {
            actor.cover(time, self.size(), |x, y, _, _| mask.fill_run(y, x..x + 1, true));
        }
        mask
    }

    /// The box around the part of actor number `actor` that is in view, hidden by others or not.
    pub fn bounds(&self, actor: usize, time: f64) -> Option<Rect> {
        let mut bounds: Option<Rect> = None;
        self.actors[actor].cover(time, self.size(), |x, y, _, _| {
            let pixel = Rect::new(x, y, 1, 1);
            bounds = Some(bounds.map_or(pixel, |bounds| bounds.union(pixel)));
        });
        bounds
    }
}
