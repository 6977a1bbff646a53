//! Spreads independent runs over the machine's cores.
//!
//! A simulated world cannot leave its thread, so each thread makes its own, and only results travel.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::thread;

/// As much as the main thread has, so that a run does not depend on which thread it gets.
const STACK_BYTES: usize = 8 << 20;

#[derive(clap::Args)]
pub struct Cores {
    /// How many runs to make at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Cores {
    /// Runs the jobs `0..count`, and gives `read` their results in that order, so that the output is
    /// the same on any number of cores. Once `read` returns, no further job is begun.
    ///
    /// Each thread calls `new_worker` once, for the function that does its jobs.
    pub fn in_order<Worker: FnMut(u64) -> Output, Output: Send, Summary>(
        &self,
        count: u64,
        new_worker: impl Fn() -> Worker + Sync,
        read: impl FnOnce(&mut dyn Iterator<Item = Output>) -> Summary,
    ) -> Summary {
        let cores = self.jobs.or(thread::available_parallelism().ok()).map_or(1, usize::from);
        let next_job = AtomicU64::new(0);
        let take_job = || Some(next_job.fetch_add(1, Ordering::Relaxed)).filter(|job| *job < count);
        let work = |results: mpsc::Sender<_>| {
            let mut worker = new_worker();
            while take_job().is_some_and(|job| results.send((job, worker(job))).is_ok()) {}
        };
        thread::scope(|scope| {
            let (sender, results) = mpsc::channel();
            let spawn = |_: &u64| {
                let (builder, sender) = (thread::Builder::new(), sender.clone());
                builder.stack_size(STACK_BYTES).spawn_scoped(scope, || work(sender)).is_ok()
            };
            // The system may allow fewer threads than were asked for, or none.
            if (0..count).take(cores).take_while(spawn).count() == 0 {
                return read(&mut (0..count).map(new_worker()));
            }
            drop(sender);
            let mut early = BTreeMap::new();
            read(&mut (0..count).map_while(move |job| {
                while !early.contains_key(&job) {
                    let (finished, output) = results.recv().ok()?;
                    early.insert(finished, output);
                }
                early.remove(&job)
            }))
        })
    }
}
