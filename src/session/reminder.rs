//! Deciding when a briefing mentions the tasks that have long been On Hold.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::note::{self, LockedNote};
use crate::base::state_dir::StateDir;
use crate::board::model::Excerpt;

const NOTE: &str = "on-hold";
const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

/// The numbers of the tasks that were last shown, and when that was.
type LastShown = (Vec<i64>, Timestamp);

/// Whether to show the `on_hold` tasks now: when the set has changed, and otherwise once a week.
///
/// A yes is remembered as shown.
pub fn is_due(directory: &StateDir, on_hold: &Excerpt, now: Timestamp) -> bool {
    let mut numbers: Vec<i64> = on_hold.tasks.iter().map(|task| task.number).collect();
    numbers.sort_unstable();
    is_due_for(directory, numbers, now)
}

fn is_due_for(directory: &StateDir, numbers: Vec<i64>, now: Timestamp) -> bool {
    let (shown, shown_at): LastShown = note::read(directory, NOTE).unwrap_or_default();
    let has_tasks = !numbers.is_empty();
    let is_recent = now.duration_since(shown_at).abs() < WEEK;
    if shown == numbers && (is_recent || !has_tasks) {
        return false;
    }

    // If this fails, the tasks are merely shown once more.
    if let Ok((mut note, _)) = LockedNote::<LastShown>::open(directory, NOTE, Duration::ZERO) {
        let _ = note.write(&(numbers, now));
    }
    has_tasks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn held_tasks_show_on_change_and_otherwise_weekly() {
        let git_dir = tempfile::tempdir().unwrap();
        let steps: [(i64, &[i64], bool); 7] = [
            (0, &[], false),
            (1, &[4], true),
            (7, &[4], false),
            (8, &[4], true),
            (9, &[4, 5], true),
            (9, &[], false),
            (9, &[4, 5], true),
        ];
        for (day, numbers, expected) in steps {
            let now = Timestamp::from_second(day * 86_400).unwrap();
            assert_eq!(
                is_due_for(&StateDir::in_git_dir(git_dir.path()), numbers.to_vec(), now),
                expected,
                "{day} {numbers:?}"
            );
        }
    }
}
