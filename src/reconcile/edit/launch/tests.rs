//! Tests which lines are calls of a hook, how they are respelled, and whether they can work.

use proptest::prelude::*;

use super::Launch;
use crate::testing::{mutations, seeded};

/// Ways to start workban. `@@` stands for its arguments.
const SPELLINGS: &[&str] = &[
    "workban @@",
    "/opt/homebrew/bin/workban @@",
    "'/opt/my tools/workban' @@",
    "/opt/my\\ tools/workban @@",
    "/home/jörg/hooks/workban @@",
    r#""C:\Program Files\workban\workban.exe" @@"#,
    r"C:\tools\Workban.EXE @@",
    r#"& "$env:LOCALAPPDATA\workban\workban.exe" @@"#,
    r"%USERPROFILE%\.cargo\bin\workban @@",
    "$HOME/.cargo/bin/workban @@",
    "~/.local/bin/workban @@",
    r#""$CLAUDE_PROJECT_DIR"/bin/workban @@"#,
    r#""$(git rev-parse --show-toplevel)/bin/workban" @@"#,
    "$(brew --prefix)/bin/workban @@",
    "$(command -v workban) @@",
    "${WORKBAN:-workban} @@",
    r#""${BIN:-$HOME/bin/workban}" @@"#,
    "$WORKBAN_BIN @@",
    r#""${WORKBAN_BIN}" @@"#,
    r#"PATH="$HOME/bin:$PATH" workban @@"#,
    "/usr/bin/env -u X A=1 'B=2 3' workban @@",
    r#"workban -C "$CLAUDE_PROJECT_DIR" @@"#,
    "npx --no-install workban @@",
    "npx -y workban@latest @@",
    "npm exec workban -- @@",
    "pnpm --silent exec workban @@",
    "yarn workban @@",
    "bunx workban @@",
    "node node_modules/workban/bin/workban.js @@",
    "uv run --project tools workban @@",
    "mise exec -- workban @@",
    "~/.local/bin/mise x node@22 -- npx workban @@",
    "direnv exec . workban @@",
    "nix develop .#ci -c workban @@",
    "nix run .#workban -- @@",
    "nix-shell --run 'workban @@'",
    "devbox run workban @@",
    "op run --env-file .env -- workban @@",
    "docker compose exec -T dev workban @@",
    "timeout 5 workban @@",
    "bash -lc 'workban @@'",
    r#"sh -c "\"$HOME/my hooks/workban\" @@""#,
    r#"zsh -l -c 'mise exec -- sh -c "workban @@"'"#,
    "cmd /c workban @@",
    r#"pwsh -NoProfile -Command "workban @@""#,
    r#"cd "$CLAUDE_PROJECT_DIR" && ./bin/workban @@"#,
    ". ~/.profile; export A=1; workban @@",
    r#"eval "$(/opt/homebrew/bin/brew shellenv)" && workban @@"#,
    "command -v workban >/dev/null 2>&1 && workban @@",
    "[ -x bin/workban ] || exit 0; bin/workban @@",
];

fn launch(line: &str) -> Launch {
    Launch::of_line(line).unwrap_or_else(|| panic!("not recognised: {line}"))
}

#[test]
fn each_spelling_is_recognised_and_takes_other_arguments() {
    let guard = launch("workban hook guard; exit 0");
    let usage = launch("workban hook usage --agent other || true");
    for spelling in SPELLINGS {
        let found = launch(&(spelling.replace("@@", "hook guard") + "; exit 0"));
        assert_eq!(found.hook(), "guard", "{spelling}");
        assert!(found.is_equivalent_to(&guard), "{spelling}");
        assert!(!found.is_equivalent_to(&usage), "{spelling}");

        let expected = spelling.replace("@@", "hook usage --agent other") + " || true";
        assert_eq!(found.line_for(&usage), Some(expected));
    }
}

#[test]
fn a_line_that_mentions_workban_or_runs_more_is_foreign() {
    for line in [
        "echo workban hook guard",
        "echo 'workban hook guard'",
        "echo run -- workban hook guard",
        "env echo workban hook guard",
        "mise exec -- echo workban hook guard",
        "npx -y cowsay workban hook guard",
        "bash -c 'echo workban hook guard'",
        "bash log.sh 'workban hook guard'",
        "./log.sh workban hook guard",
        "./not-workban hook guard",
        "$WORKBAN_DIR/other hook guard",
        "$OTHER hook guard # like workban",
        "workban task list # hook",
        "workban hook",
        "exit 0; workban hook guard",
        "test -f never && workban hook guard",
        "command -v workban || workban hook guard",
        "./lint.sh && workban hook guard; exit 0",
        "workban hook guard; ./lint.sh; exit 0",
        "workban hook guard\n./lint.sh",
        "source src/audit.sh; workban hook guard",
        "workban hook guard | tee log",
        "workban hook usage || notify-send failed",
        "bash -c 'workban hook guard; ./lint.sh'",
        "bash -c 'workban hook guard'; ./lint.sh",
    ] {
        assert_eq!(Launch::of_line(line), None, "{line}");
    }
    let nested = format!("{}workban hook guard", "$(".repeat(2000));
    assert_eq!(Launch::of_line(&nested), None);
}

#[test]
fn arguments_and_suffix_count_but_not_their_spelling() {
    let wanted = launch("workban hook guard --agent other; exit 0");
    for (line, is_equivalent) in [
        ("  workban  hook 'guard' --agent=other ;exit 0;", true),
        ("workban hook guard --agent other 2>>log; exit 0", true),
        ("sh -c 'workban hook guard --agent other; exit 0'", true),
        ("workban hook guard; exit 0", false),
        ("workban hook guard --agent other", false),
        ("workban hook guard --agent other; exit 2", false),
        ("workban hook guard --agent other >log; exit 0", false),
        ("workban hook guard --agent other &>log; exit 0", false),
        ("workban hook guard --agent other 2>&1; exit 0", false),
        ("workban hook guard --agent other & exit 0", false),
        ("sh -c 'workban hook guard --agent other' >x; exit 0", false),
    ] {
        let found = launch(line);
        assert_eq!(found.is_equivalent_to(&wanted), is_equivalent, "{line}");
    }
}

#[test]
fn a_command_can_turn_the_guard_off() {
    for (line, is_off) in [
        ("WORKBAN_GUARD=off workban hook guard", true),
        ("env 'WORKBAN_GUARD=OFF' workban hook guard", true),
        ("sh -c 'export WORKBAN_GUARD=off; workban hook guard'", true),
        ("WORKBAN_GUARD=on workban hook guard", false),
        ("OTHER=off workban hook guard", false),
    ] {
        assert_eq!(launch(line).turns_off("WORKBAN_GUARD"), is_off, "{line}");
    }
}

#[cfg(unix)]
#[test]
fn a_launch_that_cannot_work_here_says_why() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    for program in [
        "bin/npx",
        "bin/mise",
        "bin/bash",
        "tools/workban",
        "shop/bin/workban",
        "web/node_modules/.bin/workban",
    ] {
        let path = home.join(program);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let variables = vec![
        ("HOME".into(), home.into()),
        ("PATH".into(), home.join("bin").into()),
    ];
    let env = crate::base::env::Env::new(home.to_owned(), variables);

    for (spelling, expected) in [
        ("~/tools/workban @@", ""),
        ("\"$CLAUDE_PROJECT_DIR\"/bin/workban @@", ""),
        ("${WORKBAN:-$HOME/tools/workban} @@", ""),
        ("PATH=$PATH:~/tools workban @@", ""),
        ("cd bin && exec ./workban @@", ""),
        ("$(brew --prefix)/bin/workban @@", ""),
        ("mise exec -- workban @@", ""),
        ("bash -lc 'workban @@'", ""),
        ("cd ~/web && npx workban @@", ""),
        ("cd ~/web && npx --no-install workban @@", ""),
        ("npx -p ./workban.tgz workban @@", ""),
        ("[ -x bin/workban ] && bin/workban @@", ""),
        ("cd /gone; ~/tools/workban @@", ""),
        ("source ~/.profile; workban @@", ""),
        ("which workban &>/dev/null && bin/workban @@", ""),
        ("~/tools/workban @@ 2>&1", ""),
        ("which workban && bin/workban @@", "`which workban` prints"),
        ("command -v workban 2>x && bin/workban @@", "prints"),
        (". ~/.cargo/env; workban @@", "needs `~/.cargo/env`"),
        ("source ~/.profile && workban @@", "needs `~/.profile`"),
        ("cd /gone && ~/tools/workban @@", "needs `/gone`"),
        ("[ -x /a/workban ] || exit 0; bin/workban @@", "needs `/a/"),
        ("bin/workban @@ >/dev/null 2>&1", "does not reach"),
        ("bash -c 'bin/workban @@ >>log'", "does not reach"),
        ("bin/workban @@ &", "does not reach"),
        ("workban @@", "no program `workban`"),
        ("bash -c 'workban @@'", "no program `workban`"),
        ("npx --no-install workban @@", "no program `workban`"),
        ("$WORKBAN_BIN @@", "no program `$WORKBAN_BIN`"),
        ("'~/tools/workban' @@", "no program `~/tools/workban`"),
        ("mise x -- /gone/workban @@", "no program `/gone/workban`"),
        ("direnv exec . workban @@", "no program `direnv`"),
        ("npx workban @@", "`npx` would download"),
        ("mise x -- npx -y workban@1 @@", "`npx` would download"),
        ("cd ~/web; npx workban@latest @@", "`npx` would download"),
        ("pnpm dlx workban @@", "`pnpm` would download"),
        ("bunx workban @@", "`bunx` would download"),
        ("uvx --from workban==1 workban @@", "`uvx` would download"),
        ("pipx run workban @@", "`pipx` would download"),
    ] {
        let found = launch(&spelling.replace("@@", "hook guard"));
        let problem = found.problem_to_answer(&env, &home.join("shop"));
        let message = problem.map(|it| it.to_string()).unwrap_or_default();
        assert_eq!(message.is_empty(), expected.is_empty(), "{spelling}");
        assert!(message.contains(expected), "{spelling}: {message}");
    }
}

fn damaged_line() -> impl Strategy<Value = String> {
    let lines = SPELLINGS.iter().map(|it| it.replace("@@", "hook guard"));
    mutations(lines.collect())
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_respelled_line_calls_the_wanted_hook(line in damaged_line()) {
        let wanted = launch("workban hook usage || true");
        if let Some(found) = Launch::of_line(&line)
            && let Some(respelled) = found.line_for(&wanted)
        {
            let respelled = launch(&respelled);
            prop_assert_eq!(respelled.hook(), "usage");
        }
    }
}
