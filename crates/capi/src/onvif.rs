//! ONVIF metadata.

use crate::boundary::{hand_over, need, text};
use crate::{give, guard, stillwatch_buffer, stillwatch_detector, stillwatch_status};
use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;
use std::time::Duration;
use stillwatch::OnvifWriter;

/// Describes each frame of one detector as an ONVIF tt:MetadataStream document. ONVIF reports
/// changes, so the writer remembers what it has told. It needs the Cargo feature `onvif`.
#[derive(Debug)]
pub struct stillwatch_onvif_writer(OnvifWriter);

/// Makes a writer whose events name the video source with the token `source`. The caller owns it,
/// until stillwatch_onvif_writer_free(). Any time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_onvif_writer_new(
    source: *const c_char,
    out: Option<&mut MaybeUninit<*mut stillwatch_onvif_writer>>,
) -> stillwatch_status {
    guard(|| {
        // SAFETY: the caller lends the text.
        let source = unsafe { text(source, "source") }?;
        hand_over(out, || Ok(stillwatch_onvif_writer(OnvifWriter::new(source))))
    })
}

/// Releases a writer. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_onvif_writer_free(writer: Option<Box<stillwatch_onvif_writer>>) {
    drop(writer);
}

/// Gives the document for the detector's last frame, as text that the caller owns. `utc_ns` is that
/// frame's time since 1970. Call it once for every frame. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_onvif_writer_write(
    writer: Option<&mut stillwatch_onvif_writer>,
    detector: Option<&stillwatch_detector>,
    utc_ns: u64,
    out: Option<&mut MaybeUninit<stillwatch_buffer>>,
) -> stillwatch_status {
    guard(|| {
        let (writer, out) = (&mut need(writer, "writer")?.0, need(out, "out")?);
        let detector = stillwatch_detector::get(detector)?;
        give(Some(out), writer.write(detector, Duration::from_nanos(utc_ns))?)
    })
}

/// Gives a document which says that the host has lost the stream or, with 0, has it again. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_onvif_writer_write_signal(
    writer: Option<&mut stillwatch_onvif_writer>,
    lost: c_int,
    utc_ns: u64,
    out: Option<&mut MaybeUninit<stillwatch_buffer>>,
) -> stillwatch_status {
    guard(|| {
        let (writer, out) = (&mut need(writer, "writer")?.0, need(out, "out")?);
        give(Some(out), writer.write_signal(lost != 0, Duration::from_nanos(utc_ns))?)
    })
}
