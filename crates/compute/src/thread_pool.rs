//! Sharing short steps among the threads of a pool.

use core::mem::DropGuard;
use core::ops::Add;
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use rayon::{ThreadPool, Yield};
use std::sync::Mutex;

/// Each thread takes the next job until there is none.
pub fn sum<J, T: Default + Add<Output = T> + Send>(
    pool: &ThreadPool,
    jobs: impl Iterator<Item = J> + Send,
    work: &(dyn Fn(J) -> T + Sync),
) -> T {
    let jobs = Mutex::new(jobs.fuse());
    let drain =
        || core::iter::from_fn(|| jobs.lock().ok()?.next()).map(work).fold(T::default(), T::add);
    pool.install(|| on_threads(pool.current_num_threads(), &drain))
}

fn on_threads<T: Add<Output = T> + Send>(threads: usize, work: &(dyn Fn() -> T + Sync)) -> T {
    if threads == 1 {
        return work();
    }
    let (some, others) =
        rayon::join(|| on_threads(threads / 2, work), || on_threads(threads.div_ceil(2), work));
    some + others
}

/// One thread runs `work`, and the others look out for its jobs without going to sleep.
pub fn with_threads_awake(pool: &ThreadPool, work: &mut (dyn FnMut() + Send)) {
    let (work, arrived, done) = (Mutex::new(work), AtomicUsize::new(0), AtomicBool::new(false));
    pool.broadcast(|thread| {
        // The last to arrive leads. A thread that took a job first could start to look out in the
        // middle of it, and never finish it.
        if arrived.fetch_add(1, Ordering::Relaxed) + 1 == thread.num_threads() {
            let _even_on_a_panic =
                DropGuard::new(&done, |done| done.store(true, Ordering::Relaxed));
            work.lock().expect("only the leader takes the lock")();
        }
        while !done.load(Ordering::Relaxed) {
            if rayon::yield_now() != Some(Yield::Executed) {
                std::thread::yield_now();
            }
        }
    });
}
