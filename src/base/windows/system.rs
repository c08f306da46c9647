//! Calls of the Windows API. This is the only unsafe code in workban.

#![expect(unsafe_code, reason = "every call of the Windows API is unsafe")]

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::AsRawHandle;
use std::process::Command;
use std::ptr::null;

use windows_sys::Win32::Foundation::{CloseHandle, ERROR_LOCK_VIOLATION, FALSE};
use windows_sys::Win32::Storage::FileSystem::LockFile;
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW,
    CREATE_UNICODE_ENVIRONMENT, CreateProcessW, PROCESS_INFORMATION, STARTF_USESTDHANDLES,
    STARTUPINFOW,
};

use super::command_line;

/// As `File::try_lock`, but other processes can still read the file.
///
/// A lock on Windows also bars reading the bytes that it covers, and that of the standard library
/// covers them all. This one covers a single byte far past the end.
pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    let (offset_low, offset_high) = (0, 1);
    let (length_low, length_high) = (1, 0);
    let handle = file.as_raw_handle();

    // SAFETY: The handle stays open while `file` is borrowed, and the rest are plain numbers.
    let locked = unsafe { LockFile(handle, offset_low, offset_high, length_low, length_high) };
    if locked != FALSE {
        return Ok(());
    }

    let error = io::Error::last_os_error();
    if error.raw_os_error() == Some(ERROR_LOCK_VIOLATION.cast_signed()) {
        return Err(TryLockError::WouldBlock);
    }
    Err(TryLockError::Error(error))
}

/// Starts `command` without any handle of this process, and does not wait for it.
///
/// `Command::spawn` passes on every handle that can be inherited, whatever the child's streams are.
/// Among those are the pipes of the client, and the copies of them that a shell in between has left.
pub fn start_detached(command: &mut Command) -> io::Result<()> {
    // Without any console, each program that the child runs would open a window of its own.
    let flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT;

    // The client may end all processes of its job object, and may or may not let one leave it.
    match create_process(command, flags | CREATE_BREAKAWAY_FROM_JOB) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => create_process(command, flags),
        started => started,
    }
}

fn create_process(command: &Command, flags: u32) -> io::Result<()> {
    let mut words = vec![wide(command.get_program())?];
    for argument in command.get_args() {
        words.push(wide(argument)?);
    }
    let mut line = terminated(command_line::join(&words));
    let program = terminated(wide(command.get_program())?);

    let directory = command.get_current_dir().unwrap_or(".".as_ref());
    let directory = terminated(wide(std::path::absolute(directory)?.as_os_str())?);
    let environment = environment_block(command)?;

    let startup = STARTUPINFOW {
        cb: u32::try_from(size_of::<STARTUPINFOW>()).expect("the structure is small"),
        // The streams stay null. Otherwise the child would take its hidden console for a terminal.
        dwFlags: STARTF_USESTDHANDLES,
        ..STARTUPINFOW::default()
    };
    let mut process = PROCESS_INFORMATION::default();
    let inherit_handles = FALSE;

    // SAFETY: Each string ends in a NUL, the block in two, and all of them outlive the call.
    let started = unsafe {
        CreateProcessW(
            program.as_ptr(),
            line.as_mut_ptr(),
            null(),
            null(),
            inherit_handles,
            flags,
            environment.as_ptr().cast(),
            directory.as_ptr(),
            &raw const startup,
            &raw mut process,
        )
    };
    if started == FALSE {
        return Err(io::Error::last_os_error());
    }

    // SAFETY: The call has opened both handles, and nothing else knows them.
    unsafe {
        CloseHandle(process.hThread);
        CloseHandle(process.hProcess);
    }
    Ok(())
}

/// Returns the variables of this process with the changes of `command`, sorted as Windows wants.
fn environment_block(command: &Command) -> io::Result<Vec<u16>> {
    let mut variables: BTreeMap<OsString, (OsString, OsString)> = BTreeMap::new();
    for (name, value) in std::env::vars_os() {
        variables.insert(name.to_ascii_uppercase(), (name, value));
    }
    for (name, value) in command.get_envs() {
        let key = name.to_ascii_uppercase();
        match value {
            Some(value) => variables.insert(key, (name.to_owned(), value.to_owned())),
            None => variables.remove(&key),
        };
    }

    let mut block = Vec::new();
    for (name, value) in variables.into_values() {
        block.extend(terminated(wide(&[name, value].join(OsStr::new("=")))?));
    }
    block.extend([0, 0]);
    Ok(block)
}

/// Encodes `text` as UTF-16. It may hold no NUL, which Windows would take for its end.
fn wide(text: &OsStr) -> io::Result<Vec<u16>> {
    let units: Vec<u16> = text.encode_wide().collect();
    if units.contains(&0) {
        let message = "an argument holds a NUL";
        return Err(io::Error::new(ErrorKind::InvalidInput, message));
    }
    Ok(units)
}

fn terminated(mut units: Vec<u16>) -> Vec<u16> {
    units.push(0);
    units
}
