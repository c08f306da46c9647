//! Measures the report of a 100 MB transcript, and the next report after one more response.

use std::fs::{self, File};
use std::io::Write;

use serde_json::{Value, json};

use crate::samples::{Samples, milliseconds};
use crate::world::{Job, World};

const TRANSCRIPT: &str = "transcript";
const RESPONSES: usize = 20_000;
const APPENDED_RESPONSES: usize = 21;
const USUAL_TEXT_BYTES: usize = 2900;
/// One response alone is larger than all the memory that a report should take.
const HUGE_TEXT_BYTES: usize = 40_000_000;
const HUGE_RESPONSE: usize = 7;

pub fn run() {
    let report = Job::workban("usage report --session s1 --transcript ../transcript");

    // Only the first report reads the whole file, so time and memory each need a fresh world.
    let timed_world = world_with_transcript();
    let memory_world = world_with_transcript();
    let megabytes = fs::metadata(timed_world.path(TRANSCRIPT)).unwrap().len() / 1_000_000;

    let first_ms = milliseconds(timed_world.time(&report));
    let peak = memory_world.peak_mebibytes(&report);
    let next_ms = time_appended_responses(&timed_world, &report).median_ms();
    assert_all_counted(&timed_world);

    let fraction = first_ms / next_ms;
    println!(
        "{megabytes} MB: {first_ms:.0} ms in {peak:.1} MiB. \
         One more response: {next_ms:.1} ms, 1/{fraction:.0} of that."
    );
}

fn world_with_transcript() -> World {
    let mut transcript = String::new();
    for index in 0..RESPONSES {
        let text_bytes = match index {
            HUGE_RESPONSE => HUGE_TEXT_BYTES,
            _ => USUAL_TEXT_BYTES,
        };
        transcript.push_str(&response_line(index, text_bytes));
    }

    let world = World::new();
    world.write(TRANSCRIPT, transcript);
    world
}

/// Appends one response at a time, and times the report after each.
fn time_appended_responses(world: &World, report: &Job) -> Samples {
    let path = world.path(TRANSCRIPT);
    let mut transcript = File::options().append(true).open(path).unwrap();

    let mut samples = Samples::default();
    for index in RESPONSES..RESPONSES + APPENDED_RESPONSES {
        let line = response_line(index, USUAL_TEXT_BYTES);
        transcript.write_all(line.as_bytes()).unwrap();
        samples.add(world.time(report));
    }
    samples
}

/// Each response has one output token, so the total shows whether each was counted exactly once.
fn assert_all_counted(world: &World) {
    let output = world.run(&Job::workban("usage show --json"));
    let usage: Value = serde_json::from_str(&output).unwrap();
    assert_eq!(usage["total"]["output"], RESPONSES + APPENDED_RESPONSES);
}

pub fn response_line(index: usize, text_bytes: usize) -> String {
    let line = json!({
        "type": "assistant",
        "message": {
            "id": format!("msg_{index}"),
            "model": "m",
            "content": "x".repeat(text_bytes),
            "usage": {"input_tokens": 1, "output_tokens": 1},
        },
    });
    format!("{line}\n")
}
