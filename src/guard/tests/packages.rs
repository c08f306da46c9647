//! The scripts of `package.json`, through each package manager and runner.

use super::fixture::Fixture;
use super::project::{analysis, assert_verdicts};

const ROOT: &str = r#"{
  "name": "shop",
  "workspaces": ["packages/*", "!packages/old"],
  "config": {"out": "dist"},
  "scripts": {
    "test": "vitest run",
    "start": "touch started",
    "build": "cp README.md $npm_package_config_out/",
    "lint": "eslint .",
    "lint:fix": "npm run lint -- --fix",
    "lint:types:all": "tsc",
    "own-lint": "shoplint",
    "remove": "rm",
    "prerelease": "touch VERSION",
    "release": "echo released",
    "loop": "npm run loop; npm run loop; npm run loop",
    "broken": "if then",
    "setup": "npm ci && pnpm i --frozen-lockfile",
    "begin": "workban task start 1",
    "all": "run-s test lint:*",
    "types": "run-p 'lint:*:*'",
    "pass": "npm-run-all 'lint -- {@}' --",
    "both": "concurrently -n a,b 'npm:test' 'npm:lint:*'",
    "most": "concurrently 'npm:lint:*(!fix)'",
    "env": "cross-env A=1 dotenv -e .env -- $npm_execpath run lint:fix",
    "fix": "turbo run fix"
  }
}"#;

fn shop(more: &[(&str, &str)]) -> Fixture {
    let files = [
        (".gitignore", "dist/\nnode_modules/\n"),
        ("package.json", ROOT),
        (
            "packages/ui/package.json",
            r#"{"name": "@shop/ui", "scripts": {"fix": "biome check --write", "test": "jest"}}"#,
        ),
        (
            "packages/web/package.json",
            r#"{"name": "web", "dependencies": {"@shop/ui": "*"}, "scripts": {"fix": "true"}}"#,
        ),
        (
            "packages/old/package.json",
            r#"{"name": "old", "scripts": {"test": "touch a"}}"#,
        ),
    ];
    Fixture::with_files(&[&files, more].concat())
}

#[test]
fn a_script_is_followed_with_its_arguments() {
    let denied = [
        "npm run lint:fix",
        "npm run-script lint -- --fix",
        "npm start",
        "npm run lint:fix --dry-run",
        "cd src && pnpm lint --fix",
        "pnpm run --silent lint --fix",
        "pnpm run '/^lint:/'",
        "yarn lint -- --fix",
        "bun lint:fix",
        "bun --bun run lint --fix",
        "node --run lint -- --fix",
        "deno task lint:fix",
        "npm run remove \"it's here\"",
        "npm run own-lint -- --fix",
        "npm run loop; touch a",
        "cd /tmp && npm --prefix ~/shop start",
    ];
    let free = [
        "npm t",
        "npm run build",
        "npm run lint --fix",
        "npm run remove /tmp/a dist $UNSET",
        "npm run loop",
        "npm run broken",
        "npm run setup",
        "npm run missing -- --fix",
        "npm run begin && touch a",
        "cd packages/ui && npm start",
        "bun test",
    ];
    assert_verdicts(&shop(&[]), &denied, &free);
}

#[test]
fn each_manager_has_its_own_rule_for_pre_and_post_scripts() {
    let denied = [
        "npm run release",
        "pnpm release",
        "yarn release",
        "bun release",
    ];
    let free = ["npm run release --ignore-scripts", "node --run release"];
    assert_verdicts(&shop(&[]), &denied, &free);

    let machine = shop(&[
        (".yarnrc.yml", ""),
        (".npmrc", "enable-pre-post-scripts=false\n"),
    ]);
    assert_verdicts(
        &machine,
        &["npm run release", "yarn config set a b"],
        &["yarn release", "pnpm release", "yarn config set -H a b"],
    );
}

#[test]
fn options_pick_the_packages_of_a_workspace() {
    let denied = [
        "npm run fix -w @shop/ui",
        "npm -w packages/ui run fix",
        "npm run fix -w packages",
        "npm run fix -ws",
        "npm start --workspaces --include-workspace-root",
        "pnpm -r fix",
        "pnpm --filter '*' run start",
        "pnpm --filter web -w start",
        "pnpm -F ui fix",
        "pnpm --filter '@shop/*' run fix",
        "pnpm --filter './packages/*' fix",
        "pnpm --filter web... fix",
        "cd packages/web && pnpm -w start",
        "bun run --filter '*' fix",
        "yarn workspace @shop/ui fix",
        "yarn workspaces run fix",
        "yarn workspaces foreach -Apt run fix",
        "lerna run fix",
        "pnpm -C packages/ui fix",
    ];
    let free = [
        "npm test --workspaces",
        "npm run fix -w web",
        "pnpm -r start",
        "pnpm --filter '!@shop/ui' fix",
        "pnpm --filter ...web fix",
        "pnpm --filter '[main]' fix",
        "yarn workspace web fix",
        "yarn workspace missing start",
        "yarn workspaces foreach -A --exclude @shop/ui --exclude shop run fix",
    ];
    assert_verdicts(&shop(&[]), &denied, &free);

    let pnpm =
        "catalog: {packages: 1}\npackages:\n  - 'packages/old' # only\nother: [packages/ui]\n";
    let machine = shop(&[("pnpm-workspace.yaml", pnpm)]);
    assert_verdicts(&machine, &["pnpm -r test"], &["pnpm -r fix"]);
}

#[test]
fn runners_within_scripts_are_followed() {
    let machine = shop(&[
        (
            "turbo.json",
            "{\"tasks\": {\n// Fixed first.\n\"ship\": {\"dependsOn\": [\"^fix\"]}}}",
        ),
        (
            "deno.json",
            r#"{"tasks": {"a": {"dependencies": ["b", "a"]}, "b": "touch b", "c": "ls"}}"#,
        ),
    ]);
    let denied = [
        "npm run all",
        "npm run pass -- --fix",
        "npm run both",
        "pnpm run env",
        "npm run fix",
        "turbo ship --filter=web",
        "turbo run @shop/ui#fix",
        "deno task a",
        "cross-env-shell A=a 'touch $A'",
    ];
    let free = [
        "npm run types",
        "npm run pass",
        "npm run most",
        "turbo run start test",
        "turbo run fix -F web",
        "turbo ship --filter=web --only",
        "cd packages/web && turbo fix",
        "deno task c",
    ];
    assert_verdicts(&machine, &denied, &free);
}

#[test]
fn pnpm_hands_a_double_dash_on_to_the_script() {
    let root = r#"{"workspaces": ["packages/*"], "scripts": {"lint": "turbo run lint"}}"#;
    let machine = Fixture::with_files(&[
        ("package.json", root),
        ("turbo.json", r#"{"tasks": {"lint": {}}}"#),
        (
            "packages/ui/package.json",
            r#"{"name": "ui", "scripts": {"lint": "eslint ."}}"#,
        ),
    ]);
    let denied = ["pnpm lint -- --fix", "pnpm run lint -- --fix"];
    assert_verdicts(&machine, &denied, &["pnpm lint", "pnpm lint -- --quiet"]);
}

#[test]
fn an_install_that_keeps_the_lock_file_is_free_on_request() {
    let locked = [
        "npm ci",
        "npm i --no-save zod",
        "pnpm install --frozen-lockfile",
        "yarn --immutable",
        "bun install --frozen-lockfile",
    ];
    let mut machine = shop(&[]);
    assert_verdicts(&machine, &locked, &[]);

    machine.allows_ignored = true;
    let others = [
        "npm install",
        "pnpm install --frozen-lockfile=false",
        "yarn add zod --frozen-lockfile",
    ];
    assert_verdicts(&machine, &others, &locked);
}

#[test]
fn the_subcommands_of_the_managers_are_known() {
    let denied = [
        "npm u",
        "npm --prefix packages create vite",
        "pnpm --filter a create vite",
        "npm exec -c 'rm a'",
        "pnpm exec -c 'rm a'",
        "yarn prettier -- --write .",
        "pnpm audit --fix",
        "bun pm pkg set a=1",
        "npm pack",
    ];
    let free = [
        "pnpm dedupe --check",
        "pnpm audit",
        "bun pm pkg get",
        "bun pm ls",
    ];
    assert_verdicts(&shop(&[]), &denied, &free);
}

#[test]
fn a_write_carries_its_chain_and_a_script_is_audited() {
    let machine = shop(&[]);
    let fixed = analysis(&machine, "npm run lint:fix");
    assert_eq!(
        fixed.writes[0].chain_for_people(),
        "lint:fix (package.json) > lint (package.json)"
    );

    for command in [
        "npm run build",
        "npm run broken",
        "npm run loop",
        "npm run remove $UNSET",
        "cd / && npm t",
    ] {
        assert!(analysis(&machine, command).is_opaque, "{command}");
    }
}
