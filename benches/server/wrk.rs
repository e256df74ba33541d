//! Runs wrk, which posts some bodies in turn.

use std::process::Command;

pub const BODIES: usize = 100_000;

const SCRIPT: &str = r#"
local requests, at = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end
function request()
  at = at % #requests + 1
  return requests[at]
end
"#;

pub fn rate(url: &str, path: &str, bodies: &[String], connections: usize) -> f64 {
    figure(&report(url, path, bodies, connections, crate::seconds("LOAD_SECONDS", 5)), "Requests/sec:")
        .parse()
        .unwrap()
}

/// Panics if any request failed.
pub fn report(url: &str, path: &str, bodies: &[String], connections: usize, seconds: u64) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("post.lua"), SCRIPT).unwrap();
    std::fs::write(folder.path().join("bodies"), bodies.join("\n")).unwrap();
    let _ = rlimit::increase_nofile_limit(2 * connections as u64);
    let mut wrk = Command::new("wrk");
    wrk.current_dir(folder.path()).args(["-t1", "--latency", "--timeout=10s", "-s", "post.lua"]);
    wrk.args([format!("-c{connections}"), format!("-d{seconds}s"), format!("{url}{path}")])
        .args(["--", "bodies"]);
    let report = String::from_utf8(wrk.output().expect("wrk is installed").stdout).unwrap();
    assert!(!report.contains("Non-2xx") && !report.contains("Socket errors"), "{report}");
    report
}

/// The word after `label`.
pub fn figure<'a>(report: &'a str, label: &str) -> &'a str {
    let rest = report.lines().find_map(|line| line.trim_start().strip_prefix(label));
    rest.and_then(|rest| rest.split_whitespace().next()).unwrap_or_else(|| panic!("{report}"))
}
