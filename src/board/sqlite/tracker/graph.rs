//! A project's waits in memory, where thousands of new ones can be checked for cycles.

use std::collections::{HashMap, HashSet};

type Neighbours = HashMap<i64, Vec<i64>>;

#[derive(Default)]
pub struct Graph {
    awaited: Neighbours,
    waiting: Neighbours,
}

impl Graph {
    pub fn add(&mut self, task: i64, awaited: i64) {
        self.awaited.entry(task).or_default().push(awaited);
        self.waiting.entry(awaited).or_default().push(task);
    }

    pub fn awaited_by(&self, task: i64) -> &[i64] {
        self.awaited.get(&task).map_or(&[], Vec::as_slice)
    }

    /// Whether `first` is `last` or waits for it, directly or through other tasks.
    ///
    /// It searches from both ends in turn and stops with the shorter search, so that a long chain
    /// is not walked again for each of its links.
    pub fn leads(&self, first: i64, last: i64) -> bool {
        let mut both = reached(&self.awaited, first).zip(reached(&self.waiting, last));
        both.any(|(ahead, behind)| ahead == last || behind == first)
    }
}

/// `start`, and then each task that can be reached from it.
fn reached(neighbours: &Neighbours, start: i64) -> impl Iterator<Item = i64> {
    let mut seen = HashSet::from([start]);
    let mut unvisited = vec![start];
    std::iter::from_fn(move || {
        let task = unvisited.pop()?;
        let next = neighbours.get(&task).into_iter().flatten();
        unvisited.extend(next.filter(|&&it| seen.insert(it)));
        Some(task)
    })
}
