//! Noticing that a write would put the content of a file that git ignores into one that it commits.

use super::{PiecePlan, Plan};
use crate::base::fs;
use crate::reconcile::ignored;
use crate::reconcile::part::{Freeze, Input, Part, Piece};

impl Plan<'_> {
    /// Returns why `part` must not be written, if git would then commit what it ignores now.
    pub(super) fn exposure(&self, part: &Part, pieces: &[PiecePlan]) -> Option<Freeze> {
        let rules = self.scope.ignore_rules.as_ref()?;
        let drifted = pieces.iter().filter(|it| it.status.is_drift());
        let to_write: Vec<&Piece> = drifted
            .map(|it| it.piece)
            .filter(|it| it.is_wanted())
            .collect();
        // So a run without drift reads none of git's files.
        if to_write.is_empty() {
            return None;
        }

        // Content is read and written through links, so where they lead counts.
        let is_ignored = |path: &str| {
            let path = self.scope.locate(path);
            rules.ignores(fs::real_path(&path).unwrap_or(path))
        };
        let inputs = part.item()?.inputs.iter();
        for input in inputs.filter(|it| is_ignored(&it.path)) {
            let mut made_of_it = to_write.iter().filter(|it| is_made_of(it, input));
            if let Some(piece) = made_of_it.find(|it| !is_ignored(&it.path)) {
                return Some(Freeze {
                    reason: format!(
                        "git ignores {}, but would commit its content in {}",
                        input.path, piece.path
                    ),
                    hint: ignored::HINT.to_owned(),
                });
            }
        }
        None
    }
}

fn is_made_of(piece: &Piece, input: &Input) -> bool {
    let copied_to = input.copied_to.as_ref();
    copied_to.is_none_or(|end| piece.path.ends_with(end))
}
