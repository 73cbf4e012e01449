//! Searching an index by place, time and label.

use crate::boundary::{Growable, hand_over, need, text, write_struct};
use crate::{
    guard, label_text, nanos, stillwatch_direction, stillwatch_index, stillwatch_rect,
    stillwatch_status,
};
use std::ffi::c_char;
use std::mem::MaybeUninit;
use stillwatch::summarize::{Hit, Query};

/// What a search asks for. It finds activity anywhere until keys are set.
#[derive(Debug)]
pub struct stillwatch_query(Query);

/// Makes a query. The caller owns it, until stillwatch_query_free(). Any time.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_query_new(
    out: Option<&mut MaybeUninit<*mut stillwatch_query>>,
) -> stillwatch_status {
    guard(|| hand_over(out, || Ok(stillwatch_query(Query::default()))))
}

/// Releases a query. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_query_free(query: Option<Box<stillwatch_query>>) {
    drop(query);
}

/// Sets one key from text: "box" to "X,Y,W,H", "change" to "true", "line" to "X1,Y1,X2,Y2", "label",
/// or the times "from", "to" and "margin". Exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_query_set(
    query: Option<&mut stillwatch_query>,
    key: *const c_char,
    value: *const c_char,
) -> stillwatch_status {
    guard(|| {
        // SAFETY: the caller lends both texts.
        let (key, value) = unsafe { (text(key, "key")?, text(value, "value")?) };
        Ok(need(query, "query")?.0.set(key, value)?)
    })
}

/// What a search found.
pub type stillwatch_hit_kind = u32;
/// Something moved or changed in the box.
pub const STILLWATCH_HIT_ACTIVITY: stillwatch_hit_kind = 1;
/// An object came to rest there.
pub const STILLWATCH_HIT_CAME: stillwatch_hit_kind = 2;
/// An object was taken from there.
pub const STILLWATCH_HIT_WENT: stillwatch_hit_kind = 3;
/// A track crossed the line.
pub const STILLWATCH_HIT_CROSSING: stillwatch_hit_kind = 4;

/// A stretch of time that answers a query.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct stillwatch_hit {
    /// sizeof(stillwatch_hit).
    pub struct_size: u32,
    /// What happened in it.
    pub kind: stillwatch_hit_kind,
    /// Its start, with the query's margin.
    pub start_ns: u64,
    /// Its end, with the query's margin.
    pub end_ns: u64,
    /// The object that came or went, or the track that crossed. Zero for activity.
    pub id: u64,
    /// That object's or track's box. It is empty for activity.
    pub bounds: stillwatch_rect,
    /// Which way a line was crossed, or 0.
    pub direction: stillwatch_direction,
    /// Zero.
    pub reserved: u32,
    /// The object's or track's label, or "".
    pub label: [c_char; 32],
}

// SAFETY: it starts with its size, and holds only numbers.
unsafe impl Growable for stillwatch_hit {}

/// The hits of one search, in the order of their starts.
#[derive(Debug)]
pub struct stillwatch_hits(Vec<Hit>);

/// Searches an index. A question that it holds nothing to answer with is STILLWATCH_ERROR_DATA. The
/// caller owns the hits, until stillwatch_hits_free(). Shared.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_index_search(
    index: Option<&stillwatch_index>,
    query: Option<&stillwatch_query>,
    out: Option<&mut MaybeUninit<*mut stillwatch_hits>>,
) -> stillwatch_status {
    let search = || Ok(need(index, "index")?.inner.search(&need(query, "query")?.0)?);
    guard(|| hand_over(out, || search().map(stillwatch_hits)))
}

/// Releases hits. NULL does nothing. Exclusive.
#[unsafe(no_mangle)]
pub extern "C" fn stillwatch_hits_free(hits: Option<Box<stillwatch_hits>>) {
    drop(hits);
}

/// Gives hit number `number`. Returns STILLWATCH_END after the last. Shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stillwatch_hits_get(
    hits: Option<&stillwatch_hits>,
    number: usize,
    out: *mut stillwatch_hit,
) -> stillwatch_status {
    let hit = || {
        Ok(need(hits, "hits")?.0.get(number).map(|hit| stillwatch_hit {
            struct_size: 0,
            kind: hit.kind as u32 + 1,
            start_ns: nanos(hit.start),
            end_ns: nanos(hit.end),
            id: hit.id,
            bounds: hit.bounds.into(),
            direction: hit.direction.map_or(0, |direction| direction as u32 + 1),
            reserved: 0,
            label: label_text(hit.label),
        }))
    };
    // SAFETY: the caller lends the struct.
    guard(|| unsafe { write_struct(out, hit) })
}
