//! Each client's payloads, and what the script of a pack's hook answers to them.
//!
//! An input is a payload, and after its first empty line the script's stdout.
#![no_main]

use libfuzzer_sys::fuzz_target;
use workban::agent::Agent;
use workban::agent::pack_hook::{Ended, Reply, Translator};
use workban::base::env::Env;

fuzz_target!(|input: &str| {
    let (payload, stdout) = input.split_once("\n\n").unwrap_or((input, ""));
    let env = Env::new("/shop".into(), Vec::new());

    for agent in Agent::with_guests() {
        let adapter = agent.caller(payload.as_bytes(), &env).adapter();
        adapter.decode(&mut payload.as_bytes());
        adapter.decode_start(payload.as_bytes());
        if let Some(translator) = adapter.pack_hooks() {
            answer(translator, payload, stdout, &env);
        }
    }
});

fn answer(translator: &dyn Translator, payload: &str, stdout: &str, env: &Env) {
    let Some(call) = translator.read(payload.as_bytes(), env) else {
        return;
    };
    for payload in &call.payloads {
        for status in [0, 2] {
            let ended = Ended {
                status: Some(status),
                stdout: stdout.into(),
                stderr: "No".to_owned(),
            };
            let mut reply = Reply::read(&ended, &call.event, payload);
            reply.fit(&call, translator.profile(), "The hook");
            translator.write(&reply, &call);
        }
    }
}
