//! Threads and memory.

use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use stillwatch_compute::{Engine, Level, Memory, OutOfMemory};

#[test]
fn every_job_runs_once_on_any_number_of_threads() {
    for threads in 0..=if cfg!(feature = "threads") { 3 } else { 1 } {
        let engine = Engine::new(Level::best(), threads).unwrap();
        let runs: Vec<_> = (0..100).map(|_| AtomicU32::new(0)).collect();
        engine.for_each(runs.iter(), |count| _ = count.fetch_add(1, Ordering::Relaxed));
        assert!(runs.into_iter().all(|count| count.into_inner() == 1));
        assert_eq!(engine.sum(1..=100_u32, |job| 2 * job), 10_100);
        assert_eq!(engine.sum(0..0_u32, |job| job + 1), 0);

        let caller = thread::current().id();
        let on_caller = engine.sum(0..10, |_| u32::from(thread::current().id() == caller));
        assert_eq!(on_caller, if threads <= 1 { 10 } else { 0 });
    }
}

#[test]
#[cfg(not(feature = "threads"))]
fn a_build_without_threads_refuses_them() {
    let refusal = Engine::new(Level::best(), 2).unwrap_err();
    assert_eq!(refusal, stillwatch_compute::EngineError::BuiltWithoutThreads(2));
}

#[test]
fn a_rehearsal_counts_the_same_bytes_and_takes_none() {
    let take = |mut memory: Memory| {
        let (list, buffer) = (memory.list::<u32>(10).unwrap(), memory.filled(3, 7_u16).unwrap());
        (memory.bytes(), list.capacity(), buffer.into_vec())
    };
    assert_eq!(take(Memory::default()), (46, 10, vec![7; 3]));
    assert_eq!(take(Memory::rehearsal()), (46, 0, vec![]));
}

#[test]
fn an_impossible_request_is_an_error() {
    assert_eq!(Memory::default().filled(usize::MAX, 0_u64), Err(OutOfMemory { bytes: usize::MAX }));
}
