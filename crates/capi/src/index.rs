//! Reading an index, and scheduling summaries from it.

use crate::boundary::{Growable, bytes, hand_over, need, write_struct};
use crate::{
    Stop, guard, nanos, stillwatch_event, stillwatch_observation, stillwatch_pace, stillwatch_shot,
    stillwatch_source, stillwatch_status, stillwatch_zone,
};
use std::collections::BTreeSet;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::time::Duration;
use stillwatch::EventKind;
use stillwatch::summarize::{Index, Schedule};

/// Each frame's time and foreground share, and the events, of a video that has been analysed.
#[derive(Debug)]
pub struct stillwatch_index {
    pub(crate) inner: Index,
    /// Every text in the index, ending in NUL and sorted, for results to point to.
    texts: Vec<String>,
}

impl stillwatch_index {
    fn new(inner: Index) -> Self {
        let events = inner
            .events()
            .iter()
            .flat_map(|event| event.zone.iter().chain(&event.line).chain([&event.kind]));
        let sources = inner.sources().iter().flat_map(|source| [&source.name, &source.fingerprint]);
        let settings = inner.settings().iter().flat_map(|(key, value)| [key, value]);
        let texts: BTreeSet<&String> = events.chain(sources).chain(settings).collect();
        Self { texts: texts.into_iter().map(|text| text.clone() + "\0").collect(), inner }
    }

    fn text(&self, text: &str) -> *const c_char {
        self.texts[self.texts.partition_point(|held| &held[..held.len() - 1] < text)]
            .as_ptr()
            .cast()
    }
}

/// Reads an index, as far as it is whole. The caller owns it, until stillwatch_index_free(), and it
/// owns all text that its functions give. Any time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_index_parse(
    data: *const c_void,
    size: usize,
    out: Option<&mut MaybeUninit<*mut stillwatch_index>>,
) -> stillwatch_status {
    guard(|| {
        // SAFETY: the caller lends the bytes.
        let data = unsafe { bytes(data.cast(), size, "data") }?;
        hand_over(out, || Ok(stillwatch_index::new(Index::parse(data)?)))
    })
}

/// Releases an index. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_index_free(index: Option<Box<stillwatch_index>>) {
    drop(index);
}

/// How long an index or a summary is.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_extent {
    /// sizeof(stillwatch_extent).
    pub struct_size: u32,
    /// 0 if the index is, or the summary came from, one that a crash or damage cut short. Else 1.
    pub complete: u32,
    /// Its frames. A summary's include those that repeat a shot.
    pub frames: u64,
    /// The time of an index's last frame, or how long a summary plays.
    pub duration_ns: u64,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for stillwatch_extent {}

fn extent(complete: bool, frames: u64, duration: Duration) -> stillwatch_extent {
    stillwatch_extent {
        struct_size: 0,
        complete: complete.into(),
        frames,
        duration_ns: nanos(duration),
    }
}

/// Tells how much of a video the index covers. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_index_extent(
    index: Option<&stillwatch_index>,
    out: *mut stillwatch_extent,
) -> stillwatch_status {
    let measure = || {
        let index = &need(index, "index")?.inner;
        Ok(Some(extent(index.is_complete(), index.frames(), index.duration())))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, measure) })
}

/// Gives one frame's time and share of foreground. Returns STILLWATCH_END after the last. Shared.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_index_frame(
    index: Option<&stillwatch_index>,
    frame: u64,
    out_time_ns: Option<&mut MaybeUninit<u64>>,
    out_foreground: Option<&mut MaybeUninit<f32>>,
) -> stillwatch_status {
    guard(|| {
        let index = &need(index, "index")?.inner;
        let (time, foreground) =
            (need(out_time_ns, "out_time_ns")?, need(out_foreground, "out_foreground")?);
        time.write(nanos(index.time(frame).ok_or(Stop::END)?));
        foreground.write(index.foreground()[frame as usize]);
        Ok(())
    })
}

/// Makes an observation that of one of an index's frames, to be scheduled with the host's own cue.
/// Returns STILLWATCH_END after the last. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_observation_from_index(
    observation: Option<&mut stillwatch_observation>,
    index: Option<&stillwatch_index>,
    frame: u64,
) -> stillwatch_status {
    guard(|| {
        let (observation, index) = (need(observation, "observation")?, need(index, "index")?);
        observation.0 = index.inner.observation(frame).ok_or(Stop::END)?;
        Ok(())
    })
}

/// Gives event number `number`, and its name unless `out_name` is NULL. A kind of the host's own is
/// 0, and a zone or line has only a name. Returns STILLWATCH_END after the last. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_index_event(
    index: Option<&stillwatch_index>,
    number: usize,
    out: *mut stillwatch_event,
    out_name: Option<&mut MaybeUninit<*const c_char>>,
) -> stillwatch_status {
    let event = || {
        let index = need(index, "index")?;
        let event = index.inner.events().get(number).ok_or(Stop::END)?;
        if let Some(name) = out_name {
            name.write(index.text(&event.kind));
        }
        let [zone, line] = [&event.zone, &event.line].map(|name| {
            Some(stillwatch_zone { name: index.text(name.as_ref()?), ..stillwatch_zone::NONE })
        });
        Ok(Some(event.renamed(EventKind::from_name(&event.kind), zone, line).into()))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, event) })
}

/// Gives recording number `number`. Returns STILLWATCH_END after the last. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_index_source(
    index: Option<&stillwatch_index>,
    number: usize,
    out: *mut stillwatch_source,
) -> stillwatch_status {
    let source = || {
        let index = need(index, "index")?;
        Ok(index.inner.sources().get(number).map(|source| stillwatch_source {
            struct_size: 0,
            width: source.size.width as u32,
            height: source.size.height as u32,
            reserved: 0,
            frame_rate: source.frame_rate,
            first_frame: source.first_frame,
            name: index.text(&source.name),
            fingerprint: index.text(&source.fingerprint),
        }))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, source) })
}

/// Gives the wall clock at one of the index's times, in nanoseconds since 1970 in UTC. Returns
/// STILLWATCH_END if the start of that recording is not known. Shared.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_index_utc(
    index: Option<&stillwatch_index>,
    time_ns: u64,
    out_ns: Option<&mut MaybeUninit<u64>>,
) -> stillwatch_status {
    guard(|| {
        let (index, out) = (&need(index, "index")?.inner, need(out_ns, "out_ns")?);
        out.write(nanos(index.utc(Duration::from_nanos(time_ns)).ok_or(Stop::END)?));
        Ok(())
    })
}

/// Gives setting number `number` of the analysis. Returns STILLWATCH_END after the last. Shared.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_index_setting(
    index: Option<&stillwatch_index>,
    number: usize,
    out_key: Option<&mut MaybeUninit<*const c_char>>,
    out_value: Option<&mut MaybeUninit<*const c_char>>,
) -> stillwatch_status {
    guard(|| {
        let (index, out_key, out_value) =
            (need(index, "index")?, need(out_key, "out_key")?, need(out_value, "out_value")?);
        let (key, value) = index.inner.settings().get(number).ok_or(Stop::END)?;
        out_key.write(index.text(key));
        out_value.write(index.text(value));
        Ok(())
    })
}

/// The frames of a summary, known before any is decoded.
#[derive(Debug)]
pub struct stillwatch_schedule {
    inner: Schedule,
    complete: bool,
}

/// Schedules a summary of `index`, with hindsight. A NULL pace is the default one. Unless `length_ns`
/// is 0, speeds are fitted to that length, and events are the last to be hurried. The caller owns the
/// schedule, until stillwatch_schedule_free(). Shared.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_schedule_new(
    index: Option<&stillwatch_index>,
    pace: Option<&stillwatch_pace>,
    length_ns: u64,
    out: Option<&mut MaybeUninit<*mut stillwatch_schedule>>,
) -> stillwatch_status {
    let schedule = || {
        let (index, pace) = (&need(index, "index")?.inner, stillwatch_pace::or_default(pace));
        let inner = match length_ns {
            0 => Schedule::new(index, &pace),
            _ => Schedule::fit(index, &pace, Duration::from_nanos(length_ns)),
        }?;
        Ok(stillwatch_schedule { inner, complete: index.is_complete() })
    };
    guard(|| hand_over(out, schedule))
}

/// Releases a schedule. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_schedule_free(schedule: Option<Box<stillwatch_schedule>>) {
    drop(schedule);
}

/// Tells how long the summary is. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_schedule_extent(
    schedule: Option<&stillwatch_schedule>,
    out: *mut stillwatch_extent,
) -> stillwatch_status {
    let measure = || {
        let stillwatch_schedule { inner, complete } = need(schedule, "schedule")?;
        Ok(Some(extent(*complete, inner.frames(), inner.length())))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, measure) })
}

/// Gives shot number `number` of those that are kept. Returns STILLWATCH_END after the last. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_schedule_shot(
    schedule: Option<&stillwatch_schedule>,
    number: usize,
    out: *mut stillwatch_shot,
) -> stillwatch_status {
    let shot =
        || Ok(need(schedule, "schedule")?.inner.shots().get(number).map(|&shot| shot.into()));
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, shot) })
}
