//! Finds the writes of code that is not the shell's: Python, JavaScript, PowerShell, and the
//! one-liners of awk, Perl, Ruby and PHP.
//!
//! Nothing is run. Every language takes the same three steps, shown here for this Python:
//!
//! ```text
//! from os import remove
//! remove("/tmp/" + input())
//! ```
//!
//! 1. **Lower.** The code becomes a tree of `syntax::Node`, which is the same for all languages and
//!    keeps only what can lead to a path or a call. The example becomes an assignment of
//!    `os.remove` to the name `remove`, and a call with a concatenation as its argument. `python`
//!    and `javascript` start from tree-sitter's tree, `powershell` has a parser of its own, and
//!    `one_liners` picks calls and assignments out of a list of tokens.
//! 2. **Evaluate.** `evaluate` walks the tree in order, and gives each node a `values::Value`. It
//!    follows variables, branches, loops over known lists and the script's own functions.
//!    `methods` knows the methods of strings, paths and containers. Whatever the script did not
//!    define is carried along by its dotted name, so `remove` is `os.remove`, and the argument is
//!    the text `/tmp/<unknown>`.
//! 3. **Look up.** A call of a dotted name is looked up in `library::table`, which says that
//!    `os.remove` removes its first argument. A function that is not in the table writes nothing.
//!    `system` reports the write to the `Trace`, which decides where it lands.
//!
//! A PowerShell command is looked up in `powershell::table` instead. A command that a script
//! starts, as with `subprocess.run`, goes back to the guard's `shell` or `programs`.

mod arguments;
mod evaluate;
mod javascript;
mod library;
mod methods;
mod one_liners;
mod options;
mod powershell;
mod python;
mod syntax;
mod system;
mod tree;
mod values;

use std::collections::BTreeMap;
use std::rc::Rc;

use self::one_liners::Dialect;
use self::syntax::{Flow, Function, Node};
use self::values::Value;
use super::Limit;
use super::name_map::NameMap;
use super::partial_text::Text;
use super::process::Process;
use super::trace::Trace;

/// Bounds the memory for parsing. A syntax tree takes some hundred bytes for each punctuation mark
/// or line break in the code.
const MAX_PUNCTUATION: usize = 300_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    PowerShell,
    Awk,
    Perl,
    Ruby,
    Php,
}

/// The state of a script that is being evaluated. The modules of this folder add its methods.
struct Script<'t, 'm> {
    trace: &'t mut Trace<'m>,
    language: Language,
    /// The working directory, environment and input, as the script has changed them.
    process: Process,
    start_directory: Text,
    /// The directories that PowerShell's `Push-Location` has saved.
    directory_stack: Vec<Text>,
    /// The command line, as `sys.argv` holds it.
    arguments: Value,
    /// The script's variables and functions. A copy is cheap until one of them changes.
    names: NameMap<Value>,
    /// The calls of the script's own functions that have not returned yet.
    frames: Vec<Frame>,
    /// The function or cmdlet that was called last. Writes are reported under this name.
    label: String,
    flow: Flow,
    /// In followed code, the methods of all its classes by name, and each constructor by its class.
    methods: BTreeMap<String, Value>,
    options: options::Parser,
}

/// One running call of a function that the script defined.
struct Frame {
    function: Rc<Function>,
    /// What is certain of the result, from every `return` that was met so far.
    returned: Option<Value>,
}

/// Reports to `trace` the writes that `code` would make in `process`.
///
/// `arguments` is the script's command line. For awk it holds assignments such as `out=a.txt`.
pub fn run(
    trace: &mut Trace,
    language: Language,
    code: &Text,
    process: &Process,
    arguments: &[Text],
) {
    let mut script = Script {
        trace,
        language,
        process: process.clone(),
        start_directory: process.cwd.clone(),
        directory_stack: Vec::new(),
        arguments: Value::list(arguments.iter().map(Value::text)),
        names: NameMap::default(),
        frames: Vec::new(),
        label: String::new(),
        flow: Flow::Continues,
        methods: BTreeMap::new(),
        options: options::Parser::default(),
    };

    if language == Language::Awk {
        for assignment in arguments {
            if let Some((name, value)) = assignment.split_once('=') {
                script.set(&name.to_source(), Value::text(value));
            }
        }
    }

    script.run_code(code);
}

impl Script<'_, '_> {
    /// Lowers and evaluates the whole script, or code that it hands to `eval`. The result of such
    /// code is not followed, so the value is always unknown.
    fn run_code(&mut self, code: &Text) -> Value {
        let source = code.to_source();
        if !self.trace.spend_on_code(&source) || !self.trace.enter() {
            return Value::unknown();
        }

        match lower(self.language, &source) {
            Ok(program) => {
                self.evaluate(&program);
            }
            Err(limit) => self.trace.give_up(limit),
        }

        self.trace.leave();
        Value::unknown()
    }

    /// Sets a variable of the script.
    fn set(&mut self, name: &str, value: Value) {
        self.names.insert(name, value);
    }
}

fn lower(language: Language, source: &str) -> Result<Node, Limit> {
    let punctuation = source
        .bytes()
        .filter(|byte| byte.is_ascii_punctuation() || *byte == b'\n');
    if punctuation.count() > MAX_PUNCTUATION {
        return Err(Limit::Effort);
    }

    match language {
        Language::Python => python::parse(source),
        Language::JavaScript => javascript::parse(source),
        Language::TypeScript => javascript::parse_typescript(source),
        Language::Tsx => javascript::parse_tsx(source),
        Language::PowerShell => powershell::parse(source),
        Language::Awk => one_liners::parse(source, Dialect::Awk),
        Language::Perl => one_liners::parse(source, Dialect::Perl),
        Language::Ruby => one_liners::parse(source, Dialect::Ruby),
        Language::Php => one_liners::parse(source, Dialect::Php),
    }
}
