//! The CPU time of the element, over that of the library alone on the same frames. Linux only.

use gst_check::Harness;
use gst_video::{VideoFormat, VideoInfo};
use std::time::Duration;
use stillwatch::{Config, Detector, Frame, PixelFormat, Range, Size};
use stillwatch_scene::{Actor, Scene};

/// This thread's time on the CPU, in nanoseconds.
fn cpu_time() -> anyhow::Result<f64> {
    // The kernel brings the count up to date when it schedules.
    std::thread::yield_now();
    let text = std::fs::read_to_string("/proc/thread-self/schedstat")?;
    Ok(text.split(' ').next().unwrap_or_default().parse()?)
}

fn main() -> anyhow::Result<()> {
    gst::init()?;
    gststillwatch::plugin_register_static()?;
    for (width, height) in [(640, 360), (1280, 720)] {
        let walker = Actor::walker(48, 128).path([(0.2, -48, 100), (2.0, width, 100)]);
        let scene = Scene::new(Size::new(width as usize, height as usize), 1).with(walker);
        let render =
            |index| scene.render(f64::from(index) / 25.0).encode(PixelFormat::Nv12, Range::Limited);
        let frames: Vec<_> = (0..50).map(render).collect();
        let buffers =
            Vec::from_iter(frames.iter().map(|it| gst::Buffer::from_slice(it.data().to_vec())));

        let mut detector = Detector::new(frames[0].layout(), Config::default())?;
        let mut element = Harness::new("stillwatch");
        element.set_src_caps(
            VideoInfo::builder(VideoFormat::Nv12, width as u32, height).build()?.to_caps()?,
        );
        element.set_drop_buffers(true);
        let (mut alone, mut within) = (0.0, 0.0);
        for round in 0..20 {
            let timed =
                || buffers.iter().zip((50 * round..).map(|it| Duration::from_millis(40 * it)));
            let start = cpu_time()?;
            for (buffer, time) in timed() {
                let pixels = buffer.map_readable()?;
                detector.apply(&Frame::packed(detector.layout(), &pixels)?.with_timestamp(time))?;
            }
            let middle = cpu_time()?;
            for (buffer, time) in timed() {
                let mut buffer = buffer.copy();
                buffer.make_mut().set_pts(gst::ClockTime::try_from(time)?);
                element.push(buffer)?;
            }
            (alone, within) = (alone + middle - start, within + cpu_time()? - middle);
        }
        println!("{width}×{height}: {:.3}", within / alone);
    }
    Ok(())
}
