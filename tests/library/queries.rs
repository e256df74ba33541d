use super::{code, text};
use sorites::{Code, Fault, Kb, Options, Prepared, Script, Snapshot, Value};

fn ask<const N: usize>(snapshot: &Snapshot, query: &Prepared, parameters: [(&str, Value); N]) -> Vec<i64> {
    snapshot.query(query, parameters).unwrap().read().map(Result::unwrap).collect()
}

#[test]
fn a_prepared_query_follows_facts_and_rules_and_old_snapshots_stay() {
    let kb = Kb::in_memory();
    kb.run("edge(1, 2). edge(2, 3). @near near(X, Y) :- edge(X, Y).").unwrap();
    let (query, first) = (kb.prepare("?- near($from, To).").unwrap(), kb.snapshot());
    kb.run("edge(1, 4).").unwrap();
    let second = kb.snapshot();
    kb.run("@near near(X, Y) :- edge(X, _), Y = X * 10.").unwrap();
    for (snapshot, expected) in
        [(&first, &[2][..]), (&kb.snapshot(), &[10]), (&second, &[2, 4]), (&first, &[2])]
    {
        assert_eq!(ask(snapshot, &query, [("from", 1.into())]), expected);
    }
    kb.run("drop near.").unwrap();
    assert_eq!(code(kb.snapshot().query(&query, [("from", 1.into())])), Code::UnknownRelation);
}

#[test]
fn a_prepared_query_follows_a_rule_that_its_caller_binds() {
    let kb = Kb::in_memory();
    kb.run("n(1). n(5). @cut below(X, Cap) :- n(X), X < Cap.").unwrap();
    let query = kb.prepare("below(X, $cap)").unwrap();
    assert_eq!(ask(&kb.snapshot(), &query, [("cap", 5.into())]), [1]);
    kb.run("@cut below(X, Cap) :- n(X), X <= Cap.").unwrap();
    assert_eq!(ask(&kb.snapshot(), &query, [("cap", 5.into())]), [1, 5]);
    kb.run("below(0, 5).").unwrap();
    assert_eq!(ask(&kb.snapshot(), &query, [("cap", 5.into())]), [0, 1, 5]);
}

#[test]
fn order_and_limit_may_be_prepared() {
    let kb = Kb::in_memory();
    kb.insert("n", 1..=9).unwrap();
    let query = kb.prepare("n(X), X < $below, X != $below - 1 order by X desc limit $top").unwrap();
    assert_eq!(ask(&kb.snapshot(), &query, [("top", 2.into()), ("below", 7.into())]), [5, 4]);
    assert_eq!(ask(&kb.snapshot(), &query, [("below", 4.into()), ("top", 1.into())]), [2]);
    assert_eq!(code(kb.snapshot().query(&query, [("top", 1.into())])), Code::BadParameter);
}

#[test]
fn only_one_sound_query_can_be_prepared() {
    let kb = Kb::in_memory();
    kb.run("p(1).").unwrap();
    assert_eq!(code(kb.prepare("p(X). drop p.")), Code::Misplaced);
    assert_eq!(code(kb.prepare("q(X)")), Code::UnknownRelation);
    assert_eq!(code(kb.prepare("p(X")), Code::Syntax);
}

#[test]
fn a_parameter_is_a_value_and_never_source() {
    let (kb, trick) = (Kb::in_memory(), r#"x"). admin(eve). user("y"#);
    kb.run(Script::text("user($name).").set("name", trick)).unwrap();
    assert_eq!(kb.ask("?- user(U).").unwrap().to_vec::<&str>().unwrap(), [trick]);
    assert_eq!(
        code(kb.run(Script::text("mine(U) :- user(U), U = $name.").set("name", 1))),
        Code::BadParameter
    );
    assert_eq!(code(kb.run("?- user($name).")), Code::BadParameter);
}

#[test]
fn rules_call_registered_functions() {
    let half = |arguments: &[Value]| match arguments[0].as_i64() {
        Some(number) if number % 2 == 0 => Ok((number / 2).into()),
        _ => Err(Fault::new(format!("{} is not even", arguments[0]))),
    };
    let small = |arguments: &[Value]| Ok((arguments[0] < 5.into()).into());
    let kb =
        Kb::in_memory_with(Options::new().function("half", 1, half).function("small", 1, small)).unwrap();
    kb.run("n(4). n(10). n(null). halved(half(X)) :- n(X).").unwrap();
    assert_eq!(text(kb.ask("?- halved(X).")), "null 2 5");
    assert_eq!(text(kb.ask("?- n(X), small(X).")), "4");
    assert!(kb.ask("n(3). ?- halved(X).").unwrap_err().message().contains("3 is not even"));
    assert_eq!(code(kb.ask("?- X = half(2, 4).")), Code::WrongArity);
    assert_eq!(code(Kb::in_memory_with(Options::new().function("abs", 1, half))), Code::BadDeclaration);
}

#[test]
fn an_error_has_a_code_a_place_and_a_way_out() {
    let error = Kb::in_memory().run(Script::titled("rules", "blocked(ann).\n?- bloked(X).")).unwrap_err();
    assert_eq!((error.code().to_string().as_str(), error.help()), ("E201", Some("did you mean `blocked`?")));
    assert_eq!(error.place().unwrap().to_string(), "rules:2");
}

#[test]
fn a_statement_that_comes_again_with_other_parameters_has_its_own_answers_and_errors() {
    let kb = Kb::in_memory();
    kb.run("n(6). share(N / D, D) :- n(N), D in 1..3.").unwrap();
    let ask = |title: &str, by: i32| {
        kb.ask(sorites::Script::titled(title, "?- share(_S, 2), Each = _S / $by.").set("by", by))
    };
    assert_eq!(ask("first", 3).unwrap().to_vec::<f64>().unwrap(), [1.0]);
    kb.run("n(12).").unwrap();
    assert_eq!(ask("second", 2).unwrap().to_vec::<f64>().unwrap(), [1.5, 3.0]);
    assert_eq!(ask("third", 0).unwrap_err().place().unwrap().source.name(), "third");
}
