//! Decides which of a file's own handlers stands for which wanted handler.
//!
//! One event may want the same hook twice, with different matchers. A handler with a wanted matcher
//! stands for that entry. Only an entry that has no such handler takes one with another matcher.
//!
//! An update of a pack can number its handlers anew, so these may also stand for another number.

use super::spelling::{self, ArgsKey};
use crate::reconcile::edit::handlers::Handler;

/// For each of `wanted`, in order, the handler among `found` that is kept and repaired for it.
pub fn pair<'f>(found: &'f [Handler], wanted: &[Handler]) -> Vec<Option<&'f Handler>> {
    let mut paired = Vec::new();
    for wanted in wanted {
        let candidates = found
            .iter()
            .filter(|own| own.is_variant_of(wanted) && own.matcher == wanted.matcher);
        paired.push(best_variant(found, candidates, wanted));
    }

    for (index, entry) in wanted.iter().enumerate() {
        if paired[index].is_none() {
            // The last test reads every handler, so only the few variants may reach it.
            let candidates = found.iter().filter(|own| {
                own.is_variant_of(entry)
                    && !has_wanted_matcher(own, wanted)
                    && may_change_matcher(own, found, &paired)
            });
            paired[index] = best_variant(found, candidates, entry);
        }
    }
    pair_renumbered(found, wanted, &mut paired);
    paired
}

/// Lets a pack's spare handlers stand for its entries that have none. Otherwise each update would
/// leave more placeholders behind.
fn pair_renumbered<'f>(
    found: &'f [Handler],
    wanted: &[Handler],
    paired: &mut [Option<&'f Handler>],
) {
    for own in found.iter().filter(|it| it.is_own() && it.pack().is_some()) {
        if is_kept(own, paired) {
            continue;
        }
        let is_alone = found.iter().filter(|it| it.is_in_group_of(own)).count() == 1;
        let suits = |entry: &Handler| {
            entry.event == own.event && (is_alone || entry.matcher == own.matcher)
        };
        let mut entries = wanted.iter().zip(paired.iter_mut());
        if let Some((_, place)) = entries.find(|(entry, place)| place.is_none() && suits(entry)) {
            *place = Some(own);
        }
    }
}

pub fn is_kept(own: &Handler, paired: &[Option<&Handler>]) -> bool {
    paired.iter().flatten().any(|it| std::ptr::eq(*it, own))
}

/// Such a handler either stands for that entry, or is a double of the one that does.
fn has_wanted_matcher(own: &Handler, wanted: &[Handler]) -> bool {
    wanted
        .iter()
        .any(|entry| own.is_variant_of(entry) && own.matcher == entry.matcher)
}

/// Correcting the matcher of a group changes when every other handler that stays in it runs.
fn may_change_matcher(own: &Handler, found: &[Handler], paired: &[Option<&Handler>]) -> bool {
    let foreign = found.iter().filter(|other| !other.is_own());
    let mut staying = foreign.chain(paired.iter().copied().flatten());
    !staying.any(|other| other.is_in_group_of(own))
}

/// How much is gained by keeping a handler. Each field outweighs those after it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    /// Removing it would shift a foreign handler.
    precedes_foreign: bool,
    /// Someone has made it start workban in the way that works for them.
    is_respelled: bool,
    /// It needs no repair, and so no new approval.
    is_current: bool,
}

/// Chooses which of the variants of `wanted` to keep. Of equally good ones, it is the first.
fn best_variant<'f>(
    found: &[Handler],
    candidates: impl Iterator<Item = &'f Handler>,
    wanted: &Handler,
) -> Option<&'f Handler> {
    let mut best = None;
    let mut best_merit = None;
    for own in candidates {
        let precedes_foreign = found
            .iter()
            .any(|other| !other.is_own() && other.is_in_group_of(own) && other.index > own.index);
        let merit = Merit {
            precedes_foreign,
            is_respelled: own.is_respelled(),
            is_current: spelling::satisfies(own, wanted, ArgsKey::Read),
        };
        if best_merit.is_none_or(|best_merit| merit > best_merit) {
            best = Some(own);
            best_merit = Some(merit);
        }
    }
    best
}
