//! Motion events, tracks, probability and depth, on generated scenes.

mod depth;
mod motion;
mod onvif;
mod probability;
mod rules;
mod second_opinion;
mod tracks;
mod zones;

use stillwatch::{Config, Detector, Event, EventKind, Layout, PixelFormat, Size};
use stillwatch_scene::{Actor, Image, Scene};

const SIZE: Size = Size::new(160, 120);

fn square() -> Scene {
    Scene::new(SIZE, 1)
}

/// Someone who crosses the view from the left, between these times.
fn passer_by(enters: f64, leaves: f64) -> Actor {
    Actor::walker(18, 48).path([(enters, -18, 60), (leaves, 160, 60)])
}

/// A detector with settings such as `a=1;b=2`.
fn detector(settings: &str) -> Detector {
    let mut config = Config::default();
    for (key, value) in settings.split_terminator(';').map(|pair| pair.split_once('=').unwrap()) {
        config.set(key, value).unwrap();
    }
    Detector::new(Layout::new(PixelFormat::I420, SIZE.width, SIZE.height), config).unwrap()
}

/// The times of the frames in a span of seconds.
fn times(span: std::ops::Range<f64>, rate: f64) -> impl Iterator<Item = f64> {
    ((span.start * rate).round() as u32..(span.end * rate).round() as u32)
        .map(move |frame| f64::from(frame) / rate)
}

/// Shows the detector a picture for each time, and returns its events.
fn play(
    detector: &mut Detector,
    times: impl Iterator<Item = f64>,
    render: impl Fn(f64) -> Image,
) -> Vec<Event> {
    let mut events = Vec::new();
    for time in times {
        detector.apply(&render(time).i420().frame()).unwrap();
        events.extend(detector.events());
    }
    events
}

fn kinds(events: &[Event]) -> Vec<EventKind> {
    events.iter().map(|event| event.kind).collect()
}
