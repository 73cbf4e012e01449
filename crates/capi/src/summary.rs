//! Summaries: their pace, what they are told of each frame, and deciding as frames arrive.

use crate::boundary::{Growable, hand_over, need, read_struct, text, write_struct};
use crate::{Stop, guard, nanos, stillwatch_detector, stillwatch_event, stillwatch_status};
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use stillwatch::summarize::{Observation, Pace, Scheduler, Shot};

/// How fast a summary runs, and what it slows down for.
#[derive(Debug)]
pub struct stillwatch_pace(Pace);

impl stillwatch_pace {
    pub(crate) fn or_default(pace: Option<&Self>) -> Pace {
        pace.map_or_else(Pace::default, |pace| pace.0.clone())
    }
}

/// Makes the default pace. The caller owns it, until stillwatch_pace_free(). Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_pace_new(
    out: Option<&mut MaybeUninit<*mut stillwatch_pace>>,
) -> stillwatch_status {
    guard(|| hand_over(out, || Ok(stillwatch_pace(Pace::default()))))
}

/// Releases a pace. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_pace_free(pace: Option<Box<stillwatch_pace>>) {
    drop(pace);
}

/// Sets one key, such as "max_speed" or "kinds", from text. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_pace_set(
    pace: Option<&mut stillwatch_pace>,
    key: *const c_char,
    value: *const c_char,
) -> stillwatch_status {
    guard(|| {
        // SAFETY: the caller lends both texts.
        let (key, value) = unsafe { (text(key, "key")?, text(value, "value")?) };
        Ok(need(pace, "pace")?.0.set(key, value)?)
    })
}

/// All that a summary needs to know of a frame. One can serve for every frame in turn.
#[derive(Debug)]
pub struct stillwatch_observation(pub(crate) Observation);

/// Makes an empty observation. The caller owns it, until stillwatch_observation_free(). Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_observation_new(
    out: Option<&mut MaybeUninit<*mut stillwatch_observation>>,
) -> stillwatch_status {
    guard(|| hand_over(out, || Ok(stillwatch_observation(Observation::default()))))
}

/// Releases an observation. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_observation_free(observation: Option<Box<stillwatch_observation>>) {
    drop(observation);
}

/// Makes it that of the detector's last frame. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_observation_from_detector(
    observation: Option<&mut stillwatch_observation>,
    detector: Option<&stillwatch_detector>,
) -> stillwatch_status {
    guard(|| {
        need(observation, "observation")?.0 = stillwatch_detector::get(detector)?.observation();
        Ok(())
    })
}

/// Makes it that of a frame with no events, and a share of foreground from 0 to 1. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_observation_set(
    observation: Option<&mut stillwatch_observation>,
    time_ns: u64,
    foreground: f32,
) -> stillwatch_status {
    guard(|| {
        let time = Duration::from_nanos(time_ns);
        need(observation, "observation")?.0 = Observation::new(time, foreground);
        Ok(())
    })
}

/// Adds a copy of an event, under any name such as "door_opened". Its kind, frame, time_ns and
/// since_timestamp_ns are not read, and a zone or line counts only by its name. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_observation_add_event(
    observation: Option<&mut stillwatch_observation>,
    name: *const c_char,
    event: *const stillwatch_event,
) -> stillwatch_status {
    guard(|| {
        let observation = &mut need(observation, "observation")?.0;
        // SAFETY: the caller lends the name, the event and the names in it.
        let event = unsafe {
            read_struct(event, "event")?.to_named(text(name, "name")?, observation.time)
        }?;
        observation.events.push(event);
        Ok(())
    })
}

/// A frame's place in a summary.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct stillwatch_shot {
    /// sizeof(stillwatch_shot).
    pub struct_size: u32,
    /// 1 if the summary keeps the frame. If not, this and the rest are 0.
    pub kept: u32,
    /// The source's frame, from 0.
    pub frame: u64,
    /// The summary's frame, from 0, at which it appears. It stays until the next shot's.
    pub position: u64,
    /// The speed at this frame, as a multiple of real time.
    pub speed: f64,
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for stillwatch_shot {}

impl From<Shot> for stillwatch_shot {
    fn from(Shot { frame, position, speed, .. }: Shot) -> Self {
        Self { struct_size: 0, kept: 1, frame, position, speed }
    }
}

/// Decides for each frame, as it arrives, whether a summary keeps it.
#[derive(Debug)]
pub struct stillwatch_scheduler {
    inner: Scheduler,
    /// The bits of the speed that the host gave for the frame that is being pushed.
    host_speed: Arc<AtomicU64>,
}

/// Makes a scheduler. The pace is copied, and NULL is the default one. The caller owns the scheduler,
/// until stillwatch_scheduler_free(). Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_scheduler_new(
    pace: Option<&stillwatch_pace>,
    out: Option<&mut MaybeUninit<*mut stillwatch_scheduler>>,
) -> stillwatch_status {
    let scheduler = || {
        let host_speed = Arc::new(AtomicU64::default());
        let said = Arc::clone(&host_speed);
        let cue = move |_: &Observation| f64::from_bits(said.load(Relaxed));
        let inner = Scheduler::new(&stillwatch_pace::or_default(pace))?.with(cue);
        Ok(stillwatch_scheduler { inner, host_speed })
    };
    guard(|| hand_over(out, scheduler))
}

/// Releases a scheduler. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_scheduler_free(scheduler: Option<Box<stillwatch_scheduler>>) {
    drop(scheduler);
}

/// Takes the next frame, and tells whether and where the summary keeps it. `max_speed` is the host's
/// own cue: the greatest speed that suits this frame, from 1 up, or INFINITY for no opinion. The
/// slowest cue wins. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_scheduler_push(
    scheduler: Option<&mut stillwatch_scheduler>,
    observation: Option<&stillwatch_observation>,
    max_speed: f64,
    out: *mut stillwatch_shot,
) -> stillwatch_status {
    let shot = || {
        let (scheduler, observation) =
            (need(scheduler, "scheduler")?, need(observation, "observation")?);
        if !(1.0..).contains(&max_speed) {
            return Err(Stop::argument(&format_args!(
                "`max_speed` must be 1 or more, not {max_speed}"
            )));
        }
        scheduler.host_speed.store(max_speed.to_bits(), Relaxed);
        Ok(Some(scheduler.inner.push(&observation.0).map(Into::into).unwrap_or_default()))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, shot) })
}

/// Gives the length of the summary so far. Shared.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_scheduler_length(
    scheduler: Option<&stillwatch_scheduler>,
    out_ns: Option<&mut MaybeUninit<u64>>,
) -> stillwatch_status {
    guard(|| {
        need(out_ns, "out_ns")?.write(nanos(need(scheduler, "scheduler")?.inner.length()));
        Ok(())
    })
}
