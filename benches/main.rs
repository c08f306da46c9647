//! The benchmarks behind the figures in docs/performance.md, which also describes the method.
//!
//! `cargo bench` runs all of them. `cargo bench -- NAME` runs one of `BENCHMARKS`.
//! `WORKBAN_BIN` names another binary to measure, such as one of the `dist` profile.
#![expect(
    clippy::print_stdout,
    clippy::disallowed_methods,
    reason = "a benchmark prints, and reads its settings"
)]

mod audit;
mod boards;
mod commands;
mod crowd;
mod fleet;
mod growth;
mod hooks;
mod packs;
mod report;
mod routes;
mod samples;
mod scopes;
mod server;
mod team;
mod traffic;
mod transcript;
mod workspace;
mod world;

const BENCHMARKS: [(&str, fn()); 13] = [
    ("hooks", hooks::run),
    ("packs", packs::run),
    ("commands", commands::run),
    ("routes", routes::run),
    ("audit", audit::run),
    ("workspace", workspace::run),
    ("fleet", fleet::run),
    ("server", server::run),
    ("limit", server::find_limit),
    ("crowd", crowd::run),
    ("growth", growth::run),
    ("report", report::run),
    ("transcript", transcript::run),
];

fn main() {
    // Cargo adds options of its own, such as `--bench`.
    let mut chosen: Vec<String> = std::env::args().skip(1).collect();
    chosen.retain(|argument| !argument.starts_with('-'));

    println!("Measuring {}", world::binary().display());
    for (name, run) in BENCHMARKS {
        if chosen.is_empty() || chosen.contains(&name.to_owned()) {
            println!("\n## {name}\n");
            run();
        }
    }
}
