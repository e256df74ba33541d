use crate::support::{Served, sorites};
use serde_json::json;

const CHANGE: Option<&[u8]> = Some(br#"{"source": "p(1)."}"#);
const QUESTION: Option<&[u8]> = Some(br#"{"source": "?- X = 1."}"#);

#[test]
fn tokens_decide_who_reads_and_who_writes_and_are_not_logged() {
    let files = [("rw", "first-secret\n\nsecond-secret\r\n"), ("ro", "third-secret")];
    let served = Served::with_files(&files, &["--token-file=rw", "--read-token-file=ro", "--log-requests"]);
    let status = |token: &str, path, body| served.send(path, &[("authorization", token)], body).status;
    for (path, body) in [
        ("/v1/run", QUESTION),
        ("/v1/query", QUESTION),
        ("/v1/check", QUESTION),
        ("/v1/tables/t", QUESTION),
        ("/v1/dump", None),
        ("/v1/watch?query=X=1", None),
        ("/metrics", None),
    ] {
        assert_eq!(served.send(path, &[], body).refusal(), (401, "E612".into()), "{path}");
        for token in ["Bearer ", "Bearer first", "Bearer first-secret2", "Basic first-secret"] {
            assert_eq!(status(token, path, body), 401, "{path} {token}");
        }
    }
    assert_eq!(status("Bearer third-secret", "/v1/run", QUESTION), 200);
    assert_eq!(status("Bearer third-secret", "/v1/run", CHANGE), 403);
    assert_eq!(status("Bearer third-secret", "/v1/tables/t", Some(b"a\n1\n")), 403);
    assert_eq!(status("bearer second-secret", "/v1/run", CHANGE), 200);
    assert_eq!(served.send("/healthz?first-secret", &[], None).status, 200);
    served.signal("-TERM");
    let (_, log) = served.end();
    assert!(log.contains("POST /v1/run 403") && !log.contains("secret"), "{log}");
}

#[test]
fn it_does_not_start_open_to_others() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |token: Option<&str>, listen| {
        let mut serve = sorites(folder.path(), &["serve", "--listen", listen]);
        let output = serve.envs(token.map(|token| ("SORITES_TOKEN", token))).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(refusal(None, "0.0.0.0:0").contains("anyone could use the store"));
    assert!(refusal(Some(""), "127.0.0.1:0").contains("it is empty"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_page_of_another_site_is_refused() {
    let served = Served::start(&["--host", "kb.example", "--host", "https://kb2.example:8443/"]);
    let status = |headers: &[(&str, &str)]| served.send("/v1/run", headers, QUESTION).status;
    for host in ["other.example", "localhost.other.example", "192.0.2.1", "other.example@localhost"] {
        assert_eq!(status(&[("host", host)]), 403, "{host}");
    }
    for origin in ["http://other.example", "null", "http://127.0.0.1:1", "http://localhost:1"] {
        assert_eq!(status(&[("origin", origin)]), 403, "{origin}");
    }
    assert_eq!(
        served.send("/v1/dump", &[("sec-fetch-site", "cross-site")], None).refusal(),
        (403, "E613".into())
    );
    assert_eq!(status(&[("origin", &served.url), ("sec-fetch-site", "same-origin")]), 200);
    assert_eq!(status(&[("host", "[::1]:8")]), 200);
    assert_eq!(status(&[("host", "kb2.example:8443")]), 200);
    assert_eq!(status(&[("host", "KB.example"), ("origin", "https://kb.example")]), 200);
}

#[test]
fn no_statement_reaches_the_servers_files() {
    let served = Served::with_files(&[("own.csv", "a\nhidden\n"), ("own.kb", "p(hidden).")], &[]);
    served.run("p(1).");
    let client = json!({"folder": served.folder.path(), "takes_exports": true});
    for path in ["own.csv".into(), "*.csv".into(), served.path("own.csv"), served.path("own.kb")] {
        for source in ["import table t from $path with format: csv.", "include $path."] {
            let request = json!({"source": source, "params": {"path": path}, "client": client});
            assert_eq!(served.post("/v1/run", request).refusal(), (400, "E501".into()));
        }
        let as_file = json!({"source": path, "client": {"is_file": true}});
        assert_eq!(served.post("/v1/run", as_file).refusal(), (400, "E501".into()));
    }
    let export = "export p to \"own.csv\".";
    assert_eq!(served.post("/v1/run", json!({ "source": export })).refusal(), (400, "E501".into()));
    assert_eq!(served.post("/v1/run", json!({"source": export, "client": client})).status, 200);
    assert_eq!(std::fs::read_to_string(served.path("own.csv")).unwrap(), "a\nhidden\n");
}

#[test]
fn https_needs_a_certificate_that_the_client_trusts() {
    let folder = std::sync::Arc::new(tempfile::tempdir().unwrap());
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    let mut openssl = std::process::Command::new("openssl");
    assert!(
        openssl
            .args(request.split_whitespace())
            .current_dir(folder.path())
            .output()
            .unwrap()
            .status
            .success()
    );
    let served = Served::in_folder(folder, &["--tls-cert=cert", "--tls-key=key"]);
    let ask = || sorites(served.folder.path(), &["run", "--connect", &served.url, "-e", "?- 1 < 2."]);
    assert!(served.url.starts_with("https://"));
    assert!(String::from_utf8(ask().output().unwrap().stderr).unwrap().contains("E616"));
    if cfg!(target_os = "linux") {
        assert_eq!(ask().env("SSL_CERT_FILE", "cert").output().unwrap().stdout, b"true\n");
    }
}
