//! The whole detector on generated scenes, with texture and sensor noise.

mod camera;
mod controls;
mod crops;
mod harness;
mod objects;
mod presets;
mod resources;
mod settings;
mod streams;
mod upsets;
