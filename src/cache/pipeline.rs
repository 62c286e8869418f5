//! Parsing on several threads, with the results arriving in the order of the files and in bounded
//! memory.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use crossbeam_channel::bounded;

use super::Cache;
use super::plan::Task;
use super::read::{self, Delivery};
use super::units::Units;

/// A thread takes files until they add up to this.
const SHARE_BYTES: u64 = 384 << 10;
/// More parsers than this only wait for the writers.
const MAX_THREADS: usize = 6;

pub fn run<'a>(
    cache: &Cache,
    units: &Units<'_>,
    tasks: &'a [Task<'a>],
    mut receive: impl FnMut(Delivery<'a>) -> Result<()>,
) -> Result<()> {
    let shares = shares(tasks);
    // Starting a thread and its heap takes longer than reading an appended line.
    if let [share] = shares[..]
        && share.iter().map(|task| task.appended_bytes().unwrap_or(task.entry.stat.size)).sum::<u64>() < SHARE_BYTES
    {
        let mut result = Ok(());
        read::files(cache, units, share, &mut |delivery| {
            if result.is_ok() {
                result = receive(delivery);
            }
            result.is_ok()
        });
        return result;
    }
    let threads = rayon::current_num_threads().min(MAX_THREADS).min(shares.len());
    // Each share has its own channel, and the channels queue up in order.
    let (announce, announced) = bounded(threads);
    let queue = Mutex::new(shares.into_iter());
    std::thread::scope(|scope| {
        for announce in std::iter::repeat_n(announce, threads) {
            let queue = &queue;
            scope.spawn(move || {
                loop {
                    let mut waiting = queue.lock().unwrap_or_else(PoisonError::into_inner);
                    let (send, deliveries) = bounded(2);
                    let Some(share) = waiting.next().filter(|_| announce.send(deliveries).is_ok()) else { break };
                    drop(waiting);
                    if !read::files(cache, units, share, &mut |delivery| send.send(delivery).is_ok()) {
                        break;
                    }
                }
            });
        }
        let result = announced.iter().flatten().try_for_each(&mut receive);
        // After a failure, turn away every share that is left: a channel that merely lay in the queue
        // would keep its parser waiting.
        if result.is_err() {
            announced.iter().for_each(drop);
        }
        result
    })
}

fn shares<'a>(mut tasks: &'a [Task<'a>]) -> Vec<&'a [Task<'a>]> {
    let mut shares = Vec::new();
    while !tasks.is_empty() {
        let mut bytes = 0;
        let full = |task: &Task<'_>| {
            bytes += task.entry.stat.size.max(512);
            bytes >= SHARE_BYTES
        };
        let (share, rest) = tasks.split_at(tasks.iter().position(full).map_or(tasks.len(), |last| last + 1));
        shares.push(share);
        tasks = rest;
    }
    shares
}
