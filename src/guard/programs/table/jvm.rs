//! Gradle, Maven and sbt. A build is free, but some tasks change the project's own files.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::partial_text::Text;
use crate::guard::programs::row::{Row, program};
use crate::guard::trace::Reach;

const GRADLE_TASKS: &str =
    "format formatKotlin ktfmtFormat googleJavaFormat rewriteRun apiDump wrapper init";
/// The goals that write, whichever plugin has them.
const MAVEN_GOALS: &str = "\
    apply format wrapper set set-property update-parent update-properties update-property \
    use-dep-version use-latest-releases use-latest-versions use-next-releases use-next-versions \
    use-releases";
const SBT_TASKS: &str = "scalafmt scalafmtAll scalafmtSbt";

pub const ROWS: &[Row] = &[
    program("gradle gradlew")
        .value_options(
            "-x -D -P -I -g -M --exclude-task --system-prop --project-prop --init-script \
             --gradle-user-home --write-verification-metadata --update-locks --include-build \
             --tests --task --group --configuration --dependency --args",
        )
        .directory_options("-p --project-dir")
        .unless("-m -h")
        .custom(gradle),
    program("mvn mvnw")
        .single_dash_long_options()
        .attached_value_options("-D -P")
        .value_options(
            "-f -pl -rf -D -P -s --file --projects --resume-from --define --activate-profiles \
             --settings",
        )
        .unless("-h -v")
        .custom(maven),
    program("sbt").custom(sbt),
];

fn gradle(call: &mut Call, args: &Args) {
    let writes_locks = args.has("--write-locks --update-locks -M --write-verification-metadata");
    if writes_locks || args.operands.iter().any(is_writing_gradle_task) {
        call.write_working_directory();
    }
}

/// A project may come first, and a language or a source set may be part of the name, as in
/// `:app:spotlessJavaApply`.
fn is_writing_gradle_task(path: &Text) -> bool {
    let task = path.after_last(':');
    task.is_one_of(GRADLE_TASKS)
        || (task.starts_with("spotless") && task.ends_with("Apply"))
        || (task.starts_with("ktlint") && task.ends_with("Format"))
}

fn maven(call: &mut Call, args: &Args) {
    if !args.operands.iter().any(is_writing_maven_goal) {
        return;
    }

    match args.value("-f --file") {
        Some(project) => call.write(project, Reach::Content),
        None => call.write_working_directory(),
    }
}

/// A goal is `PLUGIN:GOAL`. A word without a colon is a phase of the build.
fn is_writing_maven_goal(word: &Text) -> bool {
    let Some((plugin, goal)) = word.rsplit_once(':') else {
        return false;
    };
    goal.is_one_of(MAVEN_GOALS) || (plugin.contains("rewrite") && goal.is_one_of("run runNoFork"))
}

/// A scope may come before a task, as in `Test/scalafmt`.
fn sbt(call: &mut Call, args: &Args) {
    let mut tasks = args.operands.iter().map(|word| word.after_last([':', '/']));
    if tasks.any(|task| task.is_one_of(SBT_TASKS)) {
        call.write_working_directory();
    }
}
