//! Looking up a ref in a reftable stack (git's `technical/reftable`).
//!
//! Records are sorted by name, and HEAD and the pseudo-refs sort before `refs/`. So the usual scan
//! from the start of a table ends within a few records, and needs neither its index nor its footer.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{BufReader, Read};
use std::ops::Range;
use std::path::Path;

const MAGIC: &[u8] = b"REFT";
/// The header of version 1. Version 2 adds the name of the hash function.
const HEADER_BYTES: usize = 24;
/// Where the header has the numbers of the table's first and last update.
const FIRST_UPDATE: Range<usize> = 8..16;
const LAST_UPDATE: Range<usize> = 16..24;
const HASH_NAME_BYTES: usize = 4;
const SHA1_BYTES: usize = 20;
const SHA256_BYTES: usize = 32;

const REF_BLOCK: u8 = b'r';
const BLOCK_LENGTH_BYTES: usize = 3;
const RESTART_OFFSET_BYTES: usize = 3;
const RESTART_COUNT_BYTES: usize = 2;

/// The low bits of a record's second number say what kind of value it has.
const VALUE_TYPE_BITS: u32 = 3;
const DELETION: usize = 0;
const OBJECT: usize = 1;
const PEELED_TAG: usize = 2;
const SYMBOLIC: usize = 3;

/// Git may merge tables between the reading of their list and of a table.
const ATTEMPTS: usize = 3;

#[derive(Debug, PartialEq, Eq)]
pub enum Target {
    Object,
    Symbolic(String),
}

/// Says where the name of a record lies in relation to the wanted one.
type Compare<'a> = &'a dyn Fn(&[u8]) -> Ordering;

/// What one table says about a name.
enum Record {
    Absent,
    Deleted,
    /// The number is that of the update that wrote it. Each transaction has a higher one.
    Present(Target, usize),
}

/// Returns what the ref `name` points to, or `None` if it is absent or the stack is damaged.
pub fn find(git_dir: &Path, name: &str) -> Option<Target> {
    find_by(git_dir, &|other| other.cmp(name.as_bytes()))
}

/// As `find`, for the first ref that `compare` finds equal. A greater one ends the search of a table.
pub fn find_by(git_dir: &Path, compare: Compare) -> Option<Target> {
    search(git_dir, compare).map(|(target, _)| target)
}

/// Returns the number of the update that last wrote the ref `name`, if that exists.
pub fn update_of(git_dir: &Path, name: &str) -> Option<usize> {
    search(git_dir, &|other| other.cmp(name.as_bytes())).map(|(_, update)| update)
}

/// Returns the number of the stack's latest update, or `None` if the refs are in no reftable.
pub fn latest_update(git_dir: &Path) -> Option<usize> {
    let stack = git_dir.join("reftable");
    let list = crate::base::fs::read_text(&stack.join("tables.list")).ok()??;
    let path = stack.join(list.lines().last()?);
    let mut table = File::open(path.is_file().then_some(path)?).ok()?;
    Some(big_endian(&take(&mut table, HEADER_BYTES)?[LAST_UPDATE]))
}

fn search(git_dir: &Path, compare: Compare) -> Option<(Target, usize)> {
    let stack = git_dir.join("reftable");
    for _ in 0..ATTEMPTS {
        let list = crate::base::fs::read_text(&stack.join("tables.list")).ok()??;
        match search_stack(&stack, &list, compare) {
            Some(Record::Present(target, update)) => return Some((target, update)),
            Some(Record::Absent | Record::Deleted) => return None,
            None => {}
        }
    }
    None
}

/// The newest table that has a record decides. Here and below, `None` means unreadable.
fn search_stack(stack: &Path, list: &str, compare: Compare) -> Option<Record> {
    for table in list.lines().rev() {
        let path = stack.join(table);
        // Opening a named pipe would wait for a writer.
        if !path.is_file() {
            return None;
        }
        let mut table = BufReader::new(File::open(path).ok()?);
        match search_table(&mut table, compare)? {
            Record::Absent => {}
            record => return Some(record),
        }
    }
    Some(Record::Absent)
}

fn search_table(table: &mut impl Read, compare: Compare) -> Option<Record> {
    let header = take(table, HEADER_BYTES)?;
    // The length of the first block includes the file's header.
    let mut consumed = HEADER_BYTES;

    let first_update = big_endian(&header[FIRST_UPDATE]);
    let hash_bytes = match header.strip_prefix(MAGIC)?.first()? {
        1 => SHA1_BYTES,
        2 => {
            consumed += HASH_NAME_BYTES;
            match take(table, HASH_NAME_BYTES)?.as_slice() {
                b"sha1" => SHA1_BYTES,
                b"s256" => SHA256_BYTES,
                _ => return None,
            }
        }
        _ => return None,
    };

    while next_block_type(table)? == REF_BLOCK {
        let length = big_endian(&take(table, BLOCK_LENGTH_BYTES)?);
        consumed += 1 + BLOCK_LENGTH_BYTES;
        let block = take(table, length.checked_sub(consumed)?)?;
        consumed = 0;

        let mut records = without_restart_table(&block)?;
        let mut current = Vec::new();
        while !records.is_empty() {
            let record = next_record(&mut records, &mut current, hash_bytes, first_update)?;
            match compare(&current) {
                Ordering::Less => {}
                Ordering::Equal => return Some(record),
                Ordering::Greater => return Some(Record::Absent),
            }
        }
    }
    Some(Record::Absent)
}

/// Skips the zeros that pad the previous block.
fn next_block_type(table: &mut impl Read) -> Option<u8> {
    loop {
        match byte(table)? {
            0 => {}
            block_type => return Some(block_type),
        }
    }
}

fn without_restart_table(block: &[u8]) -> Option<&[u8]> {
    let (rest, count) = block.split_last_chunk::<RESTART_COUNT_BYTES>()?;
    let end = rest
        .len()
        .checked_sub(big_endian(count) * RESTART_OFFSET_BYTES)?;
    Some(&rest[..end])
}

/// Reads one record. `name` goes in as the previous record's name, and comes out as this one's.
fn next_record(
    records: &mut &[u8],
    name: &mut Vec<u8>,
    hash_bytes: usize,
    first_update: usize,
) -> Option<Record> {
    let shared_length = varint(records)?;
    let length_and_type = varint(records)?;
    name.truncate(shared_length);
    name.extend(take(records, length_and_type >> VALUE_TYPE_BITS)?);
    let update = first_update.checked_add(varint(records)?)?;

    let target = match length_and_type % (1 << VALUE_TYPE_BITS) {
        DELETION => return Some(Record::Deleted),
        OBJECT => {
            take(records, hash_bytes)?;
            Target::Object
        }
        PEELED_TAG => {
            take(records, 2 * hash_bytes)?;
            Target::Object
        }
        SYMBOLIC => {
            let length = varint(records)?;
            Target::Symbolic(String::from_utf8_lossy(&take(records, length)?).into_owned())
        }
        _ => return None,
    };
    Some(Record::Present(target, update))
}

/// Reads a number in groups of seven bits, highest first. Each further group also adds one.
fn varint(input: &mut impl Read) -> Option<usize> {
    const CONTINUES: u8 = 0x80;

    let mut group = byte(input)?;
    let mut value = usize::from(group & !CONTINUES);
    while group & CONTINUES != 0 {
        group = byte(input)?;
        value = value.checked_add(1)?.checked_mul(usize::from(CONTINUES))?;
        value |= usize::from(group & !CONTINUES);
    }
    Some(value)
}

fn big_endian(bytes: &[u8]) -> usize {
    let mut value = 0;
    for &byte in bytes {
        value = value << u8::BITS | usize::from(byte);
    }
    value
}

fn byte(input: &mut impl Read) -> Option<u8> {
    let mut byte = [0];
    input.read_exact(&mut byte).ok()?;
    Some(byte[0])
}

/// Reads exactly `length` bytes. A damaged length allocates no more than the input holds.
fn take(input: &mut impl Read, length: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(length as u64).read_to_end(&mut bytes).ok()?;
    (bytes.len() == length).then_some(bytes)
}
