//! The script files of a project, and the modes in which they only read.

use super::fixture::Fixture;
use super::project::{analysis, assert_verdicts};

/// Asserts the verdicts for one script, which `SCRIPT` stands for in the commands.
fn assert_script(name: &str, code: &str, denied: &[&str], free: &[&str]) {
    let machine = Fixture::with_files(&[(".gitignore", "dist/\n*.log\n"), (name, code)]);
    for command in denied {
        assert_verdicts(&machine, &[&command.replace("SCRIPT", name)], &[]);
    }
    for command in free {
        assert_verdicts(&machine, &[], &[&command.replace("SCRIPT", name)]);
    }
}

#[test]
fn a_script_is_found_through_its_interpreter_and_knows_its_own_path() {
    for (code, commands) in [
        (
            "#!/usr/bin/env bash\ncd \"$(dirname \"$0\")/..\" && touch a",
            &["SCRIPT", "bash SCRIPT", "cd /tmp && sh ~/shop/SCRIPT"][..],
        ),
        (
            "touch \"$(git rev-parse --show-toplevel)/a\"",
            &["SCRIPT", "source SCRIPT", ". ./SCRIPT"],
        ),
        (
            "#!/usr/bin/env -S uv run --script\nfrom pathlib import Path\n\
             (Path(__file__).resolve().parents[1] / 'a').touch()",
            &[
                "SCRIPT",
                "uv run SCRIPT",
                "cd /tmp && python3 ~/shop/SCRIPT",
            ],
        ),
        (
            "#!/usr/bin/env bun\nimport fs from 'node:fs'\n\
             fs.rmSync(new URL('../a', import.meta.url))",
            &["SCRIPT", "tsx SCRIPT", "deno run -A SCRIPT"],
        ),
        (
            "await Bun.write(`${import.meta.dir}/a`, '')",
            &["node SCRIPT"],
        ),
        ("Set-Content $PSScriptRoot/a 1", &["pwsh -File SCRIPT"]),
    ] {
        assert_script(
            "scripts/run",
            code,
            commands,
            &["cat SCRIPT", "SCRIPT --help"],
        );
    }

    assert_script(
        "src/tool/__main__.py",
        "open('a', 'w')",
        &["python -m tool"],
        &[],
    );
    assert_script("a.ts", "fs.rmSync('a')", &["bun a.ts", "bun run a"], &[]);
    assert_script(
        "node_modules/a/b.js",
        "fs.rmSync('a')",
        &[],
        &["node SCRIPT"],
    );
}

#[test]
fn only_a_resolved_write_that_git_does_not_ignore_counts() {
    let denied = [
        "sh SCRIPT a",
        "sh SCRIPT 'src/*'",
        "sh SCRIPT $(git ls-files)",
    ];
    let free = [
        "sh SCRIPT /tmp/a a.log dist/$UNSET",
        "sh SCRIPT $UNSET ./$UNSET src/$UNSET src/$UNSET.py src/$RANDOM/a",
    ];
    assert_script("a.sh", "touch \"$@\"", &denied, &free);
}

#[test]
fn a_shell_script_runs_in_the_mode_that_it_is_given() {
    for code in [
        "case \"${1:-}\" in -f|--fix) touch a;; *) ls;; esac",
        "fix() { touch a; }\nif [ \"$1\" = -f ]; then fix; fi",
        "[[ $# -gt 0 && $1 == -f* ]] || exit 0\ntouch a",
        "set -e\nf=false\nfor a; do [ $a = -f ] && f=true; done\nif $f; then touch a; fi",
        "f=0\nwhile (($#)); do case $1 in -f) f=1;; esac; shift; done\n((f)) && touch a",
        "while true; do case $1 in -f) F=1; shift;; *) break;; esac; done\n\
         test -z \"$F\" || touch a",
        "while getopts qo:f o; do case $o in f) F=1;; esac; done\n[[ -n $F ]] && touch a",
        "wants() { [ \"$1\" = -f ] && return 0; return 1; }\nif wants \"$1\"; then touch a; fi",
    ] {
        assert_script(
            "a.sh",
            code,
            &["sh SCRIPT -f", "sh SCRIPT $UNSET"],
            &["sh SCRIPT"],
        );
    }

    assert_script("a.sh", "[ -d src ] || touch a", &[], &["sh SCRIPT"]);
    assert_script("a.sh", "[ -d new ] || touch a", &["sh SCRIPT"], &[]);
}

#[test]
fn a_sourced_file_neither_hides_the_command_nor_counts_as_it() {
    let library = "clean() { rm \"$1\"; }\ntrap 'rm $UNSET' EXIT\nOUT=/tmp\n\
                   if [[ ${BASH_SOURCE[0]} == \"$0\" ]]; then touch a; fi";
    let denied = ["bash SCRIPT", ". SCRIPT; clean a", ". SCRIPT; rm $UNSET"];
    let free = [". SCRIPT; clean $UNSET; touch $OUT/a"];
    assert_script("lib.sh", library, &denied, &free);

    for code in ["exit", "if then", "false", ". ./lib.sh; . ./lib.sh"] {
        assert_script("lib.sh", code, &[". SCRIPT && touch a"], &[". SCRIPT"]);
    }
}

#[test]
fn a_python_script_runs_in_the_mode_that_it_is_given() {
    let start = "import argparse, sys\ndef save(args=None): open('a', 'w')\n\
                 p = argparse.ArgumentParser()\n";
    for code in [
        "if '--fix' in sys.argv[1:]: save()",
        "def main():\n  if '--fix' not in sys.argv: return 0\n  save()\n\
         if __name__ == '__main__': sys.exit(main())",
        "p.add_argument('--fix', action='store_true')\na = p.parse_args()\n\
         for f in files():\n  if not a.fix: continue\n  save()",
        "p.add_argument('--fix', dest='mode', action='store_const', const='w')\n\
         m = p.parse_args().mode\nif m is None: sys.exit()\nelif m == 'w': save()",
        "class A:\n  def go(self, fix):\n    if fix and stale(): self.put()\n\
         \x20 def put(self): save()\nA().go('--fix' in sys.argv)",
    ] {
        let code = format!("{start}{code}");
        assert_script("a.py", &code, &["python SCRIPT --fix"], &["python SCRIPT"]);
    }

    let subcommands = format!(
        "{start}s = p.add_subparsers(dest='c')\ns.add_parser('show').set_defaults(f=print)\n\
         s.add_parser('save').set_defaults(f=save)\na = p.parse_args()\na.f(a)"
    );
    assert_script(
        "a.py",
        &subcommands,
        &["python SCRIPT save"],
        &["python SCRIPT show"],
    );

    let output = format!(
        "{start}p.add_argument('-o', '--out', type=Path, default='a')\n\
         p.parse_args().out.write_text('')"
    );
    assert_script(
        "a.py",
        &output,
        &["python SCRIPT"],
        &["python SCRIPT -o /tmp/a"],
    );
}

#[test]
fn a_javascript_file_runs_in_the_mode_that_it_is_given() {
    let start = "import fs from 'fs'\nconst save = () => fs.writeFileSync('a', '')\n";
    for code in [
        "process.argv.includes('--fix') && save()",
        "if (process.argv[2] !== '--fix') process.exit(1)\nsave()",
        "switch (process.argv[2]) { case '--fix': save(); break; default: console.log() }",
        "let fix = false\nfor (const a of process.argv.slice(2)) if (a == '--fix') fix = true\n\
         if (fix) save()",
        "const { values } = parseArgs({})\nif (values.fix) save()",
        "let stale = false\nfiles.forEach(f => { stale = true })\n\
         if (stale && new Set(process.argv).has('--fix')) save()",
        "interface Options { fix: boolean }\n\
         async function main(options: Options, root: string): Promise<void> {\n\
         const names: string[] = []\n  if (!options.fix) { return }\n  save()\n}\n\
         function unused(a: Map<string, number>): void { save() }\n\
         const fix: boolean = process.argv.includes('--fix')\nmain({ fix } as Options, '.')",
    ] {
        let code = format!("{start}{code}");
        assert_script("a.ts", &code, &["bun SCRIPT --fix"], &["bun SCRIPT"]);
    }

    let server = format!("{start}app.post('/save', save)\nclass A {{ put() {{ save() }} }}");
    assert_script("a.js", &server, &[], &["node SCRIPT"]);
    let checking = format!("{start}if (mode('--check') !== 1) save()");
    assert_script(
        "a.js",
        &checking,
        &["node SCRIPT"],
        &["node SCRIPT --check"],
    );
}

#[test]
fn a_powershell_script_runs_in_the_mode_that_it_is_given() {
    let code = "param([switch]$Fix)\nif ($Fix) { Set-Content a 1 } else { ls }";
    assert_script("a.ps1", code, &["pwsh -File SCRIPT -Fix"], &["pwsh SCRIPT"]);
}

#[test]
fn code_over_a_limit_is_opaque_and_leaves_the_command_its_budget() {
    let doubling = format!("a=x; {}", "a=$a$a; ".repeat(40));
    let nested = format!("{}ls", "eval ".repeat(30).repeat(3));
    for code in [doubling.as_str(), &nested, "sh a.sh; sh a.sh", "'unclosed"] {
        let machine = Fixture::with_files(&[("a.sh", code)]);
        assert!(analysis(&machine, "sh a.sh").is_opaque, "{code}");
        assert_verdicts(&machine, &["sh a.sh; touch a"], &["sh a.sh; touch /tmp/a"]);
    }
}

#[test]
fn types_neither_hide_a_write_nor_run_one() {
    for code in [
        "const path = 'a' as string\nfs.rmSync(path! satisfies string)",
        "function save(path: string = 'a', mode?: Mode) { fs.rmSync(path) }\nsave()",
        "const save = <T>({ path }: Job<T>): void => fs.rmSync(path)\nsave<Mode>({ path: 'a' })",
        "enum Mode { Fix }\nconst save = (...paths: string[]) => fs.rmSync(paths[0])\nsave('a')",
        "fs.rmSync(<string>'a')",
    ] {
        assert_script("a.ts", code, &["bun SCRIPT"], &[]);
    }
    let page = "const page: Page = <p>it's {name}</p>\nfs.rmSync('a')";
    assert_script("a.tsx", page, &["bun SCRIPT"], &[]);

    for code in [
        "function save<T extends { a: 1 }>(a: T): a is T { fs.rmSync('a') }",
        "const save = () => fs.rmSync('a')\ntype Saved = ReturnType<typeof save>",
        "abstract class A implements B { private save(): { a: B } { fs.rmSync('a') } }",
        "const name = <string>process.argv[2]\nfunction save(a: A) { fs.rmSync('a') }",
    ] {
        assert_script("a.ts", code, &[], &["bun SCRIPT"]);
    }
}
