//! Programs that copy, move, link or download to a destination.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::partial_text::Text;
use crate::guard::programs::row::{Row, program};
use crate::guard::trace::Reach;

/// The options with a value that `cp`, `mv` and `ln` share.
const COPY_OPTIONS: &str = "-t --target-directory -S --suffix";

pub const ROWS: &[Row] = &[
    program("cp gcp ditto")
        .value_options(COPY_OPTIONS)
        .value_options("--no-preserve --sparse")
        .abbreviated_options("--target-directory")
        .custom(cp),
    program("mv gmv")
        .value_options(COPY_OPTIONS)
        .abbreviated_options("--target-directory")
        .custom(mv),
    program("ln gln").value_options(COPY_OPTIONS).custom(ln),
    program("install ginstall")
        .value_options(
            "-t --target-directory -S -m -o -g --mode --owner --group --suffix --strip-program",
        )
        .custom(install),
    program("rsync")
        .value_options(
            "-e -f -T --rsh --filter --exclude --include --exclude-from --include-from \
             --files-from --chmod --link-dest --port --chown --timeout --bwlimit --max-size \
             --min-size --rsync-path --backup-dir --suffix --compare-dest --out-format --info",
        )
        .output_options("--log-file")
        .unless("-n --list-only")
        .custom(transfer),
    program("scp")
        .value_options("-P -i -o -F -J -l -c -S")
        .custom(transfer),
    program("docker podman kubectl gsutil")
        .subcommands("cp compose:cp rsync")
        .value_options("-n -c --namespace --container --context --kubeconfig --retries")
        .custom(transfer),
    program("aws gcloud rclone")
        .subcommands("s3:cp s3:sync s3:mv storage:cp copy sync")
        .value_options(
            "--profile --region --exclude --include --endpoint-url --acl --content-type \
             --cache-control --storage-class --project --transfers --config",
        )
        .unless("--dryrun -n")
        .custom(transfer),
    program("dd gdd").custom(dd),
    program("curl")
        .value_options(
            "-o --output --output-dir -A -b -C -d -e -E -F -H -K -m -r -T -u -w -x -X --data \
             --data-raw --data-binary --header --json",
        )
        .output_options(
            "-c -D --cookie-jar --dump-header --trace --trace-ascii --stderr --etag-save",
        )
        .custom(curl),
];

/// One source, and the path that its copy or link gets.
struct Placement<'a> {
    source: &'a Text,
    path: Text,
}

fn cp(call: &mut Call, args: &Args) {
    let placements = placements(call, args);
    write_copies(call, &placements, Reach::Content);
}

fn mv(call: &mut Call, args: &Args) {
    let placements = placements(call, args);
    write_copies(call, &placements, Reach::Name);
    for placement in &placements {
        call.write(placement.source, Reach::Removal);
    }
}

fn ln(call: &mut Call, args: &Args) {
    let placements = placements(call, args);
    write_copies(call, &placements, Reach::Name);

    // A hard link is followed like a symbolic one, since a write to it changes the original too.
    let stores_source_as_typed = args.has("-s --symbolic") && !args.has("-r --relative");
    for Placement { source, path } in placements {
        let target = if stores_source_as_typed {
            source.clone()
        } else {
            call.real_path(source)
        };
        call.trace.disk.add_link(&call.process.cwd, &path, target);
    }
}

fn install(call: &mut Call, args: &Args) {
    if args.has("-d --directory") {
        call.write_all(&args.operands, Reach::IfAbsent);
    } else {
        let placements = placements(call, args);
        write_copies(call, &placements, Reach::Name);
    }
}

/// Where each source goes, for `cp SOURCE... DESTINATION` and the programs that share its syntax.
fn placements<'a>(call: &Call, args: &'a Args) -> Vec<Placement<'a>> {
    if let Some(directory) = args.value("-t --target-directory") {
        return place_in(directory, &args.operands);
    }

    let Some((destination, sources)) = args.operands.split_last() else {
        return Vec::new();
    };
    if sources.is_empty() {
        // A lone glob covers the destination too. Any other lone operand is the source of a link
        // in the working directory, as in `ln -s /tmp/x`.
        let directory = if destination.is_glob() {
            destination
        } else {
            &".".into()
        };
        return place_in(directory, &args.operands);
    }

    let replaces_destination = args.has("-T --no-target-directory")
        || (call.label == "ln" && args.has("-n -h --no-dereference"));
    if !replaces_destination
        && (destination.ends_with('/') || sources.len() > 1 || call.is_directory(destination))
    {
        return place_in(destination, sources);
    }

    sources
        .iter()
        .map(|source| Placement {
            source,
            path: destination.clone(),
        })
        .collect()
}

fn place_in<'a>(directory: &Text, sources: &'a [Text]) -> Vec<Placement<'a>> {
    sources
        .iter()
        .map(|source| Placement {
            source,
            path: directory.join_path(name_of_copy(source)),
        })
        .collect()
}

/// The name that a copy of `source` gets within a directory.
fn name_of_copy(source: &Text) -> Text {
    // A glob was matched against the source's directory. It must not be matched again against the
    // names at the destination.
    let name = source.file_name();
    if name.is_glob() || name == ".." {
        Text::unknown_name()
    } else {
        name
    }
}

/// Content that the command supplied goes along, in case the command runs the copy.
fn write_copies(call: &mut Call, placements: &[Placement], reach: Reach) {
    for Placement { source, path } in placements {
        let content = call.content(source);
        call.write(path, reach);
        if let Some(content) = content {
            call.trace
                .disk
                .set_content(&call.process.cwd, path, content);
        }
    }
}

/// A copy of which either side may be on another machine.
fn transfer(call: &mut Call, args: &Args) {
    let Some((destination, sources)) = args.operands.split_last() else {
        return;
    };

    if is_local(destination) {
        let reach = if args.has("--delete") {
            Reach::Tree
        } else {
            Reach::Content
        };
        for source in sources {
            call.write(transfer_target(call, source, destination), reach);
        }
    }

    if args.has("--remove-source-files") {
        let local_sources = sources.iter().filter(|source| is_local(source));
        call.write_all(local_sources, Reach::Removal);
    }
}

/// The path that a transfer of `source` writes. It is empty for standard output.
fn transfer_target(call: &Call, source: &Text, destination: &Text) -> Text {
    if destination == "-" {
        return Text::default();
    }

    // With a slash at its end, a source stands for what is in it.
    if source.ends_with('/') || !call.is_directory(destination) {
        destination.join_path(".")
    } else {
        destination.join_path(name_of_copy(source))
    }
}

/// `host:path` and `s3://bucket` are remote, but `C:\path` is local.
fn is_local(path: &Text) -> bool {
    !path.before('/').contains(':') || path.split_drive().is_some()
}

fn dd(call: &mut Call, args: &Args) {
    for operand in &args.operands {
        if let Some(file) = operand.strip_prefix("of=") {
            call.write_unless_stdout(file, Reach::Content);
        }
    }
}

fn curl(call: &mut Call, args: &Args) {
    let directory = args.value("--output-dir").cloned().unwrap_or_default();

    for file in args.values("-o --output") {
        if file != "-" {
            call.write(directory.join_path(file), Reach::Content);
        }
    }
    if args.has("-O --remote-name --remote-name-all") {
        call.write(directory.join_path(Text::unknown_name()), Reach::Content);
    }
}
