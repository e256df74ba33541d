use super::{code, text};
use sorites::{Cancel, Code, Kb, Options, Outcome, Prepared, Snapshot};
use std::{thread, time::Duration};

fn with(program: &str) -> Kb {
    let kb = Kb::in_memory();
    kb.run(program).unwrap();
    kb
}

const _: () = {
    const fn can_be_shared<T: Send + Sync + 'static>() {}
    can_be_shared::<(Kb, Snapshot, Prepared, Outcome, sorites::Error, Cancel)>();
};

#[test]
fn a_run_is_all_or_nothing() {
    let kb = with("p(1).");
    assert_eq!(code(kb.run("p(2). retract p(1). q(X) :- p(X). ?- p(X), Y = 1 / (X - 2).")), Code::Fault);
    assert_eq!(text(kb.ask("?- p(X).")), "1");
    assert_eq!(code(kb.ask("?- q(X).")), Code::UnknownRelation);
}

#[test]
fn a_transaction_is_private_until_it_commits_and_rolls_back_when_dropped() {
    let kb = with("p(1).");
    let mut transaction = kb.transaction().unwrap();
    transaction.run("p(2).").unwrap();
    assert_eq!(code(transaction.run("p(3). p(4, 4).")), Code::WrongArity);
    assert_eq!(text(transaction.ask("?- p(X).")), "1 2");
    assert_eq!(text(kb.ask("?- p(X).")), "1");
    transaction.commit().unwrap();

    kb.transaction().unwrap().run("p(5).").unwrap();
    assert_eq!(text(kb.ask("?- p(X).")), "1 2");
}

#[test]
fn a_thread_is_told_when_it_would_wait_for_itself() {
    let kb = Kb::in_memory();
    let _open = kb.transaction().unwrap();
    assert_eq!(code(kb.run("p(1).")), Code::Transaction);
}

#[test]
fn waiting_for_the_writer_can_time_out() {
    let kb = Kb::in_memory_with(Options::new().timeout(Duration::from_millis(30))).unwrap();
    let _open = kb.transaction().unwrap();
    assert_eq!(thread::scope(|scope| scope.spawn(|| code(kb.run("p(1)."))).join().unwrap()), Code::TimedOut);
}

#[test]
fn writers_take_turns_and_readers_see_whole_commits() {
    let kb = with("left(0). right(0).");
    let step = "insert left(N + 1) where N = max(M) { left(M) }. insert right(N) where left(N).";
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| (0..25).for_each(|_| drop(kb.run(step).unwrap())));
            scope.spawn(|| (0..50).for_each(|_| assert_eq!(text(kb.ask("?- left(X), not right(X).")), "")));
        }
    });
    assert_eq!(text(kb.ask("?- N = count { right(_) }.")), "51");
}

#[test]
fn constraints_are_checked_at_every_commit_and_only_there() {
    let kb = with(
        "relation age(who, years). minor(P) :- age(P, A), A < 18. owns(tim, van). :- owns(P, _), minor(P).",
    );
    let error = kb.run("age(tim, 12).").unwrap_err();
    assert!(error.message().contains("P = tim"), "{error}");
    kb.run("age(tim, 12). retract age(tim, _). age(tim, 30).").unwrap();
    assert_eq!(code(kb.run("begin. age(tim, 12). commit. retract age(tim, 12).")), Code::Violation);
    assert_eq!(code(kb.run("minor(P) :- age(P, 30).")), Code::Violation);
    assert_eq!(code(kb.run(":- age(_, A), A > 20.")), Code::Violation);
    kb.run("begin. age(tim, 12). rollback.").unwrap();
}

#[test]
fn removing_a_fact_or_a_rule_can_break_a_constraint() {
    let kb = with("user(ann). staff(ann). @known known(U) :- staff(U). :- user(U), not known(U).");
    for change in ["retract staff(ann).", "retract @known.", "@known other(U) :- staff(U)."] {
        assert_eq!(code(kb.run(change)), Code::Violation, "{change}");
    }
}

#[test]
fn begin_must_pair_up_in_a_run() {
    for program in ["begin. p(1).", "commit.", "begin. commit. rollback."] {
        assert_eq!(code(Kb::in_memory().run(program)), Code::Transaction, "{program}");
    }
}

#[test]
fn a_session_keeps_a_begin_open_through_a_failed_entry() {
    let kb = with("relation p(x). :- p(9).");
    let mut session = kb.session();
    let mut run = |entry: &str| session.run(entry, &mut Vec::new()).map(|()| session.depth());
    assert_eq!(run("p(1). begin. p(2).").unwrap(), 1);
    assert_eq!(text(kb.ask("?- p(X).")), "1");
    assert_eq!(run("p(9).").unwrap(), 1);
    assert_eq!(code(run("commit.")), Code::Violation);
    assert_eq!(code(run("retract p(9). commit. ?- q.")), Code::UnknownRelation);
    assert_eq!(text(kb.ask("?- p(X).")), "1");
    assert_eq!(run("retract p(9). commit. begin. p(3).").unwrap(), 1);
    assert_eq!(text(session.snapshot().ask("?- p(X).")), "1 2 3");
    drop(session);
    kb.run("p(4).").unwrap();
    assert_eq!(text(kb.ask("?- p(X).")), "1 2 4");
}

#[test]
fn a_snapshot_can_ask_what_if_but_not_change() {
    let snapshot = with("p(1).").snapshot();
    assert_eq!(text(snapshot.ask("begin. p(2). ?- p(X). rollback.")), "1 2");
    assert_eq!(code(snapshot.run("p(2).")), Code::ReadOnly);
}

#[test]
fn only_a_change_is_a_commit() {
    let kb = with("p(1). q(X) :- p(X).");
    kb.run("p(1). q(Y) :- p(Y). retract p(7). begin. p(2). rollback. ?- q(X).").unwrap();
    assert_eq!(kb.snapshot().commit(), 1);
}

#[test]
fn changes_are_confirmed_in_order() {
    let outcomes = with("p(1).")
        .run("p(1). p(2). @r q(X) :- p(X). @r q(X) :- p(X), X > 1. retract p(_). drop q.")
        .unwrap();
    let change =
        |outcome| if let Outcome::Change(change) = outcome { Some(change.to_string()) } else { None };
    let told: Vec<_> = outcomes.into_iter().filter_map(change).collect();
    let dropped = "dropped q: removed 1 rule (@r), 1 relation (q)";
    assert_eq!(
        told,
        ["added 1 fact to p", "added rule @r", "replaced rule @r", "retracted 2 facts from p", dropped]
    );
}

#[test]
fn typed_columns_hold_however_facts_arrive() {
    let kb = with("relation age(who: text, years: int). old(ann, 1.5).");
    for program in [
        "age(ann, 1.5).",
        "age(ann, null).",
        "insert age(P, A) where old(P, A).",
        "relation old(who, years: int).",
    ] {
        assert_eq!(code(kb.run(program)), Code::WrongType, "{program}");
    }
    assert_eq!(code(kb.insert("age", [(1, 2)])), Code::WrongType);
}

#[test]
fn cancelling_stops_one_handle_and_changes_nothing() {
    let (kb, cancel) = (with("p(1)."), Cancel::default());
    let stoppable = kb.with_canceller(cancel.clone());
    let endless = "p(2). ?- N = count { X in 1..100000, Y in 1..100000, X * Y mod 7 = 9 }.";
    let running = thread::spawn(move || code(stoppable.run(endless)));
    thread::sleep(Duration::from_millis(30));
    cancel.cancel();
    assert_eq!(running.join().unwrap(), Code::Cancelled);
    assert_eq!(text(kb.ask("?- p(X).")), "1");
}
