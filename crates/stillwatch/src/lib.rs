//! Background subtraction for fixed cameras: frames in; foreground masks and events out.
//!
//! ```
//! use stillwatch::{Config, Detector, Frame, Layout, PixelFormat};
//!
//! let layout = Layout::new(PixelFormat::Gray8, 64, 48);
//! let mut detector = Detector::new(layout, Config::default())?;
//! let mut pixels = vec![90; 64 * 48];
//! detector.apply(&Frame::packed(layout, &pixels)?)?;
//! pixels[..64 * 8].fill(200); // something bright enters at the top
//! let mask = detector.apply(&Frame::packed(layout, &pixels)?)?;
//! assert!(mask.get(30, 0) && mask.get(30, 7) && !mask.get(30, 8));
//! # Ok::<(), stillwatch::Error>(())
//! ```
//!
//! A [`Detector`] takes all of its memory when it is made, keeps no pointer to a frame, and starts
//! no thread unless asked to. It gives the same results on every CPU. The crate is `no_std` with
//! `default-features = false`.
#![no_std]

extern crate alloc;

mod clock;
mod config;
mod controls;
#[cfg(feature = "crops")]
mod crops;
mod deferred;
mod detector;
mod error;
mod event;
mod ignored;
mod mask;
mod moving;
mod observation;
#[cfg(feature = "onvif")]
mod onvif;
mod pictures;
mod pipeline;
mod rules;
mod second_opinion;
mod snapshot;
mod subtractor;
mod zoning;

use stillwatch_event::geometry;

pub use config::{
    Anchor, BackgroundModel, Config, ConfigError, Line, MAX_LINES, MAX_ZONE_CORNERS, MAX_ZONES,
    Setting, SlowLearning, StaticModel, Zone,
};
#[cfg(feature = "crops")]
pub use crops::{Crop, CropKind, CropStore};
pub use detector::Detector;
pub use error::Error;
pub use event::{
    ClearReason, Confidence, Direction, Event, EventKind, EventRecord, EventValue, Label,
    LabelError, NamedEvent, SceneCause, StaticObject, ZoneId,
};
pub use mask::{Class, Mask};
#[cfg(feature = "onvif")]
pub use onvif::OnvifWriter;
pub use pipeline::{MAX_DETECTION_DELAY, MAX_DETECTIONS, MAX_LOOKS};
pub use rules::{LineCounts, ZoneCounts};
pub use second_opinion::{DetectionError, MAX_REQUESTS, Request};
pub use snapshot::{MAX_SMALL_SNAPSHOT_BYTES, MAX_SNAPSHOT_BYTES, SNAPSHOT_VERSION, SnapshotError};
pub use stillwatch_frame::{
    Bitmap, DepthPlane, Frame, FrameError, Layout, MAX_PIXELS, MAX_SIDE, PixelFormat, PlaneRef,
    Point, Range, Rect, Size, ndarray,
};
pub use stillwatch_gmm_core as mixture;
pub use stillwatch_models as models;
pub use stillwatch_objects::MAX_OBJECTS;
pub use stillwatch_summarize as summarize;
pub use stillwatch_track::{
    Blob, Detection, Kind as TrackKind, MAX_BLOBS, MAX_TRACKS, Reason as RequestReason, Track,
    TrackState,
};
