//! The whole detector on generated scenes, with texture and sensor noise.

mod camera;
mod controls;
mod crops;
mod harness;
mod health;
mod light;
mod long_life;
mod objects;
mod owners;
mod presets;
mod resources;
mod settings;
mod streams;
mod upsets;
