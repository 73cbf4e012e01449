//! No sequence of C calls that keeps the header's conventions crashes, or reports an internal error.
#![no_main]

use arbitrary::Arbitrary;
use std::ffi::CString;
use std::mem::{self, MaybeUninit};
use std::ptr;
use stillwatch::Config;
use stillwatch_capi::*;

/// Room for the largest frame that [`Shape`] describes.
const BYTES: usize = 1 << 15;

/// A small layout, whose format may be unknown and whose size may be empty.
#[derive(Arbitrary, Clone, Copy, Debug)]
struct Shape(u8, u8, u8);

impl From<Shape> for stillwatch_layout {
    fn from(Shape(format, width, height): Shape) -> Self {
        let [format, width, height] = [format % 16, width % 70, height % 40].map(u32::from);
        Self { format, width, height }
    }
}

/// A part of a buffer. Its size is always true; its stride need not fit.
#[derive(Arbitrary, Clone, Copy, Debug)]
enum Rows {
    Roomy,
    Null,
    Part { start: u8, size: u16, stride: u16 },
    Stride(usize),
}

impl Rows {
    fn of(self, buffer: &mut [u8]) -> (*mut u8, usize, usize) {
        match self {
            Self::Roomy => (buffer.as_mut_ptr(), BYTES, 288),
            Self::Null => (ptr::null_mut(), BYTES, 288),
            Self::Stride(stride) => (buffer.as_mut_ptr(), BYTES, stride),
            Self::Part { start, size, stride } => {
                let size = usize::from(size).min(BYTES - 256);
                (buffer[BYTES - size - usize::from(start)..].as_mut_ptr(), size, stride.into())
            }
        }
    }

    fn plane(self, buffer: &mut [u8]) -> stillwatch_plane {
        let (data, size, stride) = self.of(buffer);
        stillwatch_plane { data: data.cast(), size, stride }
    }
}

#[derive(Arbitrary, Debug)]
struct Picture {
    shape: Option<Shape>,
    planes: [Rows; 3],
    depth: Option<Rows>,
    range_and_bits: Option<(u8, u8)>,
    timestamp_ns: Option<u64>,
}

#[derive(Arbitrary, Debug)]
enum Call {
    Paint { start: u16, width: u8, rows: u8, level: u8 },
    Preset(u8),
    Set { live: bool, key: u8, value: f32 },
    SetText(CString, CString),
    New(Shape),
    Free,
    Apply(Picture, Option<f64>, u8),
    EmptyScene(Picture),
    Write(u8, Rows),
    Background(u8, u8, Rows),
    Mask(bool, Option<Rows>),
    Lists(usize),
    Dismiss(u8),
    Freeze(bool),
    Reset,
    Restart(Shape),
    Reconfigure,
    SaveAndRestore,
    Mixture(Picture, u64, Rows),
    Chamfer(Picture, Picture, Rows, [u32; 4], f32),
    Summarize(f64, u64),
}

#[track_caller]
fn ok(status: stillwatch_status) -> bool {
    assert_ne!(status, STILLWATCH_ERROR_INTERNAL);
    status == STILLWATCH_OK
}

#[track_caller]
fn made<T>(make: impl FnOnce(Option<&mut MaybeUninit<T>>) -> stillwatch_status) -> Option<T> {
    let mut out = MaybeUninit::uninit();
    // SAFETY: a call that succeeds has written its output.
    ok(make(Some(&mut out))).then(|| unsafe { out.assume_init() })
}

#[track_caller]
fn owned<T>(
    make: impl FnOnce(Option<&mut MaybeUninit<*mut T>>) -> stillwatch_status,
) -> Option<Box<T>> {
    // SAFETY: handles are freed as boxes.
    made(make).map(|handle| unsafe { Box::from_raw(handle) })
}

/// A zeroed struct with its `struct_size` set. `T` must be one that has the field.
unsafe fn sized<T>() -> T {
    // SAFETY: such structs hold only numbers and raw pointers, and start with that field.
    unsafe {
        let mut value: T = mem::zeroed();
        (&raw mut value).cast::<u32>().write(size_of::<T>() as u32);
        value
    }
}

struct Host {
    layout: stillwatch_layout,
    config: Option<Box<stillwatch_config>>,
    detector: Option<Box<stillwatch_detector>>,
    pixels: Vec<u8>,
    out: Vec<u8>,
}

#[allow(unsafe_op_in_unsafe_fn, reason = "every pointer is to the host's own, live buffers")]
impl Host {
    unsafe fn frame(&mut self, picture: &Picture) -> stillwatch_frame {
        let (range, bits) = picture.range_and_bits.unwrap_or_default();
        stillwatch_frame {
            layout: picture.shape.map_or(self.layout, Into::into),
            range: range.into(),
            bit_depth: bits.into(),
            has_timestamp: picture.timestamp_ns.is_some().into(),
            timestamp_ns: picture.timestamp_ns.unwrap_or(0),
            planes: picture.planes.map(|rows| rows.plane(&mut self.pixels)),
            depth: picture.depth.unwrap_or(Rows::Null).plane(&mut self.pixels),
            ..sized()
        }
    }

    unsafe fn call(&mut self, call: Call) {
        let mut detector = self.detector.take();
        let (handle, config) = (detector.as_deref_mut(), self.config.as_deref());
        match call {
            Call::Paint { start, width, rows, level } => {
                let lines = self.pixels[usize::from(start) % BYTES..].chunks_mut(288);
                let parts = lines.take(rows.into()).map(|row| row.iter_mut().take(width.into()));
                parts.flatten().for_each(|pixel| *pixel = level);
            }
            Call::Preset(index) => {
                if let Some(mut name) = made(|out| stillwatch_preset_name(index.into(), out)) {
                    self.config = owned(|out| stillwatch_config_new(name.data, out));
                    stillwatch_buffer_free(Some(&mut name));
                }
            }
            Call::Set { live, key, value } => {
                let key = Config::SETTINGS[usize::from(key) % Config::SETTINGS.len()].key;
                let [key, value] = [key, &value.to_string()].map(|it| CString::new(it).unwrap());
                ok(match live {
                    true => stillwatch_detector_set(handle, key.as_ptr(), value.as_ptr()),
                    false => stillwatch_config_set(
                        self.config.as_deref_mut(),
                        key.as_ptr(),
                        value.as_ptr(),
                    ),
                });
            }
            Call::SetText(key, value) => {
                _ = ok(stillwatch_detector_set(handle, key.as_ptr(), value.as_ptr()))
            }
            Call::New(shape) => {
                self.layout = shape.into();
                made(|out| stillwatch_detector_memory_needed(self.layout, config, out));
                detector = owned(|out| stillwatch_detector_new(self.layout, config, out));
            }
            Call::Free => stillwatch_detector_free(detector.take()),
            Call::Apply(picture, rate, times) => {
                let (frame, rate) = (self.frame(&picture), rate.unwrap_or(-1.0));
                for _ in 0..=times % 8 {
                    ok(stillwatch_detector_apply_with_rate(detector.as_deref_mut(), &frame, rate));
                }
            }
            Call::EmptyScene(picture) => {
                _ = ok(stillwatch_detector_set_empty_scene(handle, &self.frame(&picture)))
            }
            Call::Write(which, rows) => {
                let writers = [
                    stillwatch_detector_write_mask,
                    stillwatch_detector_write_mask_and_shadows,
                    stillwatch_detector_write_classes,
                    stillwatch_detector_write_probability,
                    stillwatch_detector_write_motion_cells,
                ];
                let (out, size, stride) = rows.of(&mut self.out);
                ok(writers[usize::from(which) % writers.len()](
                    handle.as_deref(),
                    out,
                    size,
                    stride,
                ));
            }
            Call::Background(format, range, rows) => {
                let ((out, size, stride), handle) = (rows.of(&mut self.out), handle.as_deref());
                ok(stillwatch_detector_write_background(
                    handle,
                    format.into(),
                    range.into(),
                    out,
                    size,
                    stride,
                ));
            }
            Call::Mask(ignore, rows) => {
                let mask = rows.map(|rows| rows.plane(&mut self.pixels));
                ok(match ignore {
                    true => stillwatch_detector_set_ignore_mask(handle, mask.as_ref()),
                    false => stillwatch_detector_set_do_not_learn_mask(handle, mask.as_ref()),
                });
            }
            Call::Lists(index) => {
                let handle = handle.as_deref();
                ok(stillwatch_detector_event(handle, index, &mut sized()));
                ok(stillwatch_detector_object(handle, index, &mut sized()));
                ok(stillwatch_detector_blob(handle, index, &mut sized()));
                ok(stillwatch_detector_track(handle, index, &mut sized()));
                ok(stillwatch_detector_info(handle, &mut sized()));
                made(|out| stillwatch_detector_in_motion(handle, ptr::null(), out));
            }
            Call::Dismiss(id) => _ = ok(stillwatch_detector_dismiss(handle, id.into())),
            Call::Freeze(frozen) => _ = ok(stillwatch_detector_set_frozen(handle, frozen.into())),
            Call::Reset => _ = ok(stillwatch_detector_reset(handle)),
            Call::Restart(shape) => {
                if ok(stillwatch_detector_restart(handle, shape.into())) {
                    self.layout = shape.into();
                }
            }
            Call::Reconfigure => _ = ok(stillwatch_detector_reconfigure(handle, config)),
            Call::SaveAndRestore => {
                if let Some(mut saved) =
                    made(|out| stillwatch_detector_snapshot(handle.as_deref(), out))
                {
                    detector = owned(|out| {
                        stillwatch_detector_restore(saved.data.cast(), saved.size, 0, out)
                    });
                    assert!(detector.is_some(), "a true snapshot was refused");
                    stillwatch_buffer_free(Some(&mut saved));
                }
            }
            Call::Mixture(picture, elapsed_ns, rows) => {
                let mut mixture = owned(|out| stillwatch_mixture_new(self.layout, config, out));
                let ((out, size, stride), frame) = (rows.of(&mut self.out), self.frame(&picture));
                ok(stillwatch_mixture_write_background(
                    mixture.as_deref(),
                    0,
                    0,
                    out,
                    size,
                    stride,
                ));
                for _ in 0..3 {
                    ok(stillwatch_mixture_apply(mixture.as_deref_mut(), &frame, elapsed_ns));
                    self.pixels.rotate_left(5);
                }
                ok(stillwatch_mixture_write_classes(mixture.as_deref(), out, size, stride));
            }
            Call::Chamfer(frame, background, mask, [x, y, width, height], ratio) => {
                let mut chamfer = owned(|out| stillwatch_chamfer_new(self.layout, out));
                ok(stillwatch_chamfer_measure(
                    chamfer.as_deref_mut(),
                    &self.frame(&frame),
                    &self.frame(&background),
                    Some(&mask.plane(&mut self.pixels)),
                    stillwatch_rect { x, y, width, height },
                    ratio,
                    &mut sized(),
                ));
            }
            Call::Summarize(speed, length_ns) => summarize(handle.as_deref(), speed, length_ns),
        }
        self.detector = detector;
    }
}

#[allow(unsafe_op_in_unsafe_fn, reason = "every pointer is to a local")]
unsafe fn summarize(detector: Option<&stillwatch_detector>, speed: f64, length_ns: u64) {
    let mut seen = owned(|out| stillwatch_observation_new(out));
    let mut scheduler = owned(|out| stillwatch_scheduler_new(None, out));
    let mut writer = owned(|out| stillwatch_index_writer_new(None, out));
    for _ in 0..2 {
        ok(stillwatch_scheduler_push(
            scheduler.as_deref_mut(),
            seen.as_deref(),
            speed,
            &mut sized(),
        ));
        ok(stillwatch_index_writer_push(writer.as_deref_mut(), seen.as_deref()));
        ok(stillwatch_observation_from_detector(seen.as_deref_mut(), detector));
    }
    let mut bytes = made(|out| stillwatch_index_writer_finish(writer.as_deref_mut(), out)).unwrap();
    let index = owned(|out| stillwatch_index_parse(bytes.data.cast(), bytes.size, out)).unwrap();
    stillwatch_buffer_free(Some(&mut bytes));
    ok(stillwatch_index_event(Some(&index), 0, &mut sized(), None));
    let schedule = owned(|out| stillwatch_schedule_new(Some(&index), None, length_ns, out));
    ok(stillwatch_schedule_shot(schedule.as_deref(), 0, &mut sized()));
}

libfuzzer_sys::fuzz_target!(|input: (Shape, Vec<Call>)| {
    let (shape, calls) = input;
    let (pixels, out) = (vec![0; BYTES], vec![0; BYTES]);
    let mut host = Host { layout: shape.into(), config: None, detector: None, pixels, out };
    for call in [Call::Preset(0), Call::New(shape)].into_iter().chain(calls).take(64) {
        // SAFETY: each call keeps the header's conventions.
        unsafe { host.call(call) };
    }
});
