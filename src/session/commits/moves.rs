//! Tells from the message of a reflog's entry what has moved HEAD.

const COMMITTING_COMMANDS: [&str; 4] = ["commit", "cherry-pick", "revert", "am"];
const COMMITTING_REBASE_STEPS: [&str; 5] =
    ["(pick)", "(reword)", "(edit)", "(continue)", "(merge)"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Commit,
    Amend,
    Reset,
    FastForward,
    RebaseStart,
    RebaseStep,
    /// A step that folds a commit into the one before it.
    RebaseFold,
    RebaseFinish,
    RebaseAbort,
    /// HEAD has gone to a commit that existed already, as in a checkout.
    Other,
}

impl Move {
    /// A message is `COMMAND ARGUMENTS (STEP): DETAILS`, which git never translates.
    pub fn of(message: &str) -> Self {
        let (action, details) = message.split_once(": ").unwrap_or((message, ""));
        let action = action.trim_end_matches(':');
        let command = action.split(' ').next().unwrap_or_default();
        let step = action.rsplit(' ').next().unwrap_or_default();

        match (command, step) {
            (_, "(start)") => Self::RebaseStart,
            (_, "(finish)") => Self::RebaseFinish,
            (_, "(abort)") => Self::RebaseAbort,
            ("commit", "(amend)") => Self::Amend,
            ("cherry-pick", _) if details == "fast-forward" => Self::Other,
            _ if COMMITTING_COMMANDS.contains(&command) => Self::Commit,
            _ if COMMITTING_REBASE_STEPS.contains(&step) => Self::RebaseStep,
            (_, "(squash)" | "(fixup)") => Self::RebaseFold,
            ("merge" | "pull", _) if details.starts_with("Merge made by") => Self::Commit,
            ("merge" | "pull", _) if details.starts_with("Fast-forward") => Self::FastForward,
            ("reset", _) => Self::Reset,
            _ => Self::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_is_told_by_its_action_whatever_the_subject_says() {
        for (message, expected) in [
            ("commit (initial): reset: all", Move::Commit),
            ("commit (merge): Merge branch 'a'", Move::Commit),
            ("commit: fast-forward", Move::Commit),
            ("commit: Wait (start)", Move::Commit),
            ("commit:", Move::Commit),
            ("commit (amend): a", Move::Amend),
            ("am: a", Move::Commit),
            (
                "pull --no-rebase: Merge made by the 'ort' strategy.",
                Move::Commit,
            ),
            (
                "pull --rebase ssh://host:22/a main (pick): a",
                Move::RebaseStep,
            ),
            ("rebase -i (fixup): a", Move::RebaseFold),
            ("pull: Fast-forward", Move::FastForward),
            ("merge a: Fast-forward", Move::FastForward),
            ("cherry-pick: fast-forward", Move::Other),
            ("rebase: fast-forward", Move::Other),
            ("checkout: moving from a to commit", Move::Other),
            ("clone: from /commit", Move::Other),
            ("", Move::Other),
        ] {
            assert_eq!(Move::of(message), expected, "{message}");
        }
    }
}
