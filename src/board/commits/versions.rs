//! Works out which version of a commit each task lists.
//!
//! Reports repeat each other and arrive in any order. So the board keeps their events, and goes
//! through those of a commit and its copies in the order in which they happened.

use std::collections::{BTreeMap, HashMap, HashSet};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Event {
    /// For [`Change::Made`] the time, and otherwise the position in the reflog.
    pub position: i64,
    pub change: Change,
    pub id: String,
}

/// Of two changes at one position, the one that is declared first happened first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Made {
        task: i64,
    },
    /// An amend or a rebase has made the commit from `original`.
    Copied {
        original: String,
    },
    Discarded {
        task: i64,
    },
    Restored,
}

/// Returns each task with a commit that it lists, and the time by which the list is sorted.
///
/// `events` must be sorted.
pub fn listed<'a>(events: impl IntoIterator<Item = &'a Event>) -> BTreeMap<(i64, &'a str), i64> {
    let mut lineage = Lineage::default();
    let mut made = Vec::new();
    let mut replaced = HashSet::new();
    let mut discarded = HashSet::new();

    for event in events {
        let id = event.id.as_str();
        match &event.change {
            Change::Made { task } => made.push((*task, id, event.position)),
            Change::Copied { original } => {
                lineage.add(original, id);
                // Within one second, the positions in two work trees need not be in order.
                let later = lineage.with_copies([id]);
                replaced.extend(lineage.versions(id).difference(&later).copied());
            }
            Change::Discarded { task } => {
                discarded.insert((*task, id));
            }
            Change::Restored => {
                replaced.extend(lineage.versions(id));
                replaced.remove(id);
                discarded.retain(|(_, other)| *other != id);
            }
        }
    }

    let mut listed = BTreeMap::new();
    for (task, first, at) in made {
        for id in lineage.with_copies([first]) {
            if !replaced.contains(id) && !discarded.contains(&(task, id)) {
                listed.entry((task, id)).or_insert(at);
            }
        }
    }
    listed
}

type Links<'a> = HashMap<&'a str, Vec<&'a str>>;

/// Which commit was made from which. A squash has several originals.
#[derive(Default)]
struct Lineage<'a> {
    copies: Links<'a>,
    originals: Links<'a>,
}

impl<'a> Lineage<'a> {
    fn add(&mut self, original: &'a str, copy: &'a str) {
        self.copies.entry(original).or_default().push(copy);
        self.originals.entry(copy).or_default().push(original);
    }

    fn with_copies(&self, ids: impl IntoIterator<Item = &'a str>) -> HashSet<&'a str> {
        reachable(&self.copies, ids)
    }

    /// Returns `id` and all commits that share an original with it.
    fn versions(&self, id: &'a str) -> HashSet<&'a str> {
        self.with_copies(reachable(&self.originals, [id]))
    }
}

fn reachable<'a>(links: &Links<'a>, start: impl IntoIterator<Item = &'a str>) -> HashSet<&'a str> {
    let mut found = HashSet::new();
    let mut pending: Vec<&str> = start.into_iter().collect();
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(links.get(id).into_iter().flatten());
        }
    }
    found
}
