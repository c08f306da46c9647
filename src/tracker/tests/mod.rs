mod meaning;

use serde_json::json;

use super::read;
use crate::board::model::{MAX_TRACKED_TASKS, Priority, Status, TrackedTask};

const JIRA: &str = "Summary,Issue key,Issue id,Status,Priority,Labels,Labels,Description\n\
                    \"Cart, with VAT\",SHOP-7,10007,To Do,High,a,b,\"Two\nlines\"\n\
                    Größe,SHOP-9,10009,Done,Medium,,,\n";

fn jira_tasks() -> [TrackedTask; 2] {
    [
        TrackedTask {
            title: Some("Cart, with VAT".into()),
            description: Some("Two\nlines".into()),
            status: Some(Status::Backlog),
            priority: Some(Priority::High),
            reference: Some("SHOP-7".into()),
            ..TrackedTask::default()
        },
        TrackedTask {
            title: Some("Größe".into()),
            description: Some(String::new()),
            status: Some(Status::Done),
            priority: Some(Priority::Normal),
            reference: Some("SHOP-9".into()),
            ..TrackedTask::default()
        },
    ]
}

fn with_separator(separator: &str) -> String {
    let with_others = JIRA.replace(',', separator);
    with_others.replace(&format!("Cart{separator}"), "Cart,")
}

#[test]
fn a_file_as_people_save_it_reads_as_the_clean_one() {
    let (header, rows) = JIRA.split_once('\n').unwrap();
    for variant in [
        JIRA.to_owned(),
        JIRA.replace('\n', "\r\n"),
        JIRA.replace('\n', "\r"),
        JIRA.trim_end().to_owned(),
        JIRA.replace(",,,\n", "\n"),
        with_separator(";"),
        with_separator("\t"),
        format!("sep=;\n{}", with_separator(";")),
        format!("Summary\nExported on Monday,,\n\n{JIRA}"),
        format!("{}\n{rows}", header.to_uppercase().replace(' ', "_")),
        format!("{header}\n\n,,,\n{rows}\n , \n{header}\n"),
    ] {
        let backlog = read(&variant).unwrap();
        assert_eq!(backlog.tasks, jira_tasks(), "{variant:?}");
        assert_eq!(backlog.warnings, [""; 0], "{variant:?}");
    }
}

#[test]
fn linears_columns_and_words_are_known() {
    let file = "ID,Team,Title,Description,Status,Priority\n\
                S-1,Shop,A,,In Review,Urgent\n\
                S-2,Shop,B,,Canceled,No priority\n";
    let tasks = read(file).unwrap().tasks;
    let summary = tasks.iter().map(|task| {
        let reference = task.reference.as_deref().unwrap();
        (reference, task.status.unwrap(), task.priority)
    });
    assert!(summary.eq([
        ("S-1", Status::Testing, Some(Priority::Urgent)),
        ("S-2", Status::Done, None),
    ]));
}

#[test]
fn unknown_words_and_missing_keys_are_pointed_out() {
    let file = "Summary,Key,Status,Status Category,Priority\n\
                A,S-1,Shipped,Done,P9\n\
                B,,Simmering,,\n";
    let backlog = read(file).unwrap();
    assert_eq!(backlog.tasks[0].status, Some(Status::Done));
    assert_eq!(backlog.tasks[1].status, None);
    assert_eq!(
        backlog.warnings,
        [
            "an unknown status counts as Backlog: \"Simmering\"",
            "an unknown priority counts as normal: \"P9\"",
            "1 task without a key or URL would be added again by another import",
        ]
    );
}

#[test]
fn githubs_issues_come_oldest_first() {
    let newer = json!({"number": 9, "title": "Tax", "body": null, "state": "CLOSED"});
    let older = json!({
        "number": 7, "title": "Cart", "body": "Two\r\nlines",
        "url": "https://example.com/issues/7", "state": "OPEN",
    });

    for file in [
        format!("[{newer}, {older}]"),
        format!("[{newer}]\n[{older}]"),
        format!("{newer}\n{older}\n"),
        format!("[{newer}, {older}]").replace(":9", ":9.0"),
        format!("[{newer}, {older}]").replace(":9", ":\"9\""),
    ] {
        let [cart, tax] = &read(&file).unwrap().tasks[..] else {
            panic!("{file}");
        };
        assert_eq!(cart.description.as_deref(), Some("Two\nlines"));
        assert_eq!(cart.reference.as_ref().unwrap(), &older["url"]);
        assert_eq!(cart.status, Some(Status::Backlog));
        assert_eq!(tax.reference.as_deref(), Some("#9"));
        assert_eq!(tax.status, Some(Status::Done));
    }
    assert_eq!(read("[]").unwrap().tasks, []);
}

#[test]
fn a_bad_file_is_refused_with_the_place_and_the_cause() {
    let long_title = format!("Title,ID\n{},S-1\n", "x".repeat(501));
    let many_rows = format!("Title\n{}", "A\n".repeat(MAX_TRACKED_TASKS + 1));
    for (file, expected) in [
        (" \n", "stdin is empty"),
        ("Name,Size\nA,1\n", "a column `Summary` or `Title`"),
        (
            "Title,ID\r\n\"A\r\nB\",S-1\r\n\r\n,S-2\r\n",
            "line 5 (S-2): the title is empty",
        ),
        (&long_title, "line 2 (S-1): the title has 501 characters"),
        ("ID,Title\nS-1,\"A\nS-2,B\n", "line 2: a quote is never"),
        ("ID,Title\nS-1,A, and B\n", "line 2: the row has more"),
        ("Title,ID\nA,S-1\nPage 1\n", "line 3: the row ends before"),
        (&many_rows, "at most 20000 tasks"),
        ("[{\"title\": \"A\"}, {}]", "item 2: it has neither a title"),
        ("[{\"title\": \"\", \"number\": 4}]", "item 1 (#4): the"),
        (
            r#"{"message": "Bad credentials"}"#,
            "from GitHub: Bad credentials",
        ),
        (
            r#"{"total_count": 2, "items": [{"title": "A"}, {}]}"#,
            "item 2: it has neither",
        ),
        ("[[\"A\"]]", "item 1: an issue is a JSON object"),
        ("[{\"title\": \"A\"}", "not valid JSON"),
        ("{\"type\": \"workban-export\"}", "`workban import`"),
    ] {
        let message = read(file).unwrap_err().message;
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn an_unclosed_quote_is_named_whatever_quotes_follow() {
    for later in [
        r#""quoted""#,
        r#""a, b""#,
        "\"a\nb\"",
        r#""say ""hi""""#,
        "plain",
    ] {
        let text = format!("Key,Title,Body\nK-1,one,\"open\nK-2,two,plain\nK-3,three,{later}\n");
        let error = read(&text).unwrap_err();
        assert_eq!(error.message, "line 2: a quote is never closed", "{later}");
    }

    let backlog = read("Title,Body\none,\"say \"\"hi\"\"\nand go\" \n").unwrap();
    assert_eq!(
        backlog.tasks[0].description.as_deref(),
        Some("say \"hi\"\nand go")
    );
}

#[test]
fn a_title_in_brackets_is_not_taken_for_json() {
    let backlog = read(&format!("[SHOP] Jira export\n{JIRA}")).unwrap();
    assert_eq!(backlog.tasks, jira_tasks());
}

#[test]
fn a_different_issue_with_an_earlier_ones_ref_is_named() {
    let backlog = read("Key,Title\nK-1,one\nK-1,one\nK-1,other\n").unwrap();
    assert_eq!(
        backlog.warnings,
        ["an issue with the ref of an earlier one is skipped: line 4"]
    );
}
