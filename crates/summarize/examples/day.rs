//! Times reading, searching, scheduling and fitting the index of a busy day.

use std::time::{Duration, Instant};
use stillwatch_event::Label;
use stillwatch_frame::{Rect, Size};
use stillwatch_summarize::{
    Error, Event, Index, IndexWriter, Observation, Pace, Query, Schedule, Sighting,
};

const RATE: u32 = 30;
const SIZE: Size = Size::new(1280, 720);
/// So many people are always in view, and each takes this many frames to cross it.
const WALKERS: u32 = 3;
const CROSSING: u32 = 20 * RATE;

/// A number below `limit` that looks random.
fn noise(seed: u32, limit: usize) -> usize {
    twox_hash::XxHash64::oneshot(0, &seed.to_le_bytes()) as usize % limit
}

fn observe(frame: u32) -> Observation {
    let time = Duration::from_micros(u64::from(frame) * 1_000_000 / u64::from(RATE));
    let pixels = 15_000 + noise(frame, 1000);
    let mut observation = Observation::new(time, pixels as f32 / SIZE.area() as f32);
    observation.size = SIZE;
    for walker in 0..WALKERS {
        let age = frame + walker * CROSSING / WALKERS;
        let (id, step) = (age / CROSSING * WALKERS + walker, (age % CROSSING) as usize);
        let (x, y) = (2 * step, noise(id, 400) + step / 4);
        let bounds = Rect::new(x, y, 50 + noise(age, 20), 150 + noise(!age, 10));
        observation.activity.push(bounds);
        observation.tracks.push(Sighting { id: id.into(), bounds, label: Some(Label::PERSON) });
    }
    observation
}

fn timed<T>(what: &str, work: impl FnOnce() -> T) -> T {
    let (started, result) = (Instant::now(), work());
    println!("{what}: {:.3} s", started.elapsed().as_secs_f64());
    result
}

fn main() -> Result<(), Error> {
    let mut writer = IndexWriter::new([("camera", "generated")]);
    for frame in 0..24 * 3600 * RATE {
        let mut observation = observe(frame);
        let time = observation.time;
        // Something is left in every two minutes.
        if frame % (120 * RATE) == 60 * RATE {
            let mut event = Event::new("abandoned", frame.into(), time);
            event.since = time - Duration::from_secs(30);
            observation.events.push(event);
        }
        writer.push(&observation);
    }
    let (bytes, pace) = (writer.finish(), Pace::default());

    let index = timed("reading", || Index::parse(&bytes))?;
    for (key, value) in [("box", "600,300,80,80"), ("line", "640,0,640,720")] {
        let mut query = Query::default();
        query.set(key, value)?;
        let hits = timed(&format!("searching a {key}"), || index.search(&query))?;
        println!("{} hits", hits.len());
    }
    let usual = timed("scheduling", || Schedule::new(&index, &pace))?;
    let fitted = timed("fitting", || Schedule::fit(&index, &pace, Duration::from_secs(3600)))?;
    println!(
        "{} frames and {} events in {} bytes; summaries of {:.0?} and {:.0?}",
        index.frames(),
        index.events().len(),
        bytes.len(),
        usual.length(),
        fitted.length()
    );
    Ok(())
}
