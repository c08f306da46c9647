//! The option parser: splits a command line by the conventions of GNU's `getopt_long`.
//!
//! - `-abc` is three short options. One that takes a value takes the rest of the word, as in
//!   `-ofile`, or else the next word.
//! - A long option has its value after `=`, or in the next word if it is known to take one.
//! - Options and operands may come in any order. `--` ends the options, and `-` is an operand.
//! - Of `--name` and `--no-name`, the later one counts.
//! - The first operands may name a subcommand.
//!
//! An option that the `Syntax` does not list is a flag. An option whose name is unknown, such as
//! `--$X`, is left out, since no row could ask for it.

use std::collections::BTreeSet;

use crate::guard::call::args::{Args, GivenOption, OptionName};
use crate::guard::call::option_list::OptionList;
use crate::guard::partial_text::Text;

/// No real cluster is longer. The rest of one is skipped, so that a huge word costs little.
const MAX_CLUSTER_LETTERS: usize = 64;

/// What the parser must know of a program.
#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    /// The options in any of these lists need a value.
    pub value_options: &'a [OptionList],
    /// These have a value only if it is in the same word, as in `sed -i.bak`.
    pub attached_value_options: OptionList,
    /// Every word after one of these and its value is an operand.
    pub last_options: OptionList,
    /// Any start of one of these long options stands for it. They are separated by spaces.
    pub abbreviated_options: &'a str,
    /// Every word after the operand with this index is an operand too.
    pub options_end_at_operand: Option<usize>,
    /// `-abc` is one long option.
    pub single_dash_long_options: bool,
    /// `--` does not end the options.
    pub options_after_double_dash: bool,
}

impl Syntax<'_> {
    /// Splits `words`, of which up to `subcommand_length` name the subcommand.
    pub fn parse(self, words: &[Text], subcommand_length: usize) -> Args {
        let mut args = Args::default();
        let mut lexer = Lexer::new(self, words);

        while let Some(token) = lexer.next() {
            match token {
                Token::Option(option) => args.options.push(option),
                Token::DoubleDash => args.double_dash = Some(args.operands.len()),
                Token::Operand(word) if args.subcommand.len() < subcommand_length => {
                    if !is_toolchain(word) {
                        args.subcommand.push(word.clone());
                    }
                }
                Token::Operand(word) => {
                    if self.options_end_at_operand == Some(args.operands.len()) {
                        lexer.end_options();
                    }
                    args.operands.push(word.clone());
                }
            }
        }

        args.operands.extend_from_slice(lexer.words);
        drop_cancelled(&mut args.options);
        args
    }

    /// The words that could name a subcommand, in order. This allocates nothing, since it is
    /// tried for each row of a program.
    pub fn subcommand_words(self, words: &[Text]) -> impl Iterator<Item = &Text> {
        Lexer::new(self, words).filter_map(|token| match token {
            Token::Operand(word) if !is_toolchain(word) => Some(word),
            _ => None,
        })
    }

    /// The option that `name` abbreviates, or else `name` itself.
    fn full_name(&self, name: Text) -> Text {
        if let Some(typed) = name.known()
            && typed.len() > "--".len()
        {
            for full in self.abbreviated_options.split_ascii_whitespace() {
                if full.starts_with(typed) {
                    return full.into();
                }
            }
        }
        name
    }

    /// Whether `word` is one long option, and no cluster of short ones.
    fn is_long_option(&self, word: &Text) -> bool {
        if word.starts_with("--") {
            return true;
        }

        let mut short_options = self.attached_value_options.names();
        self.single_dash_long_options
            && !short_options.any(|short| word != short && word.starts_with(short))
    }

    fn needs_value(&self, name: &OptionName) -> bool {
        self.value_options.iter().any(|list| name.is_in(*list))
    }
}

/// Removes each long option whose opposite follows it as a flag.
fn drop_cancelled(options: &mut Vec<GivenOption>) {
    let mut cancelled = BTreeSet::new();
    options.reverse();
    options.retain(|option| {
        let OptionName::Long(name) = &option.name else {
            return true;
        };
        if cancelled.contains(name) {
            return false;
        }

        if option.value.is_none() {
            cancelled.insert(match name.strip_prefix("--no-") {
                Some(rest) => Text::from("--") + rest,
                None => Text::from("--no-") + name.trim_start_matches('-'),
            });
        }
        true
    });
    options.reverse();
}

/// Whether the parser would skip some of the short options in `word`.
pub fn is_long_cluster(word: &Text) -> bool {
    word.size() > MAX_CLUSTER_LETTERS && word.starts_with('-') && !word.starts_with("--")
}

/// A toolchain comes before the subcommand, as in `cargo +nightly fmt`.
fn is_toolchain(word: &Text) -> bool {
    word.starts_with('+')
}

enum Token<'w> {
    Option(GivenOption),
    Operand(&'w Text),
    DoubleDash,
}

/// Yields tokens until the options end. The `words` that are left then are all operands.
struct Lexer<'s, 'w> {
    syntax: Syntax<'s>,
    words: &'w [Text],
    cluster: Option<Cluster>,
    options_have_ended: bool,
}

/// What is left of a word of short options.
struct Cluster {
    letters: Text,
    letters_read: usize,
}

impl<'w> Iterator for Lexer<'_, 'w> {
    type Item = Token<'w>;

    fn next(&mut self) -> Option<Token<'w>> {
        while !self.options_have_ended {
            if let Some(option) = self.short_option() {
                return Some(self.option_token(option));
            }

            let word = self.next_word()?;
            if word == "-" || !word.starts_with('-') {
                return Some(Token::Operand(word));
            }

            if word == "--" {
                if !self.syntax.options_after_double_dash {
                    self.end_options();
                    return Some(Token::DoubleDash);
                }
            } else if self.syntax.is_long_option(word) {
                if let Some(option) = self.long_option(word) {
                    return Some(self.option_token(option));
                }
            } else {
                self.cluster = Some(Cluster {
                    letters: word.strip_prefix('-')?,
                    letters_read: 0,
                });
            }
        }
        None
    }
}

impl<'s, 'w> Lexer<'s, 'w> {
    fn new(syntax: Syntax<'s>, words: &'w [Text]) -> Self {
        Self {
            syntax,
            words,
            cluster: None,
            options_have_ended: false,
        }
    }

    fn end_options(&mut self) {
        self.options_have_ended = true;
    }

    fn next_word(&mut self) -> Option<&'w Text> {
        self.words.split_off_first()
    }

    fn option_token(&mut self, option: GivenOption) -> Token<'w> {
        if option.name.is_in(self.syntax.last_options) {
            self.end_options();
        }
        Token::Option(option)
    }

    fn long_option(&mut self, word: &Text) -> Option<GivenOption> {
        let (name, mut value) = match word.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (word.clone(), None),
        };
        if !name.is_known() {
            return None;
        }

        let name = OptionName::Long(self.syntax.full_name(name));
        if value.is_none() && self.syntax.needs_value(&name) {
            value = self.next_word().cloned();
        }
        Some(GivenOption { name, value })
    }

    /// The next option of the current cluster, if one is left.
    fn short_option(&mut self) -> Option<GivenOption> {
        let mut cluster = self.cluster.take()?;
        let name = OptionName::Short(cluster.next_letter()?);

        let value = if name.is_in(self.syntax.attached_value_options) {
            cluster.into_value()
        } else if self.syntax.needs_value(&name) {
            cluster.into_value().or_else(|| self.next_word().cloned())
        } else {
            self.cluster = Some(cluster);
            None
        };
        Some(GivenOption { name, value })
    }
}

impl Cluster {
    /// Skips the pieces that are unknown.
    fn next_letter(&mut self) -> Option<char> {
        while self.letters_read < MAX_CLUSTER_LETTERS {
            let (first, rest) = self.letters.split_first()?;
            self.letters = rest;
            self.letters_read += 1;

            if let Some(letter) = first.parse() {
                return Some(letter);
            }
        }
        None
    }

    /// The rest of the word, as the value of the option before it.
    fn into_value(self) -> Option<Text> {
        if self.letters.is_empty() {
            None
        } else {
            Some(self.letters)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Parses `line`, in which `?` is an unknown piece, and spells out each part in a fixed order.
    fn parsed(adjust: fn(&mut Syntax), subcommand_length: usize, line: &str) -> String {
        let mut syntax = Syntax {
            value_options: &["-o --output".into(), "-c".into()],
            attached_value_options: "-i".into(),
            last_options: "-c".into(),
            abbreviated_options: "--output",
            options_end_at_operand: None,
            single_dash_long_options: false,
            options_after_double_dash: false,
        };
        adjust(&mut syntax);
        let line = Text::from(line).replace('?', Text::unknown());
        let words: Vec<Text> = line.split_whitespace().collect();
        let args = syntax.parse(&words, subcommand_length);

        let mut parts = args.subcommand.clone();
        for option in &args.options {
            let name = match &option.name {
                OptionName::Short(letter) => format!("-{letter}").into(),
                OptionName::Long(name) => name.clone(),
            };
            match &option.value {
                Some(value) => parts.push(name + "=" + value),
                None => parts.push(name),
            }
        }
        for operand in &args.operands {
            parts.push(Text::from("[") + operand + "]");
        }
        Text::join(parts, " ").for_people()
    }

    #[test]
    fn the_usual_conventions_hold() {
        for (line, expected) in [
            ("-ab x", "-a -b [x]"),
            ("-ao x y", "-a -o=x [y]"),
            ("-aoxb y", "-a -o=xb [y]"),
            ("-o -a", "-o=-a"),
            ("-o", "-o"),
            ("-ai.bak x", "-a -i=.bak [x]"),
            ("-i x", "-i [x]"),
            ("--output x --output=a=b y", "--output=x --output=a=b [y]"),
            ("--out x --outer y", "--output=x --outer [y]"),
            ("--other x --other=y", "--other --other=y [x]"),
            ("x -a - -- -b --", "-a [x] [-] [-b] [--]"),
            ("-c x -a", "-c=x [-a]"),
            ("-a?b --? x -o?", "-a -b -o=<unknown> [x]"),
        ] {
            assert_eq!(parsed(|_| {}, 0, line), expected, "{line}");
        }
    }

    #[test]
    fn a_subcommand_may_follow_options_and_a_toolchain() {
        let line = "+nightly -o x mod -a tidy +y";
        assert_eq!(parsed(|_| {}, 2, line), "mod tidy -o=x -a [+y]");
        assert_eq!(parsed(|_| {}, 1, "-- fmt"), "[fmt]");
    }

    #[test]
    fn a_program_may_depart_from_the_conventions() {
        let single_dash = |syntax: &mut Syntax| syntax.single_dash_long_options = true;
        assert_eq!(parsed(single_dash, 0, "-ab=c -o x"), "-ab=c -o=x");
        assert_eq!(parsed(single_dash, 0, "-iab -ai"), "-i=ab -ai");

        let passes_on = |syntax: &mut Syntax| syntax.options_after_double_dash = true;
        assert_eq!(parsed(passes_on, 0, "x -- -a"), "-a [x]");

        let wraps = |syntax: &mut Syntax| syntax.options_end_at_operand = Some(1);
        assert_eq!(parsed(wraps, 0, "5 -a rm -b"), "-a [5] [rm] [-b]");
    }
}
