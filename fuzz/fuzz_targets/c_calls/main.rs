//! No sequence of C calls that keeps the header's conventions crashes, or reports an internal error.
#![no_main]

mod conventions;
mod summaries;

use arbitrary::Arbitrary;
use conventions::*;
use std::ffi::{CStr, CString, c_int, c_void};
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
    Summarize(summaries::Calls),
    NewDeferred,
    RestartAtNextFrame,
    Skip(Option<u64>),
    Settings(u8),
    Rule { is_line: bool, name: bool, points: [(i8, i8); 3] },
    RemoveRule { name: bool },
    Counts { name: bool, reset: bool },
    ExpectDetections,
    Detections { frame: u8, area: Option<[u32; 4]>, found: Vec<Found> },
    NewCrops(u8),
    Crop { id: u8, index: u8, format: u8, rows: Rows },
    Onvif(Option<bool>, u64),
    SaveToSink { chunks: u8 },
    SaveSmall,
    Models(Picture, u64, [u32; 4], Rows),
    Names(u32),
}

#[derive(Arbitrary, Debug)]
enum Found {
    Person([i8; 4]),
    Anything([f32; 5], [u8; 32]),
}

impl From<&Found> for stillwatch_detection {
    fn from(found: &Found) -> Self {
        let ([x, y, width, height], score, text) = match found {
            Found::Person(bounds) => (bounds.map(f32::from), 0.95, &b"person"[..]),
            Found::Anything([bounds @ .., score], text) => (*bounds, *score, &text[..]),
        };
        let label = std::array::from_fn(|at| text.get(at).map_or(0, |&byte| byte as _));
        Self { x, y, width, height, score, label }
    }
}

/// With only two names, calls often mean the same zone or line.
fn rule_name(which: bool) -> &'static CStr {
    if which { c"a" } else { c"b" }
}

/// A sink that fails once the count in its context has run out.
unsafe extern "C" fn sink(context: *mut c_void, data: *const c_void, size: usize) -> c_int {
    // SAFETY: the context is a `u8`, and the library gives `size` bytes.
    let (left, bytes) = unsafe {
        (&mut *context.cast::<u8>(), std::slice::from_raw_parts(data.cast::<u8>(), size))
    };
    std::hint::black_box(bytes.to_vec());
    *left = left.saturating_sub(1);
    (*left == 0).into()
}

fn restored(mut saved: stillwatch_buffer) -> Box<stillwatch_detector> {
    // SAFETY: the buffer is the library's own.
    unsafe {
        let detector =
            owned(|out| stillwatch_detector_restore(saved.data.cast(), saved.size, 0, out));
        stillwatch_buffer_free(Some(&mut saved));
        detector.expect("a true snapshot was refused")
    }
}

struct Host {
    layout: stillwatch_layout,
    config: Option<Box<stillwatch_config>>,
    detector: Option<Box<stillwatch_detector>>,
    crops: Option<Box<stillwatch_crop_store>>,
    onvif: Option<Box<stillwatch_onvif_writer>>,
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
                    ok(stillwatch_crop_store_observe(
                        self.crops.as_deref_mut(),
                        &frame,
                        detector.as_deref(),
                    ));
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
                ok(stillwatch_detector_request(handle, index, &mut sized()));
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
                let saved = made(|out| stillwatch_detector_snapshot(handle.as_deref(), out));
                detector = saved.map_or(detector, |saved| Some(restored(saved)));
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
            Call::Summarize(calls) => calls.make(handle.as_deref()),
            Call::NewDeferred => {
                detector = owned(|out| stillwatch_detector_new_deferred(config, out))
            }
            Call::RestartAtNextFrame => _ = ok(stillwatch_detector_restart_at_next_frame(handle)),
            Call::Skip(time) => _ = ok(stillwatch_detector_skip(handle, time.as_ref())),
            Call::Settings(index) => {
                self.config = owned(|out| stillwatch_detector_config(handle.as_deref(), out));
                let config = self.config.as_deref();
                if let Some(mut key) = made(|out| stillwatch_config_key(config, index.into(), out))
                {
                    discard(|out| stillwatch_config_get(config, key.data, out));
                    stillwatch_buffer_free(Some(&mut key));
                }
            }
            Call::Rule { is_line, name, points } => {
                let name = rule_name(name).to_string_lossy();
                let (key, points) = match is_line {
                    true => (format!("line.{name}.points"), &points[..2]),
                    false => (format!("zone.{name}.polygon"), &points[..]),
                };
                let value = points.iter().map(|(x, y)| format!("{x},{y} ")).collect();
                let [key, value] = [key, value].map(|it| CString::new(it).unwrap());
                ok(stillwatch_config_set(self.config.as_deref_mut(), key.as_ptr(), value.as_ptr()));
                ok(stillwatch_detector_set(handle, key.as_ptr(), value.as_ptr()));
            }
            Call::RemoveRule { name } => {
                let name = rule_name(name).as_ptr();
                ok(stillwatch_detector_remove_zone(handle, name));
                ok(stillwatch_detector_remove_line(detector.as_deref_mut(), name));
                ok(stillwatch_config_remove_zone(self.config.as_deref_mut(), name));
                ok(stillwatch_config_remove_line(self.config.as_deref_mut(), name));
            }
            Call::Counts { name, reset } => {
                let name = rule_name(name).as_ptr();
                ok(stillwatch_detector_line_counts(handle.as_deref(), name, &mut sized()));
                ok(stillwatch_detector_zone_counts(handle.as_deref(), name, &mut sized()));
                ok(stillwatch_detector_reset_counts(handle.filter(|_| reset)));
            }
            Call::ExpectDetections => {
                let config = self.config.as_deref_mut();
                ok(stillwatch_config_set(config, c"detections".as_ptr(), c"true".as_ptr()));
                ok(stillwatch_detector_reconfigure(handle, self.config.as_deref()));
            }
            Call::Detections { frame, area, found } => {
                let area =
                    area.map(|[x, y, width, height]| stillwatch_rect { x, y, width, height });
                let found: Vec<stillwatch_detection> = found.iter().map(Into::into).collect();
                ok(stillwatch_detector_add_detections(
                    handle,
                    frame.into(),
                    area.as_ref(),
                    found.as_ptr(),
                    found.len(),
                ));
            }
            Call::NewCrops(side) => {
                self.crops = owned(|out| stillwatch_crop_store_new(self.layout, side.into(), out))
            }
            Call::Crop { id, index, format, rows } => {
                let (store, id, index) = (self.crops.as_deref(), id.into(), index.into());
                let (out, size, stride) = rows.of(&mut self.out);
                ok(stillwatch_crop_store_crop(store, id, index, &mut sized()));
                ok(stillwatch_crop_store_write(
                    store,
                    id,
                    index,
                    format.into(),
                    0,
                    out,
                    size,
                    stride,
                ));
            }
            Call::Onvif(lost, utc_ns) => {
                let writer = self.onvif.as_deref_mut();
                discard(|out| match lost {
                    Some(lost) => {
                        stillwatch_onvif_writer_write_signal(writer, lost.into(), utc_ns, out)
                    }
                    None => stillwatch_onvif_writer_write(writer, handle.as_deref(), utc_ns, out),
                });
            }
            Call::SaveToSink { mut chunks } => {
                let context = (&raw mut chunks).cast();
                ok(stillwatch_detector_write_snapshot(handle.as_deref(), Some(sink), context));
            }
            Call::SaveSmall => {
                let saved = made(|out| stillwatch_detector_small_snapshot(handle.as_deref(), out));
                detector = saved.map_or(detector, |saved| Some(restored(saved)));
            }
            Call::Models(picture, elapsed_ns, [x, y, width, height], rows) => {
                let mut models = owned(|out| stillwatch_models_new(self.layout, config, out));
                let ((out, size, stride), frame) = (rows.of(&mut self.out), self.frame(&picture));
                for _ in 0..3 {
                    ok(stillwatch_models_absorb(
                        models.as_deref_mut(),
                        stillwatch_rect { x, y, width, height },
                    ));
                    ok(stillwatch_models_write_classes(models.as_deref(), out, size, stride));
                    ok(stillwatch_models_write_background(
                        models.as_deref(),
                        0,
                        0,
                        out,
                        size,
                        stride,
                    ));
                    ok(stillwatch_models_apply(models.as_deref_mut(), &frame, elapsed_ns));
                    self.pixels.rotate_left(5);
                }
            }
            Call::Names(value) => {
                let names = [
                    stillwatch_event_name,
                    stillwatch_reason_name,
                    stillwatch_cause_name,
                    stillwatch_direction_name,
                ];
                let texts =
                    names.map(|name| name(value)).into_iter().chain([stillwatch_last_error()]);
                for text in texts.filter(|text| !text.is_null()) {
                    CStr::from_ptr(text).to_str().unwrap();
                }
            }
        }
        self.detector = detector;
    }
}

libfuzzer_sys::fuzz_target!(|input: (Shape, Vec<Call>)| {
    let (shape, calls) = input;
    let (pixels, out) = (vec![0; BYTES], vec![0; BYTES]);
    // SAFETY: the name is a C string.
    let onvif = owned(|out| unsafe { stillwatch_onvif_writer_new(c"1".as_ptr(), out) });
    let layout = shape.into();
    let mut host = Host { layout, config: None, detector: None, crops: None, onvif, pixels, out };
    for call in [Call::Preset(0), Call::New(shape)].into_iter().chain(calls).take(64) {
        // SAFETY: each call keeps the header's conventions.
        unsafe { host.call(call) };
    }
});
