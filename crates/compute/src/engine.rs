//! Where bands of a frame run: at which vector level, and on how many threads.

use crate::Level;
#[cfg(feature = "threads")]
use crate::thread_pool;
use core::ops::Add;

/// A vector level and, if asked for, a private pool of threads.
#[derive(Debug)]
pub struct Engine {
    level: Level,
    #[cfg(feature = "threads")]
    pool: Option<rayon::ThreadPool>,
}

/// Why threads could not be started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EngineError {
    /// The crate was built without its `threads` feature.
    #[error("{0} threads were asked for, but this build lacks the `threads` feature")]
    BuiltWithoutThreads(usize),
    /// The operating system refused.
    #[error("the system refused to start {0} threads")]
    Refused(usize),
}

impl Default for Engine {
    fn default() -> Self {
        Self::inline(Level::best())
    }
}

impl Engine {
    /// An engine that works on the caller's thread.
    pub fn inline(level: Level) -> Self {
        Self {
            level,
            #[cfg(feature = "threads")]
            pool: None,
        }
    }

    /// An engine with `threads` threads. With one, it is the caller's and none is started.
    pub fn new(level: Level, threads: usize) -> Result<Self, EngineError> {
        if threads <= 1 {
            return Ok(Self::inline(level));
        }
        #[cfg(feature = "threads")]
        {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            Ok(Self { level, pool: Some(pool.map_err(|_| EngineError::Refused(threads))?) })
        }
        #[cfg(not(feature = "threads"))]
        Err(EngineError::BuiltWithoutThreads(threads))
    }

    /// The level for [`dispatch!`](crate::dispatch).
    pub fn level(&self) -> Level {
        self.level
    }

    /// Runs `work` on every job, in any order.
    pub fn for_each<J: Send>(&self, jobs: impl Iterator<Item = J> + Send, work: impl Fn(J) + Sync) {
        self.sum(jobs, |job| {
            work(job);
            0_u8
        });
    }

    /// Runs `work` on every job and adds up the results, in any order.
    pub fn sum<J: Send, T: Default + Add<Output = T> + Send>(
        &self,
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(J) -> T + Sync,
    ) -> T {
        // One copy of `work` serves both paths, and kernels are large.
        let work: &(dyn Fn(J) -> T + Sync) = &work;
        #[cfg(feature = "threads")]
        if let Some(pool) = &self.pool {
            return thread_pool::sum(pool, jobs, work);
        }
        jobs.map(work).fold(T::default(), T::add)
    }

    /// Runs two pieces of work, side by side if there are threads.
    pub fn join(&self, mut first: impl FnMut() + Send, mut second: impl FnMut() + Send) {
        let both: [&mut (dyn FnMut() + Send); 2] = [&mut first, &mut second];
        self.for_each(both.into_iter(), |work| work());
    }

    /// Runs `work` with every thread awake until it ends. A frame has dozens of parallel steps, and
    /// waking a thread for each would cost as much as it saves.
    pub fn with_threads_awake(&self, mut work: impl FnMut() + Send) {
        let work: &mut (dyn FnMut() + Send) = &mut work;
        #[cfg(feature = "threads")]
        if let Some(pool) = &self.pool {
            return thread_pool::with_threads_awake(pool, work);
        }
        work();
    }
}
