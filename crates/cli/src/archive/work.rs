//! Analysing stretches on all cores, and writing them to the index in order.
//!
//! Each stretch is analysed in the hope that its detector sees the scene at the cut as the one
//! before does. If it does not, its work is thrown away and the earlier detector goes on.

use super::chain::{Position, length};
use super::join::Joiner;
use super::outlook::Outlook;
use super::pass::{Finding, Pass};
use super::stretch::{Ends, Stretch, replay};
use super::{Archive, read};
use crate::console::{self, Progress};
use crate::record::IndexLog;
use crate::video::timecode;
use crate::{analysis, interrupt};
use anyhow::{Result, anyhow, bail};
use std::collections::BTreeMap;
use std::mem::take;
use std::path::Path;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};
use stillwatch::summarize::Index;

/// Findings go to the thread that writes them in lists of this many, as each list wakes it.
const BATCH: usize = 32;

/// From a stretch's worker to the thread that writes. Findings come before or after `Cut`.
enum Message {
    Findings(Vec<Finding>),
    Cut(Outlook),
    /// A saved stretch has no pass to go on with.
    End(Outlook, Option<Box<Pass>>),
}

impl Stretch {
    /// Its result in the folder `parts`, if that is there and whole.
    pub fn saved_in(&self, parts: &Path) -> Option<Index> {
        read(&parts.join(self.file_name())).ok()?.filter(Index::is_complete)
    }

    fn send(&self, parts: Option<&Path>, sender: &mpsc::Sender<Result<Message>>) -> Result<()> {
        let send = |message| sender.send(Ok(message)).map_err(|_| anyhow!("it is not wanted"));
        if let Some(saved) = parts.and_then(|parts| self.saved_in(parts)) {
            let ends = Ends::of(&saved)?;
            send(Message::Cut(ends.at_cut))?;
            in_batches(send, |report| replay(&saved, ends.first_frame, usize::MAX, report))?;
            return send(Message::End(ends.at_end, None));
        }
        let (mut pass, at_cut) = in_batches(send, |report| self.begin(report))?;
        send(Message::Cut(at_cut))?;
        let at_end = in_batches(send, |report| self.finish(&mut pass, report))?;
        send(Message::End(at_end, Some(pass.into())))
    }

    /// Analyses a saved stretch again, for the sake of its detector at the end.
    fn redo(&self) -> Result<Box<Pass>> {
        let (mut pass, _) = self.begin(|_| Ok(()))?;
        self.finish(&mut pass, |_| Ok(())).map(|_| pass.into())
    }
}

/// Sends what `work` reports, even if it then fails.
fn in_batches<T>(
    send: impl Fn(Message) -> Result<()>,
    work: impl FnOnce(&mut dyn FnMut(Finding) -> Result<()>) -> Result<T>,
) -> Result<T> {
    let mut batch = Vec::new();
    let outcome = work(&mut |finding| {
        batch.push(finding);
        if batch.len() < BATCH { Ok(()) } else { send(Message::Findings(take(&mut batch))) }
    });
    send(Message::Findings(batch)).and(outcome)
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
            replay(index, Position::default(), *kept, |finding| joiner.take(finding))?;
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
        let mut writer = Writer { joiner, progress, earlier: None };
        let full_lead = 2 * jobs.min(stretches.len());
        let (mut permitted, mut lead, mut redone) = (0, full_lead, 0);
        // After Ctrl-C a stretch ends early, and the next would leave a hole.
        let turns = stretches.iter().zip(receivers).take_while(|_| !interrupt::requested());
        for (number, (stretch, receiver)) in turns.enumerate() {
            (permitted..number + lead).try_for_each(|_| permit.send(()))?;
            permitted = permitted.max(number + lead);
            // While one detector has to go on, work on later stretches is likely to be wasted.
            let was_used = writer.write(stretch, receiver)?;
            (lead, redone) = if was_used { (full_lead, redone) } else { (1, redone + 1) };
        }
        if redone > 0 {
            writer.progress.note(format!(
                "{redone} of {} stretches had to wait for the one before, which knew more of the scene",
                stretches.len()
            ));
        }
        Ok(())
    })
}

struct Writer<'a> {
    joiner: &'a mut Joiner,
    progress: Progress,
    /// The stretch that was written last, and how it ended.
    earlier: Option<(&'a Stretch, Outlook, Option<Box<Pass>>)>,
}

impl<'a> Writer<'a> {
    fn take(&mut self, finding: Finding) -> Result<()> {
        self.joiner.take(finding).inspect(|()| self.progress.advance_to(self.joiner.time()))
    }

    /// Writes the next stretch, and returns whether its own detector's findings could be used.
    fn write(&mut self, stretch: &'a Stretch, messages: Receiver<Result<Message>>) -> Result<bool> {
        let mut overlap = Some(Vec::new());
        while let Ok(message) = messages.recv() {
            match (message?, &mut overlap) {
                (Message::Findings(findings), Some(overlap)) => overlap.extend(findings),
                (Message::Findings(findings), None) => {
                    findings.into_iter().try_for_each(|finding| self.take(finding))?;
                }
                (Message::Cut(at_cut), _) => {
                    let differing = self.earlier.take().filter(|it| !it.1.agrees_with(&at_cut));
                    if let Some((earlier, _, pass)) = differing {
                        // This stops the stretch's worker.
                        drop(messages);
                        let mut pass = pass.map_or_else(|| earlier.redo(), Ok)?;
                        let at_end = stretch.finish(&mut pass, |finding| self.take(finding))?;
                        self.earlier = Some((stretch, at_end, Some(pass)));
                        return Ok(false);
                    }
                    self.joiner.begin_stretch();
                    overlap.take().into_iter().flatten().try_for_each(|it| self.take(it))?;
                }
                (Message::End(at_end, pass), _) => {
                    self.earlier = Some((stretch, at_end, pass));
                    return Ok(true);
                }
            }
        }
        bail!("the analysis of a stretch has ended without a result")
    }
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
