//! A `Row` of the table: how it is written, which commands it matches, and how it is applied.
//!
//! A row names its programs, lists the options that matter, and ends with what the program does:
//!
//! ```text
//! program("poetry pdm")
//!     .subcommands("add remove")
//!     .directory_options("-C --directory")
//!     .unless("--check")
//!     .writes(WorkingDirectory)
//! ```
//!
//! Every list is a string of words separated by spaces. Only the last call turns the `Program` into
//! a `Row`, so several rows can start from one `Program`. No call undoes an earlier one: options
//! add up, and a second set of subcommands or a second effect does not compile.

use super::effect::{Effect, Target};
use super::parser::Syntax;
use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::call::option_list::OptionList;
use crate::guard::partial_text::Text;
use crate::guard::strings::listed;
use crate::guard::trace::Reach;

/// In a list of subcommands, this stands for a command without one.
const NO_SUBCOMMAND: &str = "-";

/// A row that still lacks its effect. The methods explain the fields of the same name.
#[derive(Clone, Copy)]
pub struct Program {
    names: &'static str,
    subcommands: Option<&'static str>,
    value_options: OptionList,
    attached_value_options: OptionList,
    output_options: OptionList,
    destination_options: OptionList,
    directory_options: OptionList,
    only_with: OptionList,
    unless: OptionList,
    dry_run_options: &'static str,
    last_options: OptionList,
    abbreviated_options: &'static str,
    single_dash_long_options: bool,
    options_after_double_dash: bool,
    options_end_at_first_operand: bool,
}

pub struct Row {
    program: Program,
    effect: Effect,
}

/// Starts a row for the programs with these `names`.
pub const fn program(names: &'static str) -> Program {
    Program {
        names,
        subcommands: None,
        value_options: OptionList::EMPTY,
        attached_value_options: OptionList::EMPTY,
        output_options: OptionList::EMPTY,
        destination_options: OptionList::EMPTY,
        directory_options: OptionList::EMPTY,
        only_with: OptionList::EMPTY,
        unless: OptionList::EMPTY,
        dry_run_options: "--dry-run",
        last_options: OptionList::EMPTY,
        abbreviated_options: "",
        single_dash_long_options: false,
        options_after_double_dash: false,
        options_end_at_first_operand: false,
    }
}

impl Program {
    /// Limits the row to these subcommands. `mod:tidy` is the two words `mod tidy`, and `-` is a
    /// command without a subcommand.
    pub const fn subcommands(mut self, subcommands: &'static str) -> Self {
        assert!(self.subcommands.is_none(), "the subcommands are set twice");
        self.subcommands = Some(subcommands);
        self
    }

    /// Options that take a value. Unless they are listed, the value is mistaken for an operand or
    /// for the subcommand. Output, destination and directory options need not be listed again.
    pub const fn value_options(mut self, options: &'static str) -> Self {
        self.value_options.add(options);
        self
    }

    /// Short options that have a value only if it is in the same word, as in `sed -i.bak`.
    /// With `single_dash_long_options`, they are the only ones that are short, as in `gcc -oout`.
    pub const fn attached_value_options(mut self, options: &'static str) -> Self {
        self.attached_value_options.add(options);
        self
    }

    /// Options whose value is written in addition to the row's effect, like `rsync --log-file`.
    /// This holds even if an option of `only_with` is missing.
    pub const fn output_options(mut self, options: &'static str) -> Self {
        self.output_options.add(options);
        self
    }

    /// Options whose value is written in place of the row's effect, like `unzip -d`.
    pub const fn destination_options(mut self, options: &'static str) -> Self {
        self.destination_options.add(options);
        self
    }

    /// Options whose value becomes the working directory, like `git -C`.
    pub const fn directory_options(mut self, options: &'static str) -> Self {
        self.directory_options.add(options);
        self
    }

    /// The row has its effect only with one of these options, like `eslint --fix`.
    pub const fn only_with(mut self, options: &'static str) -> Self {
        self.only_with.add(options);
        self
    }

    /// With one of these options the program writes nothing in a project, like `black --check`.
    /// `--emit=stdout` asks for that value. `--help` and `--dry-run` need not be listed.
    pub const fn unless(mut self, options: &'static str) -> Self {
        self.unless.add(options);
        self
    }

    /// The program takes `--dry-run` and writes all the same, like `npm run`.
    pub const fn ignores_dry_run(mut self) -> Self {
        self.dry_run_options = "";
        self
    }

    /// Options after which every word is an operand, like `python -m`.
    pub const fn last_options(mut self, options: &'static str) -> Self {
        self.last_options.add(options);
        self
    }

    /// Long options that may be cut short, as in `sed --in-pl`. No other option of the program may
    /// be the start of one of these.
    pub const fn abbreviated_options(mut self, options: &'static str) -> Self {
        assert!(self.abbreviated_options.is_empty(), "they are set twice");
        self.abbreviated_options = options;
        self
    }

    /// `-abc` is one option and not three, as for `go` and `openssl`.
    pub const fn single_dash_long_options(mut self) -> Self {
        self.single_dash_long_options = true;
        self
    }

    /// The options after `--` count too, as in `cargo fmt -- --check`.
    pub const fn options_after_double_dash(mut self) -> Self {
        self.options_after_double_dash = true;
        self
    }

    /// Every word from the first operand on is an operand, as in `node script.js -e`.
    pub const fn options_end_at_first_operand(mut self) -> Self {
        self.options_end_at_first_operand = true;
        self
    }

    /// Ends the row: the program writes `target`.
    pub const fn writes(self, target: Target) -> Row {
        self.with_effect(Effect::Writes(target))
    }

    /// Ends the row: the operands are a command that the program runs, as in `nohup rm -f x`.
    pub const fn runs_command(self) -> Row {
        self.runs_command_after(0)
    }

    /// As `runs_command`, after so many operands of the program's own, as in `timeout 5 rm -f x`.
    pub const fn runs_command_after(self, own_operands: usize) -> Row {
        self.with_effect(Effect::RunsCommandAt(own_operands))
    }

    /// Ends the row: the operands together are code for a shell, as in `watch 'ls > x'`.
    pub const fn runs_shell_code(self) -> Row {
        self.custom(|call, args| call.run_shell(&Text::join(&args.operands, " ")))
    }

    /// Ends the row: `analyse` reports what the program does.
    pub const fn custom(self, analyse: fn(&mut Call, &Args)) -> Row {
        self.with_effect(Effect::Custom(analyse))
    }

    const fn with_effect(self, effect: Effect) -> Row {
        Row {
            program: self,
            effect,
        }
    }

    /// How many words to read as the subcommand, or `None` if the row is for other subcommands.
    fn match_subcommand<'w>(&self, mut words: impl Iterator<Item = &'w Text>) -> Option<usize> {
        let Some(subcommands) = self.subcommands else {
            return Some(0);
        };

        let Some(first) = words.next() else {
            return listed(subcommands, NO_SUBCOMMAND).then_some(1);
        };
        if first.is_one_of(subcommands) {
            return Some(1);
        }

        let second = words.next()?;
        for subcommand in subcommands.split_ascii_whitespace() {
            if let Some((group, action)) = subcommand.split_once(':')
                && first == group
                && second == action
            {
                return Some(2);
            }
        }
        None
    }

    /// Whether an option keeps the program from writing anything.
    fn is_harmless_with(&self, args: &Args) -> bool {
        // With an operand, `--version` may choose a version to install.
        let prints_version = args.has("--version") && args.operands.is_empty();
        prints_version
            || args.has("--help")
            || args.is_on(self.dry_run_options)
            || args.is_on(self.unless)
    }
}

impl Row {
    /// Parses `words`, if this is the row for the program `name` and their subcommand.
    pub fn parse(&self, name: &str, words: &[Text]) -> Option<Args> {
        // The search for a substring is the quicker test, and rules out nearly every row.
        let program = &self.program;
        if !program.names.contains(name) || !listed(program.names, name) {
            return None;
        }

        let syntax = Syntax {
            value_options: &[
                program.value_options,
                program.output_options,
                program.destination_options,
                program.directory_options,
            ],
            attached_value_options: program.attached_value_options,
            last_options: program.last_options,
            abbreviated_options: program.abbreviated_options,
            options_end_at_operand: self.options_end_at_operand(),
            single_dash_long_options: program.single_dash_long_options,
            options_after_double_dash: program.options_after_double_dash,
        };
        let subcommand_length = program.match_subcommand(syntax.subcommand_words(words))?;
        Some(syntax.parse(words, subcommand_length))
    }

    /// Reports to `call` what the program does with the `args` that `parse` gave.
    pub fn apply(&self, call: &mut Call, args: &Args) {
        let program = &self.program;
        if program.is_harmless_with(args) {
            return;
        }

        for word in &args.subcommand {
            call.label.push(' ');
            call.label.push_str(&word.for_people());
        }
        for directory in args.values(program.directory_options) {
            call.change_directory(directory);
        }
        call.write_all(args.values(program.output_options), Reach::Content);

        if !program.only_with.is_empty() && !args.is_on(program.only_with) {
            return;
        }

        if args.has(program.destination_options) {
            call.write_all(args.values(program.destination_options), Reach::Content);
        } else {
            self.effect.apply(call, args);
        }
    }

    fn options_end_at_operand(&self) -> Option<usize> {
        match self.effect {
            // The options after the name of a command belong to that command.
            Effect::RunsCommandAt(index) => Some(index),
            _ if self.program.options_end_at_first_operand => Some(0),
            _ => None,
        }
    }

    /// The shortest command for each program and subcommand of the row.
    #[cfg(test)]
    pub fn shortest_commands(&self) -> Vec<(&'static str, Vec<Text>)> {
        let subcommands = self.program.subcommands.unwrap_or("some-operand");
        let mut commands = Vec::new();
        for name in self.program.names.split_ascii_whitespace() {
            for subcommand in subcommands.split_ascii_whitespace() {
                let words = match subcommand {
                    NO_SUBCOMMAND => Vec::new(),
                    _ => subcommand.splitn(2, ':').map(Text::from).collect(),
                };
                commands.push((name, words));
            }
        }
        commands
    }
}
