//! Times reading, scheduling and fitting the index of a busy day.

use std::time::{Duration, Instant};
use stillwatch_summarize::{Error, Event, Index, IndexWriter, Observation, Pace, Schedule};

const RATE: u32 = 30;

fn timed<T>(what: &str, work: impl FnOnce() -> T) -> T {
    let (started, result) = (Instant::now(), work());
    println!("{what}: {:.3} s", started.elapsed().as_secs_f64());
    result
}

fn main() -> Result<(), Error> {
    let mut writer = IndexWriter::new([("camera", "generated")]);
    for frame in 0..24 * 3600 * RATE {
        let time = Duration::from_secs(frame.into()) / RATE;
        // Someone passes in every 20 s, and something is left in every two minutes.
        let mut observation = Observation::new(time, (frame % 600).min(60) as f32 / 1000.0);
        if frame % (120 * RATE) == 60 * RATE {
            let mut event = Event::new("abandoned", frame.into(), time);
            event.since = time - Duration::from_secs(30);
            observation.events.push(event);
        }
        writer.push(&observation);
    }
    let (bytes, pace) = (writer.finish(), Pace::default());

    let index = timed("reading", || Index::parse(&bytes))?;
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
