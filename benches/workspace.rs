//! Measures the guard on commands that run a script across a JavaScript workspace.

use serde_json::{Map, json};

use crate::samples::Samples;
use crate::world::{Job, REPO, World};

const PACKAGE_COUNTS: [usize; 2] = [150, 1500];
const ROUNDS: usize = 11;
const PAYLOAD: &str = "payload";
/// Each command, and whether it is denied.
const COMMANDS: [(&str, bool); 6] = [
    ("turbo run fix", true),
    ("turbo run build", false),
    ("pnpm -r run fix", true),
    ("pnpm --filter ...@shop/p0 run fix", true),
    ("yarn workspaces foreach -A run fix", true),
    ("lerna run fix", true),
];

pub fn run() {
    let worlds = PACKAGE_COUNTS.map(workspace);
    let [few, many] = PACKAGE_COUNTS;

    println!("| Command | {few} packages | {many} packages | Ratio |");
    println!("|---|---|---|---|");
    for (command, is_denied) in COMMANDS {
        let [small, large] = worlds
            .each_ref()
            .map(|world| median_ms(world, command, is_denied));
        let ratio = large / small;
        println!("| `{command}` | {small:.0} ms | {large:.0} ms | {ratio:.1} |");
    }
}

fn median_ms(world: &World, command: &str, is_denied: bool) -> f64 {
    let payload = json!({
        "session_id": "s1",
        "cwd": world.path(REPO),
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": command},
    });
    world.write(PAYLOAD, payload.to_string());
    let job = Job::workban("hook guard").with_stdin(PAYLOAD);

    let mut samples = Samples::default();
    for _ in 0..ROUNDS {
        let (time, answer) = world.time_with_output(&job);
        assert_eq!(answer.contains("eslint"), is_denied, "{command}: {answer}");
        samples.add(time);
    }
    samples.median_ms()
}

/// Each package needs 25 libraries, and up to five of the packages before it.
fn workspace(package_count: usize) -> World {
    let world = World::new();
    let write = |path: &str, text: String| world.write(&format!("{REPO}/{path}"), text);

    let root = json!({"name": "root", "workspaces": ["packages/*"]});
    let task = json!({"dependsOn": ["^build"]});
    write("package.json", root.to_string());
    write(
        "turbo.json",
        json!({"tasks": {"build": task, "fix": task}}).to_string(),
    );

    for number in 0..package_count {
        let mut needs = Map::new();
        for library in 0..25 {
            needs.insert(format!("lib-{library}"), json!("^1.0.0"));
        }
        for other in (1..=5).filter_map(|divisor| (number / divisor).checked_sub(1)) {
            needs.insert(format!("@shop/p{other}"), json!("workspace:*"));
        }

        let manifest = json!({
            "name": format!("@shop/p{number}"),
            "scripts": {"build": "tsc --noEmit", "fix": "eslint --fix src"},
            "dependencies": needs,
        });
        write(
            &format!("packages/p{number}/package.json"),
            manifest.to_string(),
        );
        write(&format!("packages/p{number}/src/a.ts"), String::new());
    }
    world
}
