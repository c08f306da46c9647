//! The rows whose verdict depends on the repo or its settings. All others are in `forms.txt`.

use super::fixture::Fixture;
use super::project::assert_verdicts;

#[test]
fn taking_a_side_is_free_only_in_the_work_tree_that_merges() {
    let sides = [
        "git checkout --theirs README.md",
        "cd src && git checkout --ours -- .",
        "git restore --theirs --worktree README.md",
    ];
    let others = [
        "git checkout README.md",
        "git -C ~/linked checkout --theirs a",
    ];

    let mut machine = Fixture::with_files(&[]);
    assert_verdicts(&machine, &sides, &[]);
    machine.is_merging = true;
    assert_verdicts(&machine, &others, &sides);
}

#[test]
fn an_install_that_keeps_the_lock_file_is_free_with_ignored_paths() {
    let locked = [
        "uv sync --locked --group dev",
        "UV_FROZEN=1 uv sync",
        "uv venv && uv pip install -r requirements.txt",
        "pip install -e '.[dev]'",
        ".venv/bin/python -m pip install httpx",
        "source .venv/bin/activate && pip install httpx",
        "poetry install --with dev",
        "pdm sync",
        "pipenv install --deploy",
        "pixi install --locked -e test",
        "bundle install --frozen",
        "BUNDLE_FROZEN=true bundle",
        "composer install",
        "dotnet restore shop.sln --locked-mode",
        "dotnet restore src/app.csproj",
        "mix deps.get --check-locked",
        "pod install --deployment",
        "flutter pub get --enforce-lockfile",
        "terraform init -lockfile=readonly",
    ];
    let unlocked = [
        "uv sync",
        "uv add --frozen httpx",
        "pip install --target vendor httpx",
        "poetry -C packages/ui install",
        "poetry add httpx",
        "pdm install",
        "pipenv install --deploy httpx",
        "bundle install",
        "composer install -d packages/ui",
        "dotnet restore",
        "dotnet restore src/app.csproj --use-lock-file",
        "terraform init",
    ];

    let mut machine = Fixture::with_files(&[
        (".gitignore", ".venv/\n"),
        ("poetry.lock", ""),
        ("composer.lock", ""),
        ("packages/ui/packages.lock.json", ""),
    ]);
    assert_verdicts(
        &machine,
        &locked,
        &["cargo fetch --locked", "go mod download"],
    );
    machine.allows_ignored = true;
    assert_verdicts(&machine, &unlocked, &locked);
}

const PRE_COMMIT_CONFIG: &str = "\
repos:
  - repo: https://example.invalid/hooks
    hooks:
      - id: ruff-check
        args: [--fix]
      - id: mypy # no --fix
      - id: black
        args:
          - --check
      - id: end-of-file-fixer
        stages: [manual]
  - repo: local
    hooks:
      - id: prettier
        entry: prettier -l
";
const LEFTHOOK_CONFIG: &str = "\
pre-commit:
  commands:
    format:
      stage_fixed: true
pre-push:
  commands:
    test:
      run: go test
";

#[test]
fn a_hook_manager_writes_if_it_runs_a_fixer() {
    let machine = Fixture::with_files(&[
        (".pre-commit-config.yaml", PRE_COMMIT_CONFIG),
        ("lefthook.yml", LEFTHOOK_CONFIG),
    ]);
    let denied = [
        "pre-commit run --all-files",
        "cd src && uvx prek run --files app.py util.py",
        "pre-commit run --hook-stage manual end-of-file-fixer",
        "lefthook run pre-commit --all-files",
    ];
    let free = [
        "pre-commit run mypy --files src/app.py src/util.py",
        "prek run black prettier",
        "SKIP=mypy,ruff-check pre-commit run -a",
        "pre-commit run --hook-stage pre-push",
        "lefthook run pre-push",
        "lefthook run pre-commit --command=lint",
    ];
    assert_verdicts(&machine, &denied, &free);
}
