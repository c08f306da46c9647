//! Turns a tracker's blocking links into the waits that a board can have.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::graph::Graph;
use super::matching::{Match, Matches};
use super::warning;
use crate::board::model::MAX_WAITS;
use crate::board::sqlite::error::DbResult;
use crate::board::sqlite::transaction::Transaction;

pub struct Links {
    /// For each task, those that it should wait for and does not yet.
    pub waits: BTreeMap<i64, Vec<i64>>,
    /// Says which links are left out.
    pub warnings: Vec<String>,
}

/// `task` is blocked by `awaited`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Link {
    task: i64,
    awaited: i64,
    /// Whether `task` is one that the import adds.
    is_new: bool,
}

impl Links {
    pub fn find(board: &Transaction, matches: &Matches, update: bool) -> DbResult<Self> {
        let (mut links, missing) = links_between_tasks(matches);

        // Where one link has to give way, it is one that would hold nothing up.
        links.sort_by_key(|link| {
            let is_stored = update || link.is_new;
            let is_over = matches.is_done(link.task) || matches.is_done(link.awaited);
            (!is_stored, is_over)
        });

        let mut graph = Graph::default();
        for (task, awaited) in board.all_waits()? {
            graph.add(task, awaited);
        }

        // A search for each link is slow in a dense graph, so it is kept to where a cycle can be.
        let mut with_all_links = graph.clone();
        for link in &links {
            with_all_links.add(link.task, link.awaited);
        }
        let tangled = with_all_links.tangled();

        let mut waits = BTreeMap::<i64, Vec<i64>>::new();
        let mut in_cycles = Vec::new();
        let mut crowded = BTreeSet::new();
        for Link { task, awaited, .. } in links {
            if graph.awaited_by(task).contains(&awaited) {
                continue;
            }
            if graph.awaited_by(task).len() >= MAX_WAITS {
                crowded.insert(task);
            } else if tangled.contains(&task)
                && tangled.contains(&awaited)
                && graph.leads(awaited, task)
            {
                in_cycles.push(format!("{task} after {awaited}"));
            } else {
                graph.add(task, awaited);
                waits.entry(task).or_default().push(awaited);
            }
        }

        let crowded: Vec<String> = crowded.iter().map(i64::to_string).collect();
        let warnings = [
            warning(
                "no task waits for a blocking issue that is neither in the file nor on the board",
                &Vec::from_iter(missing),
            ),
            warning("a wait that would close a cycle is left out", &in_cycles),
            warning(
                &format!("a task waits for only {MAX_WAITS} of the issues that block it"),
                &crowded,
            ),
        ];
        let warnings = warnings.into_iter().flatten().collect();
        Ok(Self { waits, warnings })
    }

    /// Removes the waits of one task, and returns them.
    pub fn take(&mut self, task: i64) -> Vec<i64> {
        self.waits.remove(&task).unwrap_or_default()
    }
}

/// Returns each link once, in the order of the file, and the unknown refs that block an open issue.
fn links_between_tasks<'a>(matches: &Matches<'a>) -> (Vec<Link>, BTreeSet<&'a str>) {
    let mut links = Vec::new();
    let mut missing = BTreeSet::new();

    for &(issue, found) in &matches.issues {
        let (Match::New(number) | Match::Known(number)) = found else {
            continue;
        };
        for reference in &issue.blocked_by {
            match matches.target(reference) {
                Some(blocker) => links.extend(link(found, blocker)),
                None if matches.is_done(number) => {}
                None => missing.extend([reference.as_str()]),
            }
        }
        for blocked in issue.blocks.iter().filter_map(|it| matches.target(it)) {
            links.extend(link(blocked, found));
        }
    }

    let mut seen = HashSet::new();
    links.retain(|&link| seen.insert(link));
    (links, missing)
}

/// Returns `None` unless both are tasks in sight.
fn link(waiting: Match, blocker: Match) -> Option<Link> {
    let (Match::New(task) | Match::Known(task), Match::New(awaited) | Match::Known(awaited)) =
        (waiting, blocker)
    else {
        return None;
    };
    Some(Link {
        task,
        awaited,
        is_new: matches!(waiting, Match::New(_)),
    })
}
