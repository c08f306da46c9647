//! Telling workban's text from the user's, in a file that a part owns whole and no lock vouches for.

use std::collections::HashSet;

use super::parts::{self, PartFile};

/// The hashes of the files and sections that earlier releases wrote, as their locks have them.
const RELEASED: &[&str] = &[
    // The rule of 0.1.0 and of 0.2.0.
    "sha256:cb77947c06e2fcb648a4b523c7ae1fe278b3346f96b6d248e615a8b8eedd789b",
    "sha256:8fe67ea0633aaf1aeb0cb3afc096979103ece79e03ec0d4d925f5149613fdebc",
    // The skill of 0.1.0 and of 0.2.0.
    "sha256:180eb3beb57a25eecb578491abe67ae594ef00f71d48c30141530f614500f844",
    "sha256:a53e560833db034b2a21295740e4c5b9e17b1c2c78e9413a59dda5187dc47d8b",
    // The section of 0.1.0 and of 0.2.0.
    "sha256:a20932497095c47654dc35df8f6f96f70c85d8337c594b3621e77b35c50617ae",
    "sha256:18a57679095353b2cdd5c1cd0ea41ea154c717108d2c6a1f234e8fcfd34be3c4",
    // Codex's rules, Copilot CLI's hooks and Gemini CLI's policy.
    "sha256:ce261e5d1d529188912a16fc7fb07eca14d2a45276cb54e50eaa3b4e0850acc3",
    "sha256:6943f34fb8f1cbfd67bbc86335513b0469af086c84e6d60de6b92bc57833c316",
    "sha256:7d74670fd0b331c5f9e319abf74da29a1cd0f287f5518d5ed114ef0cd0b79988",
];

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
    /// Judges the `meaning` that the editor of `file` has found.
    pub fn of(file: &PartFile, meaning: &str) -> Self {
        let wanted = file.editor.wanted().unwrap_or_default();
        if meaning == wanted || is_released(&parts::hash(meaning)) {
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

/// Whether an earlier release wrote a file or section with this hash.
pub fn is_released(hash: &str) -> bool {
    RELEASED.contains(&hash)
}

fn phrases(text: &str) -> HashSet<Vec<&str>> {
    let words: Vec<&str> = text
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(MAX_WORDS)
        .collect();
    words.windows(PHRASE_WORDS).map(<[_]>::to_vec).collect()
}
