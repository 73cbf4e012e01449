//! The GStreamer element `stillwatch`. `docs/gstreamer.md` describes it.

mod analysis;
mod element;
mod formats;
mod messages;
mod regions;
mod settings;

use gst::glib;
use gst::prelude::*;

glib::wrapper! {
    pub struct Stillwatch(ObjectSubclass<element::Element>) @extends gst::Element, gst::Object;
}

fn register(plugin: &gst::Plugin) -> Result<(), glib::BoolError> {
    gst::Element::register(Some(plugin), "stillwatch", gst::Rank::NONE, Stillwatch::static_type())
}

gst::plugin_define!(
    stillwatch,
    env!("CARGO_PKG_DESCRIPTION"),
    register,
    env!("CARGO_PKG_VERSION"),
    "MIT/X11",
    env!("CARGO_PKG_NAME"),
    "Stillwatch",
    "Stillwatch"
);
