mod claude;
mod codex;

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use super::*;
use crate::testing::{mutations, seeded};

const CLAUDE: &str = include_str!("../../../../tests/data/claude/transcript.jsonl");
const CODEX: &str = include_str!("../../../../tests/data/codex/rollout.jsonl");
const CODEX_FORK: &str = include_str!("../../../../tests/data/codex/rollout-fork.jsonl");
const CODEX_SUBAGENT: &str = include_str!("../../../../tests/data/codex/rollout-subagent.jsonl");

fn claude() -> Agent {
    Agent::named("claude").unwrap()
}

fn codex() -> Agent {
    Agent::named("codex").unwrap()
}

/// Reads one file after each of its `versions`, as a board would count it. Also returns the number of responses sent.
fn counted(agent: Agent, versions: &[&[u8]]) -> ([i64; 4], usize) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (mut cursor, mut board, mut sent) = (None, BTreeMap::new(), 0);
    for content in versions {
        std::fs::write(&file, content).unwrap();
        let mut transcript =
            Transcript::open(file.path(), agent, cursor, Timestamp::UNIX_EPOCH).unwrap();
        let batches = std::iter::repeat_with(|| transcript.read(1).unwrap().spends);
        let spends: Vec<_> = batches
            .take_while(|batch| !batch.is_empty())
            .flatten()
            .collect();
        sent += spends.len();
        board.extend(spends.into_iter().map(|spend| (spend.id, spend.tokens)));
        cursor = Some(transcript.cursor().unwrap());
    }
    (board.into_values().sum::<Tokens>().counts(), sent)
}

/// As a Codex that wrote only cumulative counts would have left it.
fn older(transcript: &str) -> String {
    transcript
        .split_inclusive('\n')
        .filter(|line| !line.contains("token_usage_record"))
        .collect()
}

fn assistant(id: &str, usage: &Value) -> Value {
    let message = json!({"id": id, "model": "main", "usage": usage});
    json!({"type": "assistant", "message": message})
}

fn as_lines(entries: &[Value]) -> String {
    let lines: Vec<String> = entries.iter().map(Value::to_string).collect();
    lines.join("\n") + "\n"
}

fn subagent_line() -> Value {
    assistant("sub", &json!({"input_tokens": 4000}))
}

fn with_advisor_and_subagent() -> String {
    let iterations = json!([
        {"type": "message", "input_tokens": 1},
        {"type": "advisor_message", "model": "advisor", "input_tokens": 20, "output_tokens": 7},
        {"type": "advisor_message", "model": "advisor", "input_tokens": 300},
        {"type": "advisor_message", "input_tokens": "many"},
        null,
    ]);
    let main = assistant("a", &json!({"input_tokens": 1, "iterations": iterations}));
    let progress = json!({
        "type": "progress",
        "timestamp": "2026-01-01T00:00:00Z",
        "data": {"type": "agent_progress", "message": subagent_line()},
    });
    let other = json!({"type": "progress", "data": {"message": "Searching"}});
    as_lines(&[main.clone(), main, progress.clone(), other, progress])
}

/// Three responses with one id. Each has a line from while it streamed, and two final ones.
fn behind_a_gateway(has_request_ids: bool) -> String {
    let mut entries = Vec::new();
    for input in [1, 20, 300] {
        let streaming = (0, Value::Null);
        let complete = (input, json!("end_turn"));
        for (known_input, stop_reason) in [streaming, complete.clone(), complete] {
            let usage = json!({"input_tokens": known_input, "output_tokens": 5});
            let mut entry = assistant("same", &usage);
            entry["message"]["stop_reason"] = stop_reason;
            entry["timestamp"] = json!(format!("2026-01-01T00:00:0{}Z", entries.len()));
            if has_request_ids {
                entry["requestId"] = json!(format!("request-{input}"));
            }
            entries.push(entry);
        }
    }
    as_lines(&entries)
}

fn opened(agent: Agent, path: &Path, cursor: Option<Cursor>) -> Transcript {
    Transcript::open(path, agent, cursor, Timestamp::UNIX_EPOCH).unwrap()
}

fn batch_in(agent: Agent, text: &str) -> Batch {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    opened(agent, file.path(), None).read(1000).unwrap()
}

fn spends_in(agent: Agent, text: &str) -> Vec<Spend> {
    batch_in(agent, text).spends
}

/// Reads a file each time that it has gained one of `entries`, with a cursor that has been stored.
fn line_by_line(agent: Agent, entries: &[Value]) -> Batch {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (mut cursor, mut all) = (None, Batch::default());
    for count in 1..=entries.len() {
        std::fs::write(&file, as_lines(&entries[..count])).unwrap();
        let mut transcript = opened(agent, file.path(), cursor);
        let batch = transcript.read(1000).unwrap();
        all.spends.extend(batch.spends);
        all.totals.extend(batch.totals);
        let stored = serde_json::to_string(&transcript.cursor().unwrap()).unwrap();
        cursor = serde_json::from_str(&stored).unwrap();
    }
    all
}

/// Returns the time that is so many seconds into the sessions of these tests.
fn time(second: i64) -> Timestamp {
    Timestamp::from_second(1_798_000_000 + second).unwrap()
}

/// Returns `entry` with the keys of `more`.
fn with(mut entry: Value, more: &Value) -> Value {
    for (key, value) in more.as_object().unwrap() {
        entry[key] = value.clone();
    }
    entry
}

fn inputs(spends: &[Spend]) -> Vec<i64> {
    spends.iter().map(|spend| spend.tokens.input).collect()
}

fn samples() -> Vec<(Agent, String, [i64; 4])> {
    let codex_files = [
        (CODEX, [3000, 235, 5000, 0]),
        (CODEX_FORK, [200, 7, 500, 0]),
        (CODEX_SUBAGENT, [5000, 5, 0, 0]),
    ];
    let both_ways = codex_files.into_iter().flat_map(|(text, counts)| {
        [text.to_owned(), older(text)].map(|text| (codex(), text, counts))
    });
    both_ways
        .chain([
            (claude(), CLAUDE.to_owned(), [600, 60, 4000, 6000]),
            (claude(), with_advisor_and_subagent(), [4321, 7, 0, 0]),
            (claude(), behind_a_gateway(true), [321, 15, 0, 0]),
            (claude(), behind_a_gateway(false), [321, 15, 0, 0]),
        ])
        .collect()
}

#[test]
fn real_transcripts_give_the_clients_own_totals() {
    for (agent, text, expected) in samples() {
        for text in [
            text.clone(),
            text.replace('\n', "\r\n"),
            text.trim_end().to_owned(),
            format!("[1]\nnoise\n{{\"type\":7}}\n{text}"),
        ] {
            assert_eq!(
                counted(agent, &[text.as_bytes()]).0,
                expected,
                "{}",
                &text[..200]
            );
        }
    }
}

#[test]
fn only_the_new_end_is_read_unless_the_file_was_rewritten() {
    let once = counted(codex(), &[CODEX.as_bytes()]).1;
    assert_eq!(
        counted(codex(), &[CODEX.as_bytes(), CODEX.as_bytes()]).1,
        once
    );
    let rewritten = format!("{CODEX_FORK}{}", " \n".repeat(CODEX.len()));
    assert_eq!(
        counted(codex(), &[CODEX.as_bytes(), rewritten.as_bytes()]).0,
        [3200, 242, 5500, 0]
    );
}

#[test]
fn an_older_fork_that_copies_its_parent_does_not_count_it_again() {
    let (meta, own) = CODEX_FORK.split_once('\n').unwrap();
    let fork = older(&format!("{meta}\n{CODEX}{own}"));
    assert_eq!(
        counted(codex(), &[older(CODEX).as_bytes(), fork.as_bytes()]).0,
        [3200, 242, 5500, 0]
    );
}

#[test]
fn a_fork_that_names_its_parent_only_once_does_not_count_it_again() {
    let (meta, own) = CODEX_FORK.split_once('\n').unwrap();
    let (_parent_meta, copied) = CODEX.split_once('\n').unwrap();
    let own = own.replace("T05:33:", "T05:34:");
    let fork = older(&format!("{meta}\n{copied}{own}"));
    assert_eq!(
        counted(codex(), &[older(CODEX).as_bytes(), fork.as_bytes()]).0,
        [3200, 242, 5500, 0]
    );

    // The fork's own response has the same id with or without the copy.
    let last_id = |text: &str| spends_in(codex(), text).pop().unwrap().id;
    assert_eq!(last_id(&fork), last_id(&older(CODEX_FORK)));
}

#[test]
fn an_advisor_has_its_own_model_and_a_subagent_counts_once() {
    let spends = spends_in(claude(), &with_advisor_and_subagent());
    let models: Vec<&str> = spends.iter().map(|spend| spend.model.as_str()).collect();
    assert_eq!(models, ["main", "advisor", "advisor", "main"]);
    assert_eq!(spends[3].at.to_string(), "2026-01-01T00:00:00Z");

    let own_transcript = spends_in(claude(), &as_lines(&[subagent_line()]));
    assert_eq!(own_transcript[0].id, spends[3].id);
}

#[test]
fn ids_are_those_that_the_first_release_reported() {
    let totals_of_fork = r#"Some("01a2abb0-85f8-7e23-8a87-ead976ee1eed") [3200, 242, 5500, 0]"#;
    for (agent, text, id) in [
        (claude(), CLAUDE.to_owned(), "msg_e177421456b44ebc917f503b"),
        (claude(), with_advisor_and_subagent(), "a"),
        (claude(), behind_a_gateway(true), "same"),
        (claude(), behind_a_gateway(false), "same"),
        (codex(), older(CODEX_FORK), totals_of_fork),
    ] {
        assert_eq!(spends_in(agent, &text)[0].id, crypto::sha256(id)[..32]);
    }
}

#[test]
fn a_line_of_any_length_counts() {
    let long = CLAUDE
        .replace("Run a command", &"x".repeat(3 << 20))
        .replace(
            "\"text\":\"",
            &format!("\"text\":\"{}", "x".repeat(1 << 20)),
        );
    assert_eq!(
        counted(claude(), &[long.as_bytes()]).0,
        [600, 60, 4000, 6000]
    );
}

#[test]
fn a_file_that_is_no_transcript_is_named() {
    let utf16: Vec<u8> = CLAUDE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    let open = |content: &[u8]| {
        std::fs::write(&file, content).unwrap();
        Transcript::open(file.path(), claude(), None, Timestamp::UNIX_EPOCH)
    };

    let with_bom = [b"\xff\xfe", &utf16[..]].concat();
    let others: [&[u8]; 4] = [
        b"\x1f\x8b\x08\0\n\0",
        b"Notes",
        b"{\n \"a\": 1\n}\n",
        b"7\n",
    ];
    for content in others.into_iter().chain([&utf16[..], &with_bom]) {
        let message = open(content).err().unwrap().to_string();
        let named = format!("{}: not a transcript", file.path().display());
        assert!(message.contains(&named), "{message}");
    }
    for content in [
        "",
        "\u{feff}",
        " \r\n\n",
        "{\"type\":\"us",
        "noise\n{\"new\":1}\n",
    ] {
        let batch = open(content.as_bytes()).unwrap().read(1).unwrap();
        assert_eq!(batch, Batch::default(), "{content}");
    }
}

#[test]
fn a_cursor_has_the_latest_time_and_stays_equal_while_nothing_is_new() {
    let prompt = |at| json!({"type": "user", "timestamp": at, "message": {"content": "Go"}});
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, as_lines(&[prompt(time(9)), prompt(time(2))])).unwrap();
    let after = |cursor| {
        let mut transcript = opened(claude(), file.path(), cursor);
        transcript.read(1).unwrap();
        assert!(transcript.is_at_end());
        transcript.cursor().unwrap()
    };

    let cursor = after(None);
    assert_eq!(cursor.latest, Some(time(9)));
    assert_eq!(after(Some(cursor.clone())), cursor);
}

#[test]
fn a_compaction_in_copilot_counts() {
    let used =
        json!({"model": "m", "requestCount": 4, "inputTokens": 56_017, "cacheReadTokens": 17});
    let data = json!({"compactionTokensUsed": used});
    let line = json!({"type": "session.compaction_complete", "id": "e1", "data": data});
    let spends = spends_in(Agent::named("copilot").unwrap(), &as_lines(&[line]));
    assert_eq!(spends[0].tokens.counts(), [56_000, 0, 17, 0]);
    assert!(spends[0].terms.summed);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_transcript_that_grows_in_any_steps_counts_once(sample in any::<Index>(), cuts in any::<[Index; 3]>()) {
        let (agent, text, expected) = sample.get(&samples()).clone();
        let [a, b, c] = cuts.map(|cut| &text.as_bytes()[..cut.index(text.len())]);
        prop_assert_eq!(counted(agent, &[a, b, c, text.as_bytes()]).0, expected);
    }

    #[test]
    fn damaged_lines_lose_no_earlier_count(
        sample in any::<Index>(),
        damage in mutations([CLAUDE, CODEX].iter().flat_map(|text| text.lines()).filter(|line| line.contains("usage")).map(str::to_owned).collect()),
    ) {
        let (agent, text, expected) = sample.get(&samples()).clone();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("{text}{{}}\n{damage}\n")).unwrap();
        let spends = Transcript::open(file.path(), agent, None, Timestamp::UNIX_EPOCH).unwrap().read(1000).unwrap().spends;
        let mut board = BTreeMap::<String, i64>::new();
        for spend in spends {
            prop_assert!(spend.tokens.counts().iter().all(|count| (0..=Tokens::MAX_COUNT).contains(count)));
            board.entry(spend.id).and_modify(|most| *most = spend.tokens.total().max(*most)).or_insert(spend.tokens.total());
        }
        prop_assert!(board.values().sum::<i64>() >= expected.iter().sum());
    }
}
