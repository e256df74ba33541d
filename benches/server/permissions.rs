//! May this user open this document? Groups nest, folders nest, and a grant reaches all that is inside both.

use crate::postgres::Postgres;
use crate::served::Served;
use crate::{CONNECTIONS, medians, wrk};
use serde_json::json;

pub const USERS: u32 = 200_000;
pub const GROUPS: u32 = 20_000;
pub const ITEMS: u32 = 500_000;

const RULES: &str = "
    belongs(U, G) :- member(U, G).
    belongs(U, H) :- belongs(U, G), subgroup(G, H).
    inside(I, F) :- parent(I, F).
    inside(I, G) :- inside(I, F), parent(F, G).
    may(U, I) :- belongs(U, G), granted(G, F), inside(I, F).";

const SQL: &str = "
    with recursive
      belongs(g) as (select b from member where a = :user union select b from subgroup join belongs on a = g),
      inside(f) as (select b from parent where a = :item union select b from parent join inside on a = f)
    select exists (select from granted join belongs on a = g join inside on b = f);";

/// About a million facts in all. Both trees branch four ways.
fn facts() -> [(&'static str, String); 4] {
    let mut random = fastrand::Rng::with_seed(1);
    let tree = |size| (1..size).map(|node| format!("{node},{}\n", (node - 1) / 4)).collect();
    let member = (0..2 * USERS).map(|at| format!("{},{}\n", at / 2, random.u32(..GROUPS))).collect();
    let granted = (0..4 * GROUPS).map(|at| format!("{},{}\n", at / 4, random.u32(5..ITEMS / 500))).collect();
    [("member", member), ("subgroup", tree(GROUPS)), ("parent", tree(ITEMS)), ("granted", granted)]
}

pub fn served() -> Served {
    let served = Served::start();
    facts().iter().for_each(|(relation, csv)| served.upload(relation, csv));
    served.post("/v1/run", &json!({ "source": RULES }).to_string());
    served
}

pub fn checks() -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(2);
    let check =
        |user, item| json!({"source": "?- may($user, $item).", "params": {"user": user, "item": item}});
    (0..wrk::BODIES).map(|_| check(random.u32(..USERS), random.u32(..ITEMS)).to_string()).collect()
}

pub fn compare() {
    let (served, postgres, checks) = (served(), Postgres::start(), checks());
    for (table, csv) in facts() {
        std::fs::write(postgres.folder().join(table), csv).unwrap();
        postgres.sql(&format!(
            "create table {table} (a int, b int);\n\\copy {table} from '{table}' csv\n\
             create index on {table} (a, b); create index on {table} (b, a); vacuum analyze {table};"
        ));
    }
    let (mut script, mut answers) = (String::new(), String::new());
    for check in &checks[..1000] {
        let given = &serde_json::from_str::<serde_json::Value>(check).unwrap()["params"];
        script += &format!("\\set user {}\n\\set item {}\n{SQL}\n", given["user"], given["item"]);
        answers +=
            if served.post("/v1/query", check)["results"][0]["rows"] == json!([]) { "f\n" } else { "t\n" };
    }
    assert_eq!(postgres.sql(&script), answers);

    let script = format!("\\set user random(0, {})\n\\set item random(0, {})\n{SQL}", USERS - 1, ITEMS - 1);
    let [own, few, many] = medians([
        &|| wrk::rate(&served.url, "/v1/query", &checks, CONNECTIONS),
        &|| postgres.rate(&script, 4),
        &|| postgres.rate(&script, CONNECTIONS),
    ]);
    let (peer, allowed) = (few.max(many), answers.matches('t').count() / 10);
    println!("permission checks, {allowed}% allowed: {own:.0}/s, PostgreSQL {peer:.0}/s, {:.1}x", own / peer);
    println!("  in {:.0} MB", served.metric("sorites_memory_bytes") / 1e6);
}
