//! Telling workban's text from the user's, in a file that a part owns whole and no lock vouches for.

use std::collections::HashSet;

use super::edit::content;
use super::part::Piece;

/// Texts are compared by their phrases of this many words, which nobody repeats by chance.
const PHRASE_WORDS: usize = 5;
/// A text is an edit of workban's if it has one in this many of its phrases. That leaves room for
/// the changes between releases.
const ONE_PHRASE_IN: usize = 4;
/// This is many times the length of any part, and bounds the work on a huge file.
const MAX_WORDS: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authorship {
    /// It says what this release or an earlier one says.
    Workban,
    /// It is workban's text with someone's changes.
    Edited,
    User,
}

impl Authorship {
    /// Judges the `meaning` that was found in the piece's place. Earlier releases wrote the hashes
    /// in `released`.
    pub fn of(meaning: &str, piece: &Piece, released: &[&str]) -> Self {
        let wanted = piece.editor.wanted();
        if meaning == wanted || released.contains(&content::hash(meaning).as_str()) {
            return Self::Workban;
        }

        let wanted_phrases = phrases(&wanted);
        let shared = phrases(meaning).intersection(&wanted_phrases).count();
        if shared * ONE_PHRASE_IN > wanted_phrases.len() {
            Self::Edited
        } else {
            Self::User
        }
    }
}

fn phrases(text: &str) -> HashSet<Vec<&str>> {
    let words: Vec<&str> = text
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(MAX_WORDS)
        .collect();
    words.windows(PHRASE_WORDS).map(<[_]>::to_vec).collect()
}
