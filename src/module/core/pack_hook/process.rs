//! Runs a script with its input and a time limit. An error is worded to follow the hook's name.

use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use crate::agent::pack_hook::Ended;

/// How long a script's output is waited for after its end. A child of it may hold the pipes open.
const LINGER: Duration = Duration::from_millis(500);
const MAX_OUTPUT_BYTES: usize = 16 << 20;

enum Report {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Exit(io::Result<ExitStatus>),
}

pub fn run(mut command: Command, input: Vec<u8>, mut deadline: Instant) -> Result<Ended, String> {
    if Instant::now() >= deadline {
        return Err("has run out of time".to_owned());
    }
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = in_own_group(&mut command)
        .spawn()
        .map_err(|it| not_started(&it))?;
    let id = child.id();

    let (sender, reports) = mpsc::sync_channel(1);
    forward(child.stdout.take(), Report::Stdout, sender.clone());
    forward(child.stderr.take(), Report::Stderr, sender.clone());
    let stdin = child.stdin.take();
    // A script need not read its input.
    thread::spawn(move || stdin.map(|mut pipe| pipe.write_all(&input)));
    thread::spawn(move || sender.send(Report::Exit(child.wait())));

    let (mut stdout, mut stderr, mut exit) = (Vec::new(), Vec::new(), None);
    while let Some(left) = deadline.checked_duration_since(Instant::now())
        && let Ok(report) = reports.recv_timeout(left)
    {
        match report {
            Report::Stdout(bytes) if stdout.len() < MAX_OUTPUT_BYTES => stdout.extend(bytes),
            Report::Stderr(bytes) if stderr.len() < MAX_OUTPUT_BYTES => stderr.extend(bytes),
            Report::Stdout(_) | Report::Stderr(_) => {}
            Report::Exit(status) => {
                exit = Some(status);
                deadline = deadline.min(Instant::now() + LINGER);
            }
        }
    }

    let Some(status) = exit else {
        kill_with_children(id);
        return Err("has run out of time".to_owned());
    };
    Ok(Ended {
        status: status.ok().and_then(|it| it.code()),
        stdout,
        stderr: String::from_utf8_lossy(&stderr).into_owned(),
    })
}

/// Starts a script that nobody waits for.
pub fn start(mut command: Command, input: &[u8]) -> Result<(), String> {
    let mut start = || {
        // A pipe would lose what it cannot hold when this process ends.
        let mut file = tempfile::tempfile()?;
        file.write_all(input)?;
        file.rewind()?;
        command
            .stdin(file)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        #[cfg(windows)]
        return crate::base::windows::start_detached(&mut command);
        #[cfg(not(windows))]
        in_own_group(&mut command).spawn().map(drop)
    };
    start().map_err(|it| not_started(&it))
}

fn not_started(cause: &io::Error) -> String {
    format!("could not be started: {cause}")
}

fn forward(
    pipe: Option<impl Read + Send + 'static>,
    report: fn(Vec<u8>) -> Report,
    sender: SyncSender<Report>,
) {
    let Some(mut pipe) = pipe else {
        return;
    };
    thread::spawn(move || {
        let mut buffer = [0; 8192];
        while let Ok(length @ 1..) = pipe.read(&mut buffer)
            && sender.send(report(buffer[..length].to_vec())).is_ok()
        {}
    });
}

fn in_own_group(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command
}

#[cfg(unix)]
fn kill_with_children(id: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};

    if let Some(group) = Pid::from_raw(id.cast_signed()) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

#[cfg(not(unix))]
fn kill_with_children(id: u32) {
    let arguments = ["/T", "/F", "/PID", &id.to_string()];
    let _ = Command::new("taskkill").args(arguments).output();
}
