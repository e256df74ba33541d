use crate::support::{Served, sorites};
use flate2::{Compression, read::GzEncoder};
use serde_json::json;
use std::io::Read;

const SCHEMATHESIS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/server/schemathesis.toml");

#[test]
fn results_are_those_of_the_command_line() {
    let source =
        "man(socrates). @die mortal(X) :- man(X). big(123456789012345678901234567890, 0.1, [a, null]).
        ?- mortal(X). ?- big(A, B, C). why mortal(socrates). why not mortal(zeus). show mortal. show.";
    let served = Served::start(&[]);
    let reply = served.post("/v1/run", json!({ "source": source }));
    let local =
        sorites(served.folder.path(), &["run", "--format=json", "-e", source]).output().unwrap().stdout;
    let local = String::from_utf8(local).unwrap().replace("<text>", "<request>");
    let results = local.lines().collect::<Vec<_>>().join(", ");
    assert!(reply.text.starts_with(&format!(r#"{{"results": [{results}], "notices": []"#)), "{}", reply.text);
    assert_eq!(reply.json()["commit"], 1);
}

#[test]
fn a_repeated_query_follows_its_parameters_and_the_rules() {
    let served = Served::start(&[]);
    served.run("p(1, a). p(2, \"x). drop p.\"). q(X, Y) :- p(X, Y).");
    let ask = |y| served.post("/v1/query", json!({"source": "?- q(X, $y).", "params": {"y": y}}));
    for _ in 0..20 {
        assert_eq!(ask("a").json()["results"][0]["rows"], json!([[1]]));
        assert_eq!(ask("x). drop p.").json()["results"][0]["rows"], json!([[2]]));
    }
    served.run("q(7, Y) :- p(_, Y).");
    assert_eq!(ask("a").json()["results"][0]["rows"], json!([[1], [7]]));
    served.run("drop q.");
    assert_eq!(ask("a").refusal(), (400, "E201".into()));
    let warned =
        || served.post("/v1/query", json!({"source": "?- p(X, _), p(_, X)."})).json()["notices"].take();
    assert!((0..3).all(|_| warned()[0].as_str().unwrap().starts_with("warning W904")));
}

#[test]
fn a_query_cannot_write_but_can_ask_what_if() {
    let served = Served::start(&[]);
    served.run("p(1).");
    for source in ["p(1).", "retract p(1).", "begin. p(2). commit.", "?- p(X). drop p.", "include graph."] {
        assert_eq!(served.post("/v1/query", json!({ "source": source })).refusal(), (403, "E604".into()));
    }
    let what_if = served.post("/v1/query", json!({"source": "begin. p(2). ?- p(X). rollback."})).json();
    assert_eq!((&what_if["results"][0]["rows"], &what_if["commit"]), (&json!([[1], [2]]), &json!(1)));
}

#[test]
fn errors_have_a_code_a_span_and_a_status_and_change_nothing() {
    let served = Served::start(&[]);
    served.run("p(1). :- p(13).");
    let error =
        served.post("/v1/run", json!({"source": "p(2).\n?- \"é\" = X, pp(X)."})).json()["error"].take();
    assert_eq!((&error["span"]["line"], &error["span"]["column"]), (&json!(2), &json!(13)));
    assert_eq!(error["help"], "did you mean `p`?");
    for (source, status, code) in [
        ("p(2", 400, "E101"),
        ("p(13).", 409, "E303"),
        ("p(2). ?- X = 1 / 0.", 422, "E301"),
        ("begin. p(2).", 400, "E603"),
    ] {
        assert_eq!(served.post("/v1/run", json!({ "source": source })).refusal(), (status, code.into()));
    }
    for body in ["", "[\"p(2).\"]", "{\"source\": 1}", "{\"source\": \"\", \"parms\": {}}", "{}"] {
        assert_eq!(served.send("/v1/run", &[], Some(body.as_bytes())).refusal(), (400, "E611".into()));
    }
    assert_eq!(served.send("/v1/run", &[], None).refusal(), (405, "E611".into()));
    assert_eq!(served.send("/v2", &[], None).refusal(), (404, "E611".into()));
    assert_eq!(served.rows("?- p(X)."), json!([[1]]));
}

#[test]
fn a_check_finds_every_fault_and_runs_nothing() {
    let served = Served::start(&[]);
    let problems = served.post("/v1/check", json!({"source": "p(1). q(X) :- p(Y). ?- p(1, 2)."})).json();
    let codes: Vec<_> = problems["problems"].as_array().unwrap().iter().map(|it| &it["code"]).collect();
    assert_eq!(codes, ["E205", "E204", "W901"]);
    assert_eq!(served.run("")["commit"], 0);
}

#[test]
fn named_requests_and_attached_files_replace_their_earlier_selves() {
    let served = Served::start(&[]);
    let load = |rules: &str, rows: &str| {
        let files = json!({"lib/rules.kb": rules, "data/a.csv": rows, "data/b.csv": {"base64": "bgozCg=="}});
        served
            .post("/v1/run", json!({"source": "include \"lib/rules.kb\".", "name": "main", "files": files}))
            .json()
    };
    load("may(read). may(delete). import table t from \"../data/*.csv\".", "n\n1\n2\n");
    let again = load("may(read). import table t from \"../data/*.csv\".", "n\n1\n");
    assert!(again["notices"].to_string().contains("may(delete)"), "{again}");
    assert_eq!(served.rows("?- may(A), t(n: N)."), json!([["read", 1], ["read", 3]]));
}

#[test]
fn an_upload_is_replaced_only_if_it_has_a_name() {
    let served = Served::start(&[]);
    let upload = |path: &str, text: &str| served.send(path, &[], Some(text.as_bytes()));
    upload("/v1/tables/staff?file=staff.csv&key=name", "\u{feff}Age;Name\r\n31;ann\r\n27;bob\r\n");
    upload("/v1/tables/staff?file=staff.csv&key=name", "Age;Name\n32;ann\n");
    assert_eq!(served.rows("?- staff(N, A)."), json!([["ann", 32]]));
    upload("/v1/tables/a%22.%20drop%20staff?layout=facts", "1,2\n");
    upload("/v1/tables/a%22.%20drop%20staff?layout=facts", "3,4\n");
    assert_eq!(served.rows("?- 'a\". drop staff'(X, _), staff(_, _)."), json!([[1], [3]]));
    assert_eq!(upload("/v1/tables/t?kee=a", "a\n1\n").refusal(), (400, "E210".into()));
    assert_eq!(upload("/v1/tables/t", "a,b\n1,2\n1,2,3\n").refusal(), (422, "E502".into()));
}

#[test]
fn a_large_answer_is_streamed_or_cut() {
    let served = Served::start(&[]);
    let reply = served.post("/v1/query", json!({"source": "?- X in 1..50000, Y = X + 1."}));
    assert_eq!(reply.headers["transfer-encoding"], "chunked");
    let rows: Vec<_> = (1..=50_000).map(|x| [x, x + 1]).collect();
    assert_eq!(reply.json()["results"][0]["rows"], json!(rows));
    let cut = served.post("/v1/query", json!({"source": "?- X in 1..9.", "max_rows": 2})).json();
    assert_eq!(
        cut["results"][0],
        json!({"kind": "answers", "columns": ["X"], "rows": [[1], [2]], "total": 9})
    );
}

#[test]
fn an_online_dump_is_that_of_the_store() {
    let served = Served::start(&[]);
    served.run("insert n(X) where X in 1..20000. @even even(X) :- n(X), X mod 2 = 0.");
    let (online, folder) = (served.send("/v1/dump", &[], None).text, served.folder.clone());
    drop(served);
    assert_eq!(online.as_bytes(), sorites(folder.path(), &["dump", "--db", "db"]).output().unwrap().stdout);
    assert!(online.contains("n(20000)."));
}

#[test]
fn the_manual_lists_every_path_of_the_document() {
    let served = Served::start(&[]);
    let document = served.send("/openapi.json", &[], None).json();
    let paths = document["paths"].as_object().unwrap();
    assert_eq!(paths.len(), 8);
    assert!(paths.keys().all(|path| include_str!("../../docs/server.md").contains(path)));
    assert_eq!(served.send("/healthz", &[], None).json(), json!({"status": "ok"}));
}

#[test]
#[ignore = "needs schemathesis"]
fn the_api_keeps_to_its_document() {
    let served = Served::with_files(&[("tokens", "secret")], &["--token-file=tokens"]);
    let mut check = std::process::Command::new("st");
    check.current_dir(served.folder.path()).args(["--config-file", SCHEMATHESIS, "run"]);
    let output = check.arg(format!("{}/openapi.json", served.url)).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn a_body_may_be_in_gzip_but_not_in_a_form() {
    let served = Served::start(&["--max-body=2K"]);
    let packed = |path, text: &str| {
        let mut bytes = Vec::new();
        GzEncoder::new(text.as_bytes(), Compression::default()).read_to_end(&mut bytes).unwrap();
        served.send(path, &[("content-encoding", "gzip")], Some(&bytes))
    };
    assert_eq!(packed("/v1/tables/t", "n\n7\n").status, 200);
    let answer = packed("/v1/query", "\u{feff}{\"source\": \"?- t(n: N).\"}").json();
    assert_eq!(answer["results"][0]["rows"], json!([[7]]));
    assert_eq!(packed("/v1/tables/t", &"n\n".repeat(2000)).refusal(), (413, "E614".into()));
    for header in [
        ("content-encoding", "gzip"),
        ("content-encoding", "br"),
        ("content-type", "multipart/form-data; boundary=n"),
    ] {
        assert_eq!(served.send("/v1/tables/t", &[header], Some(b"n\n8\n")).refusal(), (400, "E611".into()));
    }
}
