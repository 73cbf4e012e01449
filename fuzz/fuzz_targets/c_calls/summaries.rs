//! The calls that write an index, read it, search it and schedule a summary.

use crate::conventions::*;
use arbitrary::Arbitrary;
use std::ffi::CString;
use std::mem::MaybeUninit;
use stillwatch::summarize::{Pace, Query};
use stillwatch_capi::*;

#[derive(Arbitrary, Debug)]
enum Writing {
    Source { size: [u32; 2], frame_rate: f64, name: CString, started: Option<(u64, i32)> },
    FromDetector,
    Set(u64, f32),
    Event { name: CString, id: u64, time_ns: u64, bounds: [u32; 4], has: u32 },
    Push(f64),
    Flush,
}

#[derive(Arbitrary, Debug)]
pub struct Calls {
    writing: Vec<Writing>,
    pace: Vec<(u8, CString)>,
    query: Vec<(u8, CString)>,
    number: u8,
    time_ns: u64,
}

fn key(keys: &[&str], index: u8) -> CString {
    CString::new(keys[usize::from(index) % keys.len()]).unwrap()
}

#[allow(unsafe_op_in_unsafe_fn, reason = "every pointer is to a local")]
impl Calls {
    pub unsafe fn make(&self, detector: Option<&stillwatch_detector>) {
        let mut pace = owned(|out| stillwatch_pace_new(out));
        for (index, value) in &self.pace {
            ok(stillwatch_pace_set(
                pace.as_deref_mut(),
                key(Pace::KEYS, *index).as_ptr(),
                value.as_ptr(),
            ));
        }
        let mut bytes = self.write(detector, pace.as_deref());
        let index = owned(|out| stillwatch_index_parse(bytes.data.cast(), bytes.size, out));
        stillwatch_buffer_free(Some(&mut bytes));
        assert!(index.is_some(), "a true index was refused");
        self.read(index.as_deref(), pace.as_deref());
    }

    unsafe fn write(
        &self,
        detector: Option<&stillwatch_detector>,
        pace: Option<&stillwatch_pace>,
    ) -> stillwatch_buffer {
        let mut observation = owned(|out| stillwatch_observation_new(out));
        let mut scheduler = owned(|out| stillwatch_scheduler_new(pace, out));
        let mut writer = owned(|out| stillwatch_index_writer_new(None, out));
        for call in &self.writing {
            let (writer, seen) = (writer.as_deref_mut(), observation.as_deref_mut());
            ok(match *call {
                Writing::Source { size: [width, height], frame_rate, ref name, started } => {
                    let (name, fingerprint) = (name.as_ptr(), name.as_ptr());
                    let source = stillwatch_source {
                        width,
                        height,
                        frame_rate,
                        name,
                        fingerprint,
                        ..sized()
                    };
                    match started {
                        Some((utc_ns, offset)) => stillwatch_index_writer_begin_dated_source(
                            writer, &source, utc_ns, offset,
                        ),
                        None => stillwatch_index_writer_begin_source(writer, &source),
                    }
                }
                Writing::FromDetector => stillwatch_observation_from_detector(seen, detector),
                Writing::Set(time_ns, share) => stillwatch_observation_set(seen, time_ns, share),
                Writing::Event { ref name, id, time_ns, bounds: [x, y, width, height], has } => {
                    let bounds = stillwatch_rect { x, y, width, height };
                    let event = stillwatch_event { id, time_ns, bounds, has, ..sized() };
                    stillwatch_observation_add_event(seen, name.as_ptr(), &event)
                }
                Writing::Push(speed) => {
                    ok(stillwatch_scheduler_push(
                        scheduler.as_deref_mut(),
                        seen.as_deref(),
                        speed,
                        &mut sized(),
                    ));
                    stillwatch_index_writer_push(writer, seen.as_deref())
                }
                Writing::Flush => stillwatch_index_writer_flush(writer),
            });
        }
        made(|out| stillwatch_scheduler_length(scheduler.as_deref(), out));
        made(|out| stillwatch_index_writer_finish(writer.as_deref_mut(), out)).unwrap()
    }

    unsafe fn read(&self, index: Option<&stillwatch_index>, pace: Option<&stillwatch_pace>) {
        let (number, frame) = (self.number.into(), self.number.into());
        let mut observation = owned(|out| stillwatch_observation_new(out));
        ok(stillwatch_observation_from_index(observation.as_deref_mut(), index, frame));
        ok(stillwatch_index_extent(index, &mut sized()));
        ok(stillwatch_index_event(index, number, &mut sized(), None));
        ok(stillwatch_index_source(index, number, &mut sized()));
        made(|out| stillwatch_index_frame(index, frame, out, Some(&mut MaybeUninit::uninit())));
        made(|out| stillwatch_index_setting(index, number, out, Some(&mut MaybeUninit::uninit())));
        made(|out| stillwatch_index_utc(index, self.time_ns, out));

        let mut query = owned(|out| stillwatch_query_new(out));
        for (index, value) in &self.query {
            ok(stillwatch_query_set(
                query.as_deref_mut(),
                key(Query::KEYS, *index).as_ptr(),
                value.as_ptr(),
            ));
        }
        let hits = owned(|out| stillwatch_index_search(index, query.as_deref(), out));
        ok(stillwatch_hits_get(hits.as_deref(), number, &mut sized()));

        let schedule = owned(|out| stillwatch_schedule_new(index, pace, self.time_ns, out));
        ok(stillwatch_schedule_extent(schedule.as_deref(), &mut sized()));
        ok(stillwatch_schedule_shot(schedule.as_deref(), number, &mut sized()));
    }
}
