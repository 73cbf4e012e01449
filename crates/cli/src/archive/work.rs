//! Analysing stretches on all cores, and writing them to the index in order.

use super::chain::length;
use super::join::Joiner;
use super::stretch::{Finding, Stretch, replay};
use super::{Archive, read};
use crate::console::{self, Progress};
use crate::record::IndexLog;
use crate::video::timecode;
use crate::{analysis, interrupt};
use anyhow::{Result, anyhow};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};
use stillwatch::summarize::Index;

/// Findings go to the thread that writes them in lists of this many, as each list wakes it.
const BATCH: usize = 32;

impl Stretch {
    /// Its result in the folder `parts`, if that is there and whole.
    pub fn saved_in(&self, parts: &Path) -> Option<Index> {
        read(&parts.join(self.file_name())).ok()?.filter(Index::is_complete)
    }

    fn send(
        &self,
        parts: Option<&Path>,
        sender: &mpsc::Sender<Result<Vec<Finding>>>,
    ) -> Result<()> {
        let mut batch = Vec::new();
        let send = |batch| sender.send(Ok(batch)).map_err(|_| anyhow!("the index was given up"));
        let report = |finding| {
            batch.push(finding);
            if batch.len() == BATCH { send(std::mem::take(&mut batch)) } else { Ok(()) }
        };
        let outcome = match parts.and_then(|parts| self.saved_in(parts)) {
            Some(saved) => replay(&saved, usize::MAX, report),
            None => self.analyse(report),
        };
        send(batch).and(outcome)
    }
}

impl Archive<'_> {
    /// The index of all of the recordings. What its file lacks is analysed and added, unless it is
    /// among the results in the folder `parts`. After Ctrl-C or an error, what was done is kept.
    pub fn index(&mut self, parts: Option<&Path>) -> Result<Index> {
        let jobs = self.args.jobs.map_or_else(thread::available_parallelism, Ok)?.get();
        let stretches = self.stretches(jobs > 1 || parts.is_some())?;
        let earlier = match self.earlier.take() {
            Some((index, _)) if stretches.is_empty() => return Ok(index),
            earlier => earlier,
        };
        let (started, settings) = (Instant::now(), self.method.settings.clone());
        let mut joiner = Joiner::new(IndexLog::create(self.path, settings)?.with_copy());
        if let Some((index, kept)) = &earlier {
            replay(index, *kept, |finding| joiner.take(finding))?;
            let state = if index.is_complete() { "lacks recordings" } else { "is unfinished" };
            console::note(format!("the index {state}; going on from {}", timecode(joiner.time())));
        }

        let outcome = join_all(&stretches, length(&self.recordings.list), jobs, parts, &mut joiner);
        let is_whole = outcome.is_ok() && !interrupt::requested();
        let (bytes, file) = joiner.finish().close(is_whole)?;
        let index = Index::parse(&bytes)?;
        // An unfinished index is worth keeping, unless it holds less than the one that it replaces.
        if is_whole || index.frames() > earlier.map_or(0, |(index, _)| index.frames()) {
            file.into_iter().try_for_each(analysis::commit)?;
        }
        if interrupt::requested() {
            console::note("stopped early, as asked; the same command goes on from here");
            return Ok(index);
        }
        outcome.inspect(|()| console::note(describe(&index, started))).map(|()| index)
    }
}

fn join_all(
    stretches: &[Stretch],
    length: Option<Duration>,
    jobs: usize,
    parts: Option<&Path>,
    joiner: &mut Joiner,
) -> Result<()> {
    let (senders, receivers): (Vec<_>, Vec<_>) = stretches.iter().map(|_| mpsc::channel()).unzip();
    // Findings wait in memory for their turn, so workers may not get far ahead of the writer.
    let (permit, permits) = mpsc::channel();
    (0..2 * jobs.min(stretches.len())).try_for_each(|_| permit.send(()))?;
    let queue = Mutex::new(permits.into_iter().zip(stretches.iter().zip(senders)));
    let next = || queue.lock().ok()?.next();
    thread::scope(|scope| {
        for _ in 0..jobs.min(stretches.len()) {
            scope.spawn(|| {
                while let Some(((), (stretch, sender))) = next() {
                    // If nobody listens, the writer has an error of its own to tell.
                    let _ = stretch.send(parts, &sender).map_err(|error| sender.send(Err(error)));
                }
            });
        }
        let (progress, permit) = (Progress::new(length), permit);
        // After Ctrl-C a stretch ends early, and the next would leave a hole.
        for receiver in receivers.into_iter().take_while(|_| !interrupt::requested()) {
            joiner.begin_stretch();
            for batch in receiver {
                batch?.into_iter().try_for_each(|finding| joiner.take(finding))?;
                progress.advance_to(joiner.time());
            }
            permit.send(())?;
        }
        Ok(())
    })
}

fn describe(index: &Index, started: Instant) -> String {
    let mut counts = BTreeMap::<_, u64>::new();
    index.events().iter().for_each(|event| *counts.entry(&event.kind).or_default() += 1);
    let events = Vec::from_iter(counts.iter().map(|(kind, count)| format!("{count} {kind}")));
    format!(
        "indexed {} frames, up to {}, in {:.1} s; recordings: {}; events: {}",
        index.frames(),
        timecode(index.duration()),
        started.elapsed().as_secs_f64(),
        index.sources().len(),
        if events.is_empty() { "none".into() } else { events.join(", ") },
    )
}
