//! Redirections: the files that they write, and the input and output that they give a command.

use std::mem;

use brush_parser::ast::{self, IoFileRedirectKind, IoFileRedirectTarget, IoRedirect};

use super::Shell;
use super::outcome::Outcome;
use super::state::State;
use crate::guard::partial_text::{Text, Unknown};
use crate::guard::trace::{OpenMode, Reach};

const STDOUT: ast::IoFd = 1;

/// A command's streams. `None` leaves a stream as the shell has it.
#[derive(Default)]
pub struct Streams {
    pub stdin: Option<Text>,
    stdout: Option<OutputFile>,
}

struct OutputFile {
    /// Empty if the output goes to another descriptor, as with `>&2`.
    path: Text,
    mode: OpenMode,
}

impl Shell<'_, '_> {
    pub(super) fn open_redirect_list(
        &mut self,
        redirects: Option<&ast::RedirectList>,
        state: &mut State,
    ) -> Streams {
        let mut streams = Streams::default();
        if let Some(ast::RedirectList(redirects)) = redirects {
            for redirect in redirects {
                self.open_redirect(redirect, &mut streams, state);
            }
        }
        streams
    }

    /// Reports the write that `redirect` makes, if any, and notes its effect in `streams`.
    pub(super) fn open_redirect(
        &mut self,
        redirect: &IoRedirect,
        streams: &mut Streams,
        state: &mut State,
    ) {
        match redirect {
            IoRedirect::File(descriptor, kind, target) => {
                let path = self.expand_target(target, state);
                let file = match kind {
                    IoFileRedirectKind::Read => {
                        let content = self.trace.disk.content(&state.process.cwd, &path);
                        streams.stdin = Some(content.unwrap_or_else(Text::unknown));
                        return;
                    }
                    IoFileRedirectKind::DuplicateInput => return,
                    IoFileRedirectKind::DuplicateOutput if is_descriptor(&path) => OutputFile {
                        path: Text::default(),
                        mode: OpenMode::Truncate,
                    },
                    IoFileRedirectKind::Append => self.open_file(path, OpenMode::Append, state),
                    _ => self.open_file(path, OpenMode::Truncate, state),
                };
                if descriptor.unwrap_or(STDOUT) == STDOUT {
                    streams.stdout = Some(file);
                }
            }
            IoRedirect::OutputAndError(word, appends) => {
                let path = self.expand_to_text(&word.value, state);
                let mode = if *appends {
                    OpenMode::Append
                } else {
                    OpenMode::Truncate
                };
                streams.stdout = Some(self.open_file(path, mode, state));
            }
            IoRedirect::HereString(_, word) => {
                streams.stdin = Some(self.expand_to_text(&word.value, state) + "\n");
            }
            // `syntax` has made here-strings of these.
            IoRedirect::HereDocument(..) => {}
        }
    }

    fn expand_target(&mut self, target: &IoFileRedirectTarget, state: &mut State) -> Text {
        match target {
            IoFileRedirectTarget::Filename(word) | IoFileRedirectTarget::Duplicate(word) => {
                let fields = self.expand_to_fields(&word.value, state);
                fields.into_iter().next().unwrap_or_default()
            }
            IoFileRedirectTarget::Fd(number) => number.to_string().into(),
            // `syntax` has made words of these.
            IoFileRedirectTarget::ProcessSubstitution(..) => Text::unknown(),
        }
    }

    fn open_file(&mut self, path: Text, mode: OpenMode, state: &State) -> OutputFile {
        let operator = match mode {
            OpenMode::Truncate => ">",
            OpenMode::Append => ">>",
        };
        let cwd = &state.process.cwd;
        self.trace.write(operator, cwd, &path, Reach::Content);
        OutputFile { path, mode }
    }

    /// Runs `body` with `streams`, and then gives the shell its own streams back.
    pub(super) fn with_streams(
        &mut self,
        streams: Streams,
        mut state: State,
        body: impl FnOnce(&mut Self, State) -> Vec<Outcome>,
    ) -> Vec<Outcome> {
        let Some(stdin) = streams.stdin else {
            return self.with_stdout(streams.stdout, state, body);
        };

        let saved = state.process.stdin.replace(stdin);
        let mut outcomes = self.with_stdout(streams.stdout, state, body);
        for outcome in &mut outcomes {
            outcome.state.process.stdin.clone_from(&saved);
        }
        outcomes
    }

    /// What `body` prints into `file` is stored, since a later command may run that file.
    fn with_stdout(
        &mut self,
        file: Option<OutputFile>,
        mut state: State,
        body: impl FnOnce(&mut Self, State) -> Vec<Outcome>,
    ) -> Vec<Outcome> {
        let Some(OutputFile { path, mode }) = file else {
            return body(self, state);
        };

        let cwd = state.process.cwd.clone();
        let saved = state.output.replace(Text::default());
        let mut outcomes = body(self, state);
        for outcome in &mut outcomes {
            let printed = mem::replace(&mut outcome.state.output, saved.clone());
            let printed = printed.unwrap_or_default();
            self.trace.store_output(&cwd, &path, &printed, mode);
        }
        outcomes
    }
}

/// Whether the target of `>&` is a descriptor, as in `>&2`, `>&-` and `>&$fd`, and not a file.
fn is_descriptor(target: &Text) -> bool {
    let number = target.trim_end_matches('-');
    number.consists_of(|c| c.is_ascii_digit())
        || *target == Unknown::Any
        || *target == Unknown::Name
}
