//! Making the bytes of an index.

use crate::boundary::{Growable, hand_over, need, read_struct, text};
use crate::{
    Outcome, Stop, give, guard, stillwatch_buffer, stillwatch_config, stillwatch_observation,
    stillwatch_status,
};
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::time::Duration;
use stillwatch::Size;
use stillwatch::summarize::{IndexWriter, Source};

/// One of the recordings that an index covers.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_source {
    /// sizeof(stillwatch_source).
    pub struct_size: u32,
    /// The width of its first frame.
    pub width: u32,
    /// Its height.
    pub height: u32,
    /// Zero.
    pub reserved: u32,
    /// Its nominal frames a second.
    pub frame_rate: f64,
    /// The number in the index of its first frame. A writer ignores this.
    pub first_frame: u64,
    /// What people call it.
    pub name: *const c_char,
    /// Any text by which the host can tell it from other recordings.
    pub fingerprint: *const c_char,
}

// SAFETY: it starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for stillwatch_source {}

/// Makes the bytes of an index as the frames go by. The host appends them to a file.
#[derive(Debug)]
pub struct stillwatch_index_writer(Option<IndexWriter>);

fn finished() -> Stop {
    Stop::argument(&"the index has been finished")
}

fn open(writer: Option<&mut stillwatch_index_writer>) -> Outcome<&mut IndexWriter> {
    need(writer, "writer")?.0.as_mut().ok_or_else(finished)
}

/// Starts an index that notes the settings of `config`, or none for NULL. The caller owns the writer,
/// until stillwatch_index_writer_free(). Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_index_writer_new(
    config: Option<&stillwatch_config>,
    out: Option<&mut MaybeUninit<*mut stillwatch_index_writer>>,
) -> stillwatch_status {
    let settings = config.into_iter().flat_map(|config| config.0.entries());
    guard(|| hand_over(out, || Ok(stillwatch_index_writer(Some(IndexWriter::new(settings))))))
}

/// Releases a writer. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_index_writer_free(writer: Option<Box<stillwatch_index_writer>>) {
    drop(writer);
}

/// Notes that the next frames are of `source`. Their times go on from those before. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_index_writer_begin_source(
    writer: Option<&mut stillwatch_index_writer>,
    source: *const stillwatch_source,
) -> stillwatch_status {
    // SAFETY: the caller lends the same.
    unsafe { stillwatch_index_writer_begin_dated_source(writer, source, 0, 0) }
}

/// The same for a recording that started `started_ns` after 1970 in UTC, where clocks were
/// `utc_offset` seconds ahead of UTC. A start of 0 is unknown. Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_index_writer_begin_dated_source(
    writer: Option<&mut stillwatch_index_writer>,
    source: *const stillwatch_source,
    started_ns: u64,
    utc_offset: i32,
) -> stillwatch_status {
    guard(|| {
        // SAFETY: the caller lends the struct and its texts.
        let (given, name, fingerprint) = unsafe {
            let given = read_struct(source, "source")?;
            (
                given,
                text(given.name, "source.name")?,
                text(given.fingerprint, "source.fingerprint")?,
            )
        };
        let size = Size::new(given.width as usize, given.height as usize);
        let mut source = Source::new(name, size, given.frame_rate);
        source.fingerprint = fingerprint.into();
        source.started = (started_ns > 0).then(|| Duration::from_nanos(started_ns));
        source.utc_offset = utc_offset;
        open(writer).map(|writer| writer.begin_source(&source))
    })
}

/// Adds the next frame. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_index_writer_push(
    writer: Option<&mut stillwatch_index_writer>,
    observation: Option<&stillwatch_observation>,
) -> stillwatch_status {
    guard(|| {
        open(writer)?.push(&need(observation, "observation")?.0);
        Ok(())
    })
}

/// Makes every frame so far ready to be taken. That also happens every few seconds. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_index_writer_flush(
    writer: Option<&mut stillwatch_index_writer>,
) -> stillwatch_status {
    guard(|| open(writer).map(IndexWriter::flush))
}

/// Gives the bytes that are ready, which the caller owns. After most frames there are none. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_index_writer_take(
    writer: Option<&mut stillwatch_index_writer>,
    out: Option<&mut MaybeUninit<stillwatch_buffer>>,
) -> stillwatch_status {
    guard(|| give(Some(need(out, "out")?), open(writer)?.take()))
}

/// Gives the remaining bytes, which mark the index as complete and which the caller owns. The writer
/// can then only be freed. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_index_writer_finish(
    writer: Option<&mut stillwatch_index_writer>,
    out: Option<&mut MaybeUninit<stillwatch_buffer>>,
) -> stillwatch_status {
    guard(|| {
        let (writer, out) = (need(writer, "writer")?, need(out, "out")?);
        give(Some(out), writer.0.take().ok_or_else(finished)?.finish())
    })
}
