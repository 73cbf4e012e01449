//! Replays a clip, and prints every mask and event. `replay.c` and `replay.py` do the same, and
//! `compare` requires the same bytes from each on every CPU.
//!
//! - `replay clip` prints the clip: 128×96 NV12 at 25 frames a second.
//! - `replay save PRESET CLIP SNAPSHOT` plays all of it, and saves before frame 500.
//! - `replay resume PRESET CLIP SNAPSHOT` plays from there on.
//!
//! The variable `WITHOUT_LINE` leaves out the counting line, which the firmware library refuses.

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::{env, fs};
use stillwatch::{Config, Detector, Frame, Layout, PixelFormat, Range, Rect};
use stillwatch_scene::{Actor, Scene};

const LAYOUT: Layout = Layout::new(PixelFormat::Nv12, 128, 96);
const FRAMES: u32 = 650;
const SAVED_AT: usize = 500;

fn print_clip(out: &mut impl Write) -> io::Result<()> {
    let scene = Scene::new(LAYOUT.size(), 3)
        .with(Actor::car(30, 16).path([(0.0, 8, 40), (8.0, 8, 40), (9.0, -30, 40)]))
        .with(Actor::bag(14, 12).at(70, 70).during(17.0..24.0))
        .with(Actor::walker(12, 32).path([(3.0, -12, 50), (7.0, 128, 50)]).shadow(0.7))
        .with(Actor::walker(12, 32).path([(18.0, 128, 36), (22.0, -12, 36)]).shadow(0.7));
    (0..FRAMES).try_for_each(|frame| {
        let light = scene.render_clean(f64::from(frame) / 25.0);
        let light = if (280..290).contains(&frame) { light.shift(2, 1) } else { light };
        let picture = scene.add_noise(if frame >= 320 { light.gain(0.6) } else { light });
        out.write_all(picture.encode(LAYOUT.format, Range::Limited).data())
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let (arguments, mut out): (Vec<_>, _) = (env::args().collect(), BufWriter::new(io::stdout()));
    let [_, mode, preset, clip, snapshot] = &arguments[..] else {
        return Ok(print_clip(&mut out)?);
    };
    let mut config = Config::preset(preset)?;
    (config.alarm_after, config.min_area) = (5.0, 20);
    config.set("zone.floor.polygon", "40,30 128,30 128,96 40,96")?;
    if env::var_os("WITHOUT_LINE").is_none() {
        config.set("line.gate.points", "64,0 64,96")?;
    }
    let mut detector = match mode.as_str() {
        "resume" => Detector::restore(&fs::read(snapshot)?)?,
        _ => Detector::new(LAYOUT, config)?,
    };
    let (clip, mut mask) = (fs::read(clip)?, vec![0; LAYOUT.size().area()]);
    let frames = clip.chunks(LAYOUT.packed_len()).enumerate();
    for (number, pixels) in frames.skip(detector.frames() as usize) {
        if number == SAVED_AT && mode == "save" {
            fs::write(snapshot, detector.snapshot()?)?;
        }
        detector.apply(&Frame::packed(LAYOUT, pixels)?)?.write_to(&mut mask, LAYOUT.width)?;
        out.write_all(&mask)?;
        for event in detector.events() {
            let Rect { x, y, width, height } = event.bounds;
            let (named, count) = (detector.named(event), event.count.unwrap_or(0));
            let place = named.zone.or(named.line).unwrap_or_default();
            write!(out, "{} {} {} {x} {y} {width} {height}", event.kind, event.id, event.frame)?;
            writeln!(out, " {count} {place}")?;
        }
    }
    Ok(out.flush()?)
}
