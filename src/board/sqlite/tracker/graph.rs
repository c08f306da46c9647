//! A project's waits in memory, where thousands of new ones can be checked for cycles.

use std::collections::{HashMap, HashSet};

type Neighbours = HashMap<i64, Vec<i64>>;

#[derive(Clone, Default)]
pub struct Graph {
    awaited: Neighbours,
    waiting: Neighbours,
}

impl Graph {
    pub fn add(&mut self, task: i64, awaited: i64) {
        self.awaited.entry(task).or_default().push(awaited);
        self.waiting.entry(awaited).or_default().push(task);
    }

    /// The tasks that lie on a cycle or between two. Most graphs have none.
    pub fn tangled(&self) -> HashSet<i64> {
        let before = leading_to_cycles(&self.awaited, &self.waiting);
        let behind = leading_to_cycles(&self.waiting, &self.awaited);
        &before & &behind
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

/// What is left once every dead end has been taken away, as in a topological sort.
fn leading_to_cycles(ahead: &Neighbours, behind: &Neighbours) -> HashSet<i64> {
    let counts = ahead.iter().map(|(&task, next)| (task, next.len()));
    let mut ways_on: HashMap<i64, usize> = counts.collect();
    let mut dead_ends: Vec<i64> = behind.keys().copied().collect();
    dead_ends.retain(|task| !ahead.contains_key(task));

    while let Some(dead_end) = dead_ends.pop() {
        ways_on.remove(&dead_end);
        for &task in behind.get(&dead_end).into_iter().flatten() {
            let count = ways_on.entry(task).or_default();
            *count -= 1;
            if *count == 0 {
                dead_ends.push(task);
            }
        }
    }
    ways_on.into_keys().collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_tasks_of_cycles_are_tangled() {
        let mut graph = Graph::default();
        for (task, awaited) in [(1, 2), (1, 2), (2, 3), (3, 4), (4, 5), (1, 5)] {
            graph.add(task, awaited);
        }
        assert_eq!(graph.tangled(), HashSet::new());

        graph.add(4, 2);
        graph.add(9, 9);
        assert_eq!(graph.tangled(), HashSet::from([2, 3, 4, 9]));
    }
}
