//! Brace expansion: `src/{a,b}.py` becomes two words. They are still source, to be parsed next.

use brush_parser::ParserOptions;
use brush_parser::word::{self, BraceExpressionMember, BraceExpressionOrText};

use crate::guard::partial_text::Text;

/// The parser backtracks at each open brace, so a word with more of them is left as it is.
const MAX_BRACES: usize = 12;
/// Braces that would make more words than this become an unknown piece.
const MAX_WORDS: usize = 256;

pub fn expand(word: &str) -> Vec<String> {
    if is_worth_parsing(word)
        && let Ok(Some(parts)) = word::parse_brace_expansions(word, &ParserOptions::default())
    {
        return combine(&parts);
    }
    vec![word.to_owned()]
}

fn is_worth_parsing(word: &str) -> bool {
    let braces = word.matches('{').count();
    if braces == 0 || braces > MAX_BRACES {
        return false;
    }

    // A word in single quotes is mostly a program for `awk` or `jq`.
    !word.starts_with('\'') && (word.contains(',') || word.contains(".."))
}

/// Every word that is made of one choice from each part.
fn combine(parts: &[BraceExpressionOrText]) -> Vec<String> {
    let mut words = vec![String::new()];
    for part in parts {
        let mut choices = match part {
            BraceExpressionOrText::Text(text) => vec![text.clone()],
            BraceExpressionOrText::Expr(members) => members.iter().flat_map(choices_of).collect(),
        };
        if words.len() * choices.len() > MAX_WORDS {
            choices = vec![any_of(&choices).to_source().into_owned()];
        }

        let mut longer = Vec::new();
        for word in &words {
            for choice in &choices {
                longer.push(format!("{word}{choice}"));
            }
        }
        words = longer;
    }
    words
}

fn choices_of(member: &BraceExpressionMember) -> Vec<String> {
    match member {
        // The ends of a range stand for all that lies between them.
        BraceExpressionMember::NumberSequence { start, end, .. } => {
            vec![start.to_string(), end.to_string()]
        }
        BraceExpressionMember::CharSequence { start, end, .. } => {
            vec![start.to_string(), end.to_string()]
        }
        BraceExpressionMember::Child(parts) => combine(parts),
    }
}

/// An unknown piece that stands for any of `choices`.
fn any_of(choices: &[String]) -> Text {
    let may_hold_slash = choices.iter().any(|text| text.contains(['/', '$', '~']));
    if may_hold_slash {
        Text::unknown()
    } else {
        Text::unknown_name()
    }
}
