use super::parse;
use std::fmt::Write;

const MISTAKES: &[&str] = &[
    "p(a)",
    "p(a)\nq(b).",
    "p(a) q(b).",
    "p(X) :- q(X)\nr(a).",
    "p(X) :- q(X)\n    r(X).",
    "p(X) :- q(X) r(X).",
    "?- p(X)\n?- q(X).",
    "show",
    "begin\np(a).",
    "show p\nq(a).",
    "p(X) :- q(X),.",
    "p(X) :- q(X),\nr(X) :- s(X).",
    "p(X) :- .",
    "p(a,).",
    "p(a)..",
    "p(X) :- q(X). , r(X).",
    "p(X) <- q(X), not r(X).",
    "p(X) := q(X).",
    "p(X) : - q(X).",
    "p(X) : q(X).",
    "q(X) -> p(X).",
    "p(X) if q(X).",
    "?- X == 1.",
    "?- X =< 1.",
    "?- X <> 1.",
    "?- X \\= 1.",
    "?- X ≥ 1.",
    "?- X is 1 + 2.",
    "?- p(X), !q(X).",
    "?- \\+ q(a).",
    "?- p(X); q(X).",
    "?- p(X) && q(X).",
    "?- p(X) AND q(X).",
    "?- NOT p(a).",
    "?- X not in {a}.",
    "?- 1 < X < 3.",
    "?- X = 2 ^ 3.",
    "?- p(X), X % 2 = 0.",
    "?- a <=> b <=> c.",
    "?- p(a or b).",
    "?- p(X) where X > 1.",
    "?- X = not a.",
    "? p(X).",
    "p(X)?",
    "?- p(?x).",
    "?- N = count : { p(_) }.",
    ".decl edge(a: number, b: symbol)",
    ".input edge",
    "relation edge(a: symbol).",
    "relation edge(From, To).",
    "SELECT * FROM edge;",
    "insert into edge values (1, 2).",
    "delete edge(a, b).",
    "p(“ann”).",
    "p(ann@example.com).",
    "p(\"ann).",
    "p(\"ann, \"bob\").",
    "p('it's').",
    "p(\"C:\\dir\").",
    "p(\"\\u00e9\").",
    "/* open",
    "# note",
    "p(a, [b).",
    "p(a.",
    "p(a :- q(a).",
    "p(a)).",
    "Parent(ann, bob).",
    "?- p(Name: N).",
    "p(Ann Lee).",
    "ann likes bob.",
    "p(in).",
    "p(not).",
    "?- X = mod(7, 2).",
    "p(2nd).",
    "p(.5).",
    "p(2.9.1).",
    "p(12:30).",
    "p(1e999).",
    "p(ann@example).",
    "p(\u{7}).",
    "p(€).",
    "improt table t from \"t.csv\".",
    "Show edge.",
    "import t from \"t.csv\".",
    "import csv t from \"t.csv\".",
    "import table t from t.csv.",
    "import table t form \"t.csv\".",
    "export t.",
    "drop old.kb.",
    "include lib/a.kb.",
    "show edge(X, Y).",
    "?- p(X) order X.",
    "?- p(X) order by x.",
    "?- p(X) limit 2.5.",
    "?- p(X) limit 1 order by X.",
    "@l ?- p(X).",
    "@l.",
    "abduce wet.",
    "why p(a,).",
    "p(N) :- N = sum X : { q(X) }.",
    "?- p(X), X like \"a%\".",
    "?- p(X), Y = X band 3.",
    "?- N = count(distinct X) { p(X) }.",
];

#[test]
fn each_mistake_gets_its_own_advice() {
    let mut report = String::new();
    for mistake in MISTAKES {
        let error = parse(mistake).expect_err(mistake);
        assert!(error.related().is_empty(), "{mistake} is reported twice");
        let (place, help) = (error.place().unwrap(), error.help().unwrap());
        let (before, rest) = mistake.split_at(place.span.start as usize);
        let marked = format!("{before}⟦{}⟧{}", place.text(), &rest[place.text().len()..]);
        writeln!(
            report,
            "{}\n    {} {error}\n    {help}",
            marked.replace('\n', "⏎").replace('\u{7}', "␇"),
            error.code()
        )
        .unwrap();
    }
    insta::assert_snapshot!(report);
}

#[test]
fn one_run_reports_several_errors_but_not_a_flood() {
    let error = parse("p(a.b).\nfine(1).\nq(X) :- X == 1.\nr(\"\\d\").\n").unwrap_err();
    let lines: Vec<_> =
        [&error].into_iter().chain(error.related()).map(|error| error.place().unwrap().line()).collect();
    assert_eq!(lines, [1, 3, 4]);
    assert_eq!(parse(&"p(,).\n".repeat(1000)).unwrap_err().related().len(), 9);
}
