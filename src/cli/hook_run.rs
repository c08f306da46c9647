//! `workban hook run PACK DIGEST NUMBER [--global] [--agent NAME]`

use std::io::{self, Read, Write};
use std::panic::AssertUnwindSafe;

use crate::agent::Agent;
use crate::base::env::Env;
use crate::module::pack_hook::{self, Output, Request};
use crate::pack::pin::Pin;

pub const NAME: &str = "run";
/// This is more than any adapter reads.
const MAX_INPUT_BYTES: u64 = 64 << 20;

/// `words` are all that follow `hook`.
pub fn run(words: &[&str], agent: Agent, env: &Env) {
    let mut stdin = io::stdin().lock();
    let mut input = Vec::with_capacity(8192);
    // After an error, the adapter finds that this is no payload.
    let _ = stdin.by_ref().take(MAX_INPUT_BYTES).read_to_end(&mut input);
    let _ = io::copy(&mut stdin, &mut io::sink());

    let output = match parse(words, agent) {
        Some(request) => {
            let run = AssertUnwindSafe(|| pack_hook::run(&request, &input, env));
            std::panic::catch_unwind(run).unwrap_or_else(|_| complaint("workban panicked"))
        }
        None => complaint("the entry lacks the pack, its digest or the handler's number"),
    };
    let _ = io::stdout().write_all(&output.stdout);
    let _ = io::stderr().write_all(output.stderr.as_bytes());
}

fn parse<'w>(words: &[&'w str], agent: Agent) -> Option<Request<'w>> {
    let mut is_agent = false;
    let mut operands = words.iter().copied().filter(|word| {
        let is_operand = !is_agent && !word.starts_with('-');
        is_agent = *word == "--agent";
        is_operand
    });
    let pin = Pin {
        name: operands.nth(1)?,
        digest: operands.next()?,
        is_global: words.contains(&"--global"),
    };
    let number = operands.next()?.parse().ok()?;
    Some(Request { pin, number, agent })
}

fn complaint(cause: &str) -> Output {
    Output {
        stdout: Vec::new(),
        stderr: format!("a pack's hook did not run: {cause}\n"),
    }
}
