//! The values of the pieces that `syntax` has lifted out. This is where substitutions run.

use super::fields::{Fields, Quoting};
use crate::guard::partial_text::Text;
use crate::guard::shell::state::State;
use crate::guard::shell::syntax::{self, Enclosure, Piece, Segment};
use crate::guard::shell::{Shell, Stdout};

/// The path that a process substitution expands to.
const PIPE_PATH: &str = "/dev/fd/63";

impl Shell<'_, '_> {
    /// The value of what the parser found as `$(content)`.
    pub(super) fn expand_placeholder(&mut self, content: &str, state: &mut State) -> Text {
        // The scanner misses a `$(` that a line continuation splits, and then this is real code.
        let Some(piece) = self.pieces.get(content).cloned() else {
            return self.output_of(content, state).trim_end_matches('\n');
        };

        match piece {
            Piece::Literal(text) => text,
            Piece::Command(code) => self.output_of(&code, state).trim_end_matches('\n'),
            Piece::Process(code) => self.substitute_process(&code, state),
            Piece::Interpolated(text, enclosure) => {
                self.nested(|shell| shell.interpolate(&text, enclosure, state))
            }
            Piece::Word(word) => self.nested(|shell| shell.expand_to_text(&word, state)),
            Piece::Unreadable(word) => {
                self.nested(|shell| shell.run_substitutions(&word, state));
                Text::unknown()
            }
        }
    }

    fn output_of(&mut self, code: &str, state: &State) -> Text {
        let code = Text::from_source(code);
        let finished = self.run_source_in_subshell(&code, state, Stdout::Captured);
        finished.output
    }

    /// Runs the code of `<(…)` or `>(…)`, and returns a path from which its output can be read.
    fn substitute_process(&mut self, code: &str, state: &State) -> Text {
        let output = self.output_of(code, state);
        let path = Text::from(PIPE_PATH);
        self.trace.disk.set_content(&"/".into(), &path, output);
        path
    }

    fn interpolate(&mut self, text: &str, enclosure: Enclosure, state: &mut State) -> Text {
        let segments = match syntax::segments(text, enclosure, &mut self.pieces) {
            Ok(segments) => segments,
            Err(limit) => {
                self.trace.give_up(limit);
                return Text::default();
            }
        };

        let mut fields = Fields::joining();
        for segment in segments {
            match segment {
                Segment::Literal(text) => fields.push_literal(Text::from_source(&text)),
                Segment::Expansion(word) => {
                    self.expand_word(&word, Quoting::Quoted, &mut fields, state);
                }
            }
        }
        fields.into_text()
    }
}
