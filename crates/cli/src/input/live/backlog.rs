//! Frames that wait for the analysis. A camera cannot wait, so the oldest are dropped.

use crate::video::VideoFrame;
use std::collections::VecDeque;
use std::mem;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The most video that waits, which bounds the delay of an alarm.
const MAX_SPAN: Duration = Duration::from_secs(2);
const MAX_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct Backlog {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    frames: VecDeque<(VideoFrame, Instant)>,
    spare: VideoFrame,
    dropped: u64,
    is_closed: bool,
}

impl State {
    fn has_no_room_for(&self, frame: &VideoFrame) -> bool {
        self.frames.front().is_some_and(|(oldest, _)| {
            frame.time.saturating_sub(oldest.time) > MAX_SPAN
                || (self.frames.len() + 1) * frame.data().len().max(1 << 16) > MAX_BYTES
        })
    }
}

pub enum Taken {
    /// With when it arrived, and how many frames before it were dropped.
    Frame {
        arrived: Instant,
        dropped: u64,
    },
    Closed,
    TimedOut,
}

impl Backlog {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a frame, and returns a buffer for the next one unless nobody wants more. If there is no
    /// room it waits for up to `patience`, and then makes room.
    pub fn add(&self, frame: VideoFrame, patience: Duration) -> Option<VideoFrame> {
        let arrived = Instant::now();
        let is_full = |state: &mut State| !state.is_closed && state.has_no_room_for(&frame);
        let waited = self.changed.wait_timeout_while(self.state(), patience, is_full);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        while state.has_no_room_for(&frame) {
            (state.spare, state.dropped) = (state.frames.pop_front()?.0, state.dropped + 1);
        }
        state.frames.push_back((frame, arrived));
        self.changed.notify_all();
        (!state.is_closed).then(|| mem::take(&mut state.spare))
    }

    /// Moves the oldest frame into `frame`, and waits up to `timeout` for one.
    pub fn take(&self, frame: &mut VideoFrame, timeout: Duration) -> Taken {
        let is_empty = |state: &mut State| state.frames.is_empty() && !state.is_closed;
        let waited = self.changed.wait_timeout_while(self.state(), timeout, is_empty);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        let Some((oldest, arrived)) = state.frames.pop_front() else {
            return if state.is_closed { Taken::Closed } else { Taken::TimedOut };
        };
        state.spare = mem::replace(frame, oldest);
        self.changed.notify_all();
        Taken::Frame { arrived, dropped: mem::take(&mut state.dropped) }
    }

    /// Says that no more frames will come, or that none are wanted.
    pub fn close(&self) {
        self.state().is_closed = true;
        self.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_that_falls_behind_gets_the_last_two_seconds_and_the_count_of_the_rest() {
        let (backlog, mut frame) = (Backlog::default(), VideoFrame::default());
        for index in 0..=100 {
            frame.time = Duration::from_millis(100 * index);
            frame = backlog.add(frame, Duration::ZERO).unwrap();
        }
        backlog.close();
        let mut taken = Vec::new();
        while let Taken::Frame { dropped, .. } = backlog.take(&mut frame, Duration::ZERO) {
            taken.push((frame.time.as_millis(), dropped));
        }
        assert_eq!((taken.len(), taken[0], taken[20]), (21, (8000, 80), (10_000, 0)));
    }
}
