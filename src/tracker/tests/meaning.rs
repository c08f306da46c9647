//! An export is read as its tracker means it.

use serde_json::json;

use crate::board::model::{MAX_TEXT_BYTES, Priority, Status, TrackedTask};
use crate::tracker::{read, words};

#[track_caller]
fn only_task(file: &str) -> TrackedTask {
    let mut backlog = read(file).unwrap();
    assert_eq!(backlog.warnings, [""; 0], "{file}");
    assert_eq!(backlog.tasks.len(), 1, "{file}");
    backlog.tasks.remove(0)
}

#[test]
fn only_a_quote_in_front_of_a_formula_is_dropped() {
    for (cell, text) in [
        ("'- [ ] Measure", "- [ ] Measure"),
        ("'=1+1", "=1+1"),
        ("'@shop/cart", "@shop/cart"),
        ("'> Quoted", "> Quoted"),
        ("'≥ 3 items", "≥ 3 items"),
        ("'Pay' is grey", "'Pay' is grey"),
        ("''=1", "''=1"),
    ] {
        let task = only_task(&format!("ID,Title,Description\nS-1,{cell},{cell}\n"));
        assert_eq!(task.title.unwrap(), text);
        assert_eq!(task.description.unwrap(), text);
    }

    let task = only_task(r#"{"number": 1, "title": "'-v' is ignored"}"#);
    assert_eq!(task.title.unwrap(), "'-v' is ignored");
}

#[test]
fn a_priority_is_read_by_its_name_and_else_by_its_rank() {
    for (priority, values) in [
        (Priority::Urgent, ["P0", "P1-Critical", "1 - Highest"]),
        (Priority::High, ["P2-High", "High (P2)", "P1"]),
        (Priority::High, ["Priority: High", "🟠 High", "P1 - Soon"]),
        (Priority::Normal, ["P3: Medium", "p2", "Major"]),
        (Priority::Low, ["P4-Low", "P3", "Very low"]),
    ] {
        for value in values {
            assert_eq!(words::priority(value), Some(priority), "{value}");
        }
    }
    for value in ["", "2", "P10", "Highlight", "Not high"] {
        assert_eq!(words::priority(value), None, "{value}");
    }
}

#[test]
fn jiras_languages_give_the_same_task() {
    let expected = TrackedTask {
        title: Some("A".into()),
        description: Some("B".into()),
        status: Some(Status::Done),
        priority: Some(Priority::High),
        reference: Some("S-1".into()),
        ..TrackedTask::default()
    };
    for (header, values) in [
        (
            "Zusammenfassung,Vorgangsschlüssel:,Beschreibung,Status,Priorität",
            "Fertig,Hoch",
        ),
        (
            "Résumé,Clé de ticket,Description,État,Priorité",
            "Terminé(e),Élevée",
        ),
        (
            "Resumen,Clave de incidencia,Descripción,Estado,Prioridad",
            "Finalizada,Alta",
        ),
        (
            "Resumo,Chave da item,Descrição,Status,Prioridade",
            "CONCLUÍDO,Alta",
        ),
        (
            "Тема,Ключ проблемы,Описание,Статус,Приоритет",
            "Готово,Высокий",
        ),
        (
            "Re\u{301}sume\u{301},Cle\u{301},Description,E\u{301}tat,Priorite\u{301}",
            "Ferme\u{301},E\u{301}leve\u{301}e",
        ),
        ("要約,課題キー,説明,ステータス,優先度", "完了,高"),
        ("概要,问题关键字,描述,状态,优先级", "已完成,高"),
        ("요약,이슈 키,설명,상태,우선 순위", "완료,높음"),
    ] {
        let task = only_task(&format!("{header}\nA,S-1,B,{values}\n"));
        assert_eq!(task, expected, "{header}");
    }
}

#[test]
fn what_the_tracker_knows_of_a_status_counts_for_more_than_its_name() {
    let date = "2026-03-02T10:00:00.000Z";
    for (column, status, value, expected) in [
        ("Completed", "Shipped", date, Status::Done),
        ("Completed", "Ready", date, Status::Done),
        ("Completed", "Todo", "FALSE", Status::Backlog),
        ("Canceled", "Dropped", date, Status::Done),
        ("Started", "In Dev", date, Status::InProgress),
        ("Started", "In Review", date, Status::Testing),
        ("Status Category", "QA", "Done", Status::Done),
        ("Status Category", "QA", "In Progress", Status::Testing),
        (
            "Status Category",
            "Merged",
            "In Progress",
            Status::InProgress,
        ),
        ("Resolution", "Shipped", "Fixed", Status::Done),
        ("Resolution", "Reopened", "Fixed", Status::Backlog),
    ] {
        let task = only_task(&format!("ID,Title,Status,{column}\nS-1,A,{status},{value}"));
        assert_eq!(task.status, Some(expected), "{column} {status}");
    }

    let backlog = read("ID,Title,Status,Resolution\nS-1,A,Simmering,Unresolved").unwrap();
    assert_eq!(backlog.tasks[0].status, None);
}

#[test]
fn a_date_or_a_yes_archives_a_row() {
    for (value, archived) in [
        ("2026-03-02T10:00:00.000Z", true),
        ("3/2/26", true),
        ("TRUE", true),
        ("", false),
        ("false", false),
        ("0", false),
    ] {
        let task = only_task(&format!("ID,Title,Archived\nS-1,A,{value}\n"));
        assert_eq!(task.archived, archived, "{value}");
    }
}

#[test]
fn blocking_links_are_read_from_every_column_that_has_them() {
    for links in [
        "Inward issue link (Blocks),Inward issue link (Blocks),Outward issue link (Blocks),\
         Inward issue link (Relates)\nA,S-1,S-2,S-3,S-4,S-5",
        "Lien du ticket entrant (Blocks),Lien du ticket entrant (Blocks).1,\
         Lien de ticket sortant (Blocks)\nA,S-1,S-2,S-3,S-4",
        "Inward issue link (Blocking),Inward issue link (Blocking),\
         Outward issue link (Blocking)\nA,S-1,S-2,S-3,S-4",
        "Related to,Blocked by,Blocks\nA,S-1,S-5,\"S-2, S-3\",S-4",
    ] {
        let task = only_task(&format!("Summary,Issue key,{links}"));
        assert_eq!(task.blocked_by, ["S-2", "S-3"], "{links}");
        assert_eq!(task.blocks, ["S-4"], "{links}");
    }

    let file = "Summary,Issue key,Issue id,Blocked by\nA,S-1,101,102\nB,S-2,102,\n";
    assert_eq!(read(file).unwrap().tasks[0].blocked_by, ["S-2"]);

    let backlog = read("Summary,Key,Linkki (Blocks)\nA,S-1,S-2\n").unwrap();
    assert!(backlog.warnings[0].contains("\"Linkki (Blocks)\" are left out"));
}

#[test]
fn githubs_links_name_the_open_issues_as_their_refs_do() {
    let page = |number: u32| format!("https://example.com/shop/issues/{number}");
    let mut issue = json!({
        "number": 1, "title": "A",
        "blockedBy": {"nodes": [
            {"number": 2, "url": page(2), "state": "OPEN"},
            {"number": 3, "url": page(3), "state": "CLOSED"},
        ]},
        "blocking": [{"number": 4}],
    });
    let task = only_task(&issue.to_string());
    assert_eq!([task.blocked_by, task.blocks], [["#2"], ["#4"]]);

    issue["url"] = page(1).into();
    let task = only_task(&issue.to_string());
    assert_eq!([task.blocked_by, task.blocks], [[page(2)], [page(4)]]);
}

#[test]
fn pull_requests_are_left_out() {
    let pages = json!([[
        {"number": 1, "title": "Issue", "pull_request": null, "isPullRequest": false},
        {"number": 2, "title": "From the API", "pull_request": {}},
        {"number": 3, "title": "From a search", "isPullRequest": true},
        {"number": 4, "title": "By its page", "url": "https://example.com/shop/pull/4"},
    ], [
        {"number": 5, "title": "Issue", "url": "https://example.com/pull/issues/5"},
    ]]);
    let backlog = read(&pages.to_string()).unwrap();
    let titles = backlog.tasks.iter().map(|task| task.title.as_deref());
    assert!(titles.eq([Some("Issue"); 2]));
    assert_eq!(backlog.warnings, ["left out 3 pull requests"]);
}

#[test]
fn only_a_description_over_the_limit_is_cut() {
    let file = |body: &str| json!({"number": 7, "title": "A", "body": body}).to_string();
    let longest = "ж".repeat(MAX_TEXT_BYTES / 2);
    assert_eq!(only_task(&file(&longest)).description.unwrap(), longest);

    for start in ["a", "ab"] {
        let backlog = read(&file(&format!("{start}{longest}"))).unwrap();
        let description = backlog.tasks[0].description.as_ref().unwrap();
        assert!((MAX_TEXT_BYTES - 1..=MAX_TEXT_BYTES).contains(&description.len()));
        assert!(
            description.ends_with("ж\n\n[The description is cut here. The tracker has the rest.]")
        );
        assert_eq!(
            backlog.warnings,
            ["a description is cut to 64 KiB: item 1 (#7)"]
        );
    }
}

#[test]
fn an_empty_description_differs_from_none() {
    for (file, description) in [
        ("ID,Title,Description\nS-1,A\n", Some("")),
        ("ID,Title\nS-1,A\n", None),
        (r#"{"number": 1, "title": "A", "body": null}"#, Some("")),
        (r#"{"number": 1, "title": "A"}"#, None),
    ] {
        assert_eq!(only_task(file).description.as_deref(), description);
    }
}
