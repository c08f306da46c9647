use super::*;

fn response(id: &str, second: i64, input: i64) -> Value {
    let line = assistant(id, &json!({"input_tokens": input}));
    with(line, &json!({"timestamp": time(second)}))
}

/// A total whose count began at second 0, and whose runs have taken `seconds` in all.
fn cost_state(seconds: i64, models: &Value) -> Value {
    json!({
        "type": "cost-state",
        "startTime": time(0).as_millisecond(),
        "totalDuration": seconds * 1000,
        "modelUsage": models,
    })
}

fn total_after(seconds: i64) -> Value {
    cost_state(seconds, &json!({"main": {"inputTokens": 1}}))
}

fn last_total(entries: &[Value]) -> AgentTotal {
    let totals = batch_in(claude(), &as_lines(entries)).totals;
    assert_eq!(line_by_line(claude(), entries).totals, totals);
    totals.last().unwrap().clone()
}

fn served(requested: &str, model: &str) -> Value {
    let mut line = with(
        response(requested, 1, 1),
        &json!({"requestedModel": requested}),
    );
    line["message"]["model"] = json!(model);
    line
}

#[test]
fn a_response_has_the_terms_of_its_price() {
    let terms_of = |more: Value| {
        let usage = with(json!({"cache_creation_input_tokens": 100}), &more);
        let mut spends = spends_in(claude(), &as_lines(&[assistant("a", &usage)]));
        spends.remove(0).terms
    };

    let special = json!({
        "cache_creation": {"ephemeral_5m_input_tokens": 40, "ephemeral_1h_input_tokens": 60},
        "speed": "fast",
        "inference_geo": "us",
        "server_tool_use": {"web_search_requests": 2, "web_fetch_requests": 5},
        "iterations": [{"type": "message"}, {"type": "message"}],
    });
    let expected = Terms {
        cache_write_1h: 60,
        service_tier: Some("fast".into()),
        region: Some("us".into()),
        web_searches: 2,
        summed: true,
    };
    assert_eq!(terms_of(special), expected);

    let batch = terms_of(json!({"service_tier": "batch"}));
    assert_eq!(batch.service_tier.as_deref(), Some("batch"));
    let too_many = terms_of(json!({"cache_creation": {"ephemeral_1h_input_tokens": 900}}));
    assert_eq!(too_many.cache_write_1h, 100);

    for plain in [
        json!({"speed": "standard", "service_tier": "standard", "inference_geo": ""}),
        json!({"service_tier": "priority", "inference_geo": "not_available"}),
        json!({"inference_geo": "global", "iterations": [{"type": "message"}]}),
        json!({"speed": 3, "cache_creation": "?", "server_tool_use": {"web_search_requests": -1}}),
    ] {
        assert_eq!(terms_of(plain), Terms::default());
    }
}

#[test]
fn a_response_has_the_time_of_its_first_line_however_it_is_read() {
    let lines = [
        response("a", 1, 0),
        response("b", 2, 20),
        response("a", 3, 5),
        response("a", 4, 7),
    ];
    let at_once = spends_in(claude(), &as_lines(&lines));
    for spends in [at_once, line_by_line(claude(), &lines).spends] {
        assert_eq!(spends.last().unwrap().tokens.input, 7);
        for spend in spends {
            let first = if spend.tokens.input == 20 { 2 } else { 1 };
            assert_eq!((spend.at, spend.copied), (time(first), false));
        }
    }
}

#[test]
fn a_copy_and_a_line_without_a_time_are_known_by_their_ids_alone() {
    let made_by = |id, session| {
        let names = json!({"sessionId": "fork", "requestSessionId": session});
        with(response(id, 1, 1), &names)
    };
    let lines = [
        made_by("a", "parent"),
        made_by("b", "fork"),
        subagent_line(),
    ];
    let spends = spends_in(claude(), &as_lines(&lines));
    let copied: Vec<bool> = spends.iter().map(|spend| spend.copied).collect();
    assert_eq!(copied, [true, false, true]);
}

#[test]
fn a_real_transcript_ends_in_the_clients_total() {
    let batch = batch_in(claude(), CLAUDE);
    let [total] = &batch.totals[..] else {
        panic!("{batch:?}");
    };
    let last = batch.spends.last().unwrap();
    assert_eq!(total.after.as_ref(), Some(&last.id));
    assert!(total.at >= last.at);
    assert_eq!(
        total.started_at.unwrap().as_millisecond(),
        1_798_176_606_215
    );
    assert_eq!((total.since, &total.parent), (None, &None));

    let model = &total.models[0];
    assert_eq!(model.model, "claude-opus-5-6");
    assert_eq!(model.tokens.counts(), [615, 150, 4500, 6560]);
    assert_eq!(model.cost, Some(0.03916));
}

#[test]
fn a_total_has_its_terms_and_no_cost_that_the_client_guessed() {
    let used = json!({
        "cacheCreationInputTokens": 100, "cacheCreationEphemeral1hInputTokens": 60,
        "webSearchRequests": 2, "outputTokens": null, "costUSD": 0.5,
    });
    let state = cost_state(1, &json!({"nova-9": used}));
    let total = last_total(&[with(state, &json!({"hasUnknownModelCost": true}))]);

    let terms = Terms {
        cache_write_1h: 60,
        web_searches: 2,
        summed: true,
        ..Terms::default()
    };
    assert_eq!(
        (&total.models[0].terms, total.models[0].cost),
        (&terms, None)
    );
    assert_eq!((total.at, total.after), (Timestamp::UNIX_EPOCH, None));
}

#[test]
fn a_total_names_the_models_that_answered() {
    let used = json!({"inputTokens": 10, "costUSD": 0.5});
    let bedrock = "us.anthropic.claude-opus-5-5";
    let models = json!({"opus": used, "team": used, "claude-x[1m]": used, bedrock: used});
    let lines = [
        served("opus", "glm-5"),
        served("team", "glm-5"),
        served("claude-x[1m]", "claude-x"),
        served(bedrock, "claude-opus-5-5"),
        cost_state(1, &models),
    ];

    let spends = spends_in(claude(), &as_lines(&lines));
    let names: Vec<&str> = spends.iter().map(|spend| spend.model.as_str()).collect();
    assert_eq!(names, ["glm-5", "glm-5", "claude-x", bedrock]);

    let models = last_total(&lines).models;
    let found: Vec<_> = models
        .iter()
        .map(|total| (total.model.as_str(), total.tokens.input, total.cost))
        .collect();
    let expected = [
        ("claude-x[1m]", 10, Some(0.5)),
        ("glm-5", 20, None),
        (bedrock, 10, Some(0.5)),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_total_leaves_out_a_killed_run_but_not_one_that_went_on_beside_a_resume() {
    let hook = json!({"type": "attachment", "attachment": {"hookName": "SessionStart:resume"}});
    let mut closing = assistant("made-up", &json!({}));
    closing["message"]["model"] = json!("<synthetic>");
    closing["message"]["content"] = json!([{"type": "text", "text": "No response requested."}]);

    for resume in [hook, closing] {
        let since = |last_run: i64| {
            let lines = [
                response("a", 1, 1),
                total_after(2),
                response("b", 10, 1),
                with(resume.clone(), &json!({"timestamp": time(20)})),
                response("c", 25, 1),
                total_after(2 + last_run),
            ];
            last_total(&lines).since
        };
        assert_eq!(since(5), Some(time(20)));
        assert_eq!(since(16), Some(time(9)));
    }
}

#[test]
fn a_forks_total_names_the_parent_whose_total_it_goes_on_from() {
    let total_with_copy_at = |second| {
        // After a compaction, a copy has no counts.
        let copy = with(response("a", second, 0), &json!({"requestSessionId": "s1"}));
        last_total(&[copy, response("b", 9, 1), total_after(3)])
    };

    let total = total_with_copy_at(5);
    assert_eq!(total.parent.as_deref(), Some("s1"));
    assert_eq!(
        total.since.unwrap().as_millisecond(),
        time(5).as_millisecond() + 1
    );
    assert_eq!(total.at, time(9));
    assert_eq!(total_with_copy_at(-5).parent, None);
}

#[test]
fn totals_fit_the_boards_limits() {
    let used = json!({"inputTokens": i64::MAX, "outputTokens": -1, "costUSD": -1});
    let models: BTreeMap<String, &Value> = (0..150)
        .map(|index| (format!("{index}\n{}", "x".repeat(300)), &used))
        .collect();
    let mut lines = vec![cost_state(1, &json!(models))];
    lines.resize(150, total_after(1));

    let totals = batch_in(claude(), &as_lines(&lines)).totals;
    assert_eq!((totals.len(), totals[0].models.len()), (100, 100));
    let model = &totals[0].models[0];
    assert!(model.model.len() <= 100 && !model.model.contains('\n'));
    assert_eq!(model.tokens.counts(), [Tokens::MAX_COUNT, 0, 0, 0]);
    assert_eq!(model.cost, None);
}

/// Writes a session's file and those of its subagents, and reads them as a report does.
fn session_with_subagents(main: &[Value], subagents: &[Value]) -> Vec<Batch> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s1.jsonl");
    let subfolder = folder.path().join("s1/subagents");
    std::fs::create_dir_all(&subfolder).unwrap();
    for (index, line) in subagents.iter().enumerate() {
        let file = subfolder.join(format!("agent-{index}.jsonl"));
        std::fs::write(file, format!("{line}\n")).unwrap();
    }
    std::fs::write(&path, as_lines(main)).unwrap();
    let file = std::fs::File::options().write(true).open(&path).unwrap();
    let written = std::time::UNIX_EPOCH + time(60).as_duration().unsigned_abs();
    file.set_modified(written).unwrap();

    let read = |file: PathBuf| opened(claude(), &file, None).read(1000).unwrap();
    let files = claude().transcript_files(&path);
    files.into_iter().map(read).collect()
}

#[test]
fn a_total_covers_a_subagent_that_answered_after_every_line_before_it() {
    let main = [
        response("a", 1, 1),
        total_after(2),
        response("c", 40, 1),
        total_after(3),
    ];
    let batches = session_with_subagents(&main, &[response("b", 30, 1)]);
    let times: Vec<Timestamp> = batches[1].totals.iter().map(|total| total.at).collect();
    let before_the_resume = time(40) - jiff::SignedDuration::from_millis(1);
    assert_eq!(times, [before_the_resume, time(60)]);
}

#[test]
fn subagents_behind_a_gateway_have_ids_of_their_own() {
    for has_request_ids in [true, false] {
        let complete = |id, input| {
            let mut line = response(id, input, input);
            line["message"]["stop_reason"] = json!("end_turn");
            line["requestId"] = json!(has_request_ids.then(|| format!("request-{input}")));
            line
        };
        let first = complete("same", 1);
        let subagents = [
            complete("same", 2),
            complete("same", 3),
            complete("other", 4),
            first.clone(),
        ];
        let batches = session_with_subagents(&[first], &subagents);
        let ids: Vec<&str> = batches.iter().map(|batch| &*batch.spends[0].id).collect();

        let [same, other] = ["same", "other"].map(crypto::sha256);
        assert_eq!(ids[2..], [&other[..32], &same[..32], &same[..32]]);
        assert!(ids[0] != ids[1] && !ids[..2].contains(&&same[..32]));
    }
}
