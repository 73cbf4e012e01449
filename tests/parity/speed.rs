//! Rust's part of `speed`.
//!
//! - `speed WIDTH HEIGHT` prints a BGR clip.
//! - `speed WIDTH HEIGHT CLIP` takes a frame for each line of input, and passes the line on with the
//!   microseconds from that frame to its mask's bytes.

use std::error::Error;
use std::io::{self, Write};
use std::{env, fs, time::Instant};
use stillwatch::{Config, Detector, Frame, Layout, PixelFormat, Range};
use stillwatch_scene::{Actor, Scene};

const CLIP_FRAMES: u32 = 40;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().collect();
    let (width, height) = (arguments[1].parse()?, arguments[2].parse()?);
    let layout = Layout::new(PixelFormat::Bgr, width, height);
    let Some(clip) = arguments.get(3) else {
        let (across, down) = (width as i32, height as i32 / 2);
        let walker = Actor::walker(width / 12, height / 3)
            .path([(0.1, -across / 12, down), (1.5, across, down)]);
        let scene = Scene::new(layout.size(), 1).with(walker);
        for frame in 0..CLIP_FRAMES {
            let picture = scene.render(f64::from(frame) / 25.0).encode(layout.format, Range::Full);
            io::stdout().write_all(picture.data())?;
        }
        return Ok(());
    };
    let (clip, mut mask) = (fs::read(clip)?, vec![0; width * height]);
    let mut detector = Detector::new(layout, Config::default())?;
    for (pixels, line) in clip.chunks(layout.packed_len()).cycle().zip(io::stdin().lines()) {
        let start = Instant::now();
        detector.apply(&Frame::packed(layout, pixels)?)?.write_to(&mut mask, width)?;
        std::hint::black_box(&mask);
        println!("{} {}", line?, start.elapsed().as_micros());
    }
    Ok(())
}
