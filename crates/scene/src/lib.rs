//! Generated camera scenes with known truth. A seed gives the same bytes on every CPU.
//!
//! A [`Scene`] is a backdrop, sensor noise and [`Actor`]s. Rendering it at a time, in seconds,
//! gives an [`Image`], which can be altered and then encoded as a camera would deliver it.
//!
//! ```
//! use stillwatch_frame::{Rect, Size};
//! use stillwatch_scene::{Actor, Scene};
//!
//! let scene = Scene::new(Size::new(160, 120), 1)
//!     .with(Actor::bag(16, 14).at(70, 90).during(4.0..60.0))
//!     .with(Actor::walker(18, 48).path([(2.0, -18, 60), (6.0, 160, 60)]).shadow(0.7));
//!
//! let dusk = scene.render(10.0).gain(0.4).i420();
//! assert_eq!(dusk.frame().timestamp(), Some(std::time::Duration::from_secs(10)));
//! assert_eq!(scene.bounds(0, 10.0), Some(Rect::new(70, 90, 16, 14)));
//! assert_eq!(scene.truth(0.0).count(), 0);
//! ```

mod actor;
mod backdrop;
mod figure;
mod image;
mod random;
mod scene;

pub use actor::Actor;
pub use image::{Encoded, Image, ycbcr};
pub use random::hash;
pub use scene::Scene;
