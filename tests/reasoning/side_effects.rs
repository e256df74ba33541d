//! The library `side_effects`, on Spuler and Sajeev's programs and on the cases that they only describe.

use sorites::Kb;

const PAPER: &str = include_str!("../../examples/side_effects.kb");

/// Each query with its rows.
#[track_caller]
fn assert_gives(program: &str, expected: &[(&str, &str)]) {
    let kb = Kb::in_memory();
    kb.run(format!("include side_effects. {program}")).unwrap();
    let row = |row: sorites::Row| row.values().map(|value| value.to_string()).collect::<Vec<_>>().join(",");
    for (query, rows) in expected {
        assert_eq!(
            kb.ask(format!("?- {query}.")).unwrap().rows().map(row).collect::<Vec<_>>().join(" "),
            *rows,
            "{query}"
        );
    }
}

#[test]
fn the_papers_tables_come_out() {
    assert_gives(
        PAPER,
        &[
            // Tables 1 and 2
            ("own_effect(F, Kind, What), F in {f1, f2, f3}", "f1,io,input f1,reference,a"),
            ("indirect(F, G)", "f1,f3 f3,f1"),
            ("suspect(F), F in {f1, f2, f3}", "f1 f3"),
            // Tables 3 and 4
            ("suspect(F), F in {outer, inner}", "inner outer"),
            ("effect(F, Kind, What), F in {outer, inner}", "inner,nonlocal,y"),
            ("pure(F)", "f2 outer"),
            // Figure 9
            ("effect(f, Kind, What)", "pointer,a"),
            ("call_has_effect(Site)", r#""f1(x) in f3" "f3 in f1" "inner in outer""#),
        ],
    );
}

#[test]
fn an_effect_counts_though_a_call_may_not_reach_it() {
    // Figure 5, and the function of Section 4
    let program = "function(f). parameter(f, 1, a, value). assigns(f, x). function(g). performs(g, output).";
    assert_gives(program, &[("effect(F, Kind, What)", "f,nonlocal,x g,io,output")]);
}

#[test]
fn names_are_resolved_where_they_are_written() {
    let program = "function(F) :- F in {set, shadow, count, user}. assigns(set, x).
        local(shadow, x). call(1, shadow, set). static(count, n). assigns(count, n). call(2, user, count).";
    let effects = "count,static,n set,nonlocal,x shadow,nonlocal,x user,static,n";
    assert_gives(program, &[("effect(F, Kind, What)", effects)]);
}

#[test]
fn a_reference_parameter_changes_what_each_caller_passes() {
    let program = "function(F) :- F in {inc, own, global, relay, copy, turn}.
        parameter(inc, 1, n, reference). parameter(inc, 2, by, value). assigns(inc, n). assigns(inc, by).
        call(F, F, inc) :- F in {own, global, relay, copy}. argument(F, 1, v) :- call(F, _, inc).
        argument(own, 2, g). local(own, v). parameter(relay, 1, v, reference). parameter(copy, 1, v, value).
        parameter(turn, 1, a, reference). parameter(turn, 2, b, reference). assigns(turn, a).
        call(again, turn, turn). argument(again, 1, b). argument(again, 2, a).";
    let effects = "global,nonlocal,v inc,reference,n relay,reference,v turn,reference,a turn,reference,b";
    assert_gives(program, &[("effect(F, Kind, What)", effects), ("pure(F)", "copy own")]);
}

#[test]
fn a_pointer_changes_what_it_was_taken_from() {
    let program = "function(F) :- F in {poke, own, global, chain}.
        parameter(poke, 1, p, value). assigns_through(poke, p).
        call(F, F, poke) :- F in {own, global, chain}. argument(F, 1, q) :- call(F, _, _). local(F, q) :- call(F, _, _).
        local(own, v). takes_address(own, q, v). takes_address(global, q, v).
        local(chain, r). copies(chain, q, r). copies(chain, r, head).";
    assert_gives(
        program,
        &[("effect(F, Kind, What)", "chain,pointer,head global,nonlocal,v poke,pointer,p")],
    );
}

#[test]
fn what_cannot_be_followed_is_never_pure() {
    let program = "function(F) :- F in {a, b, c, d, set}. call(1, a, printf).
        parameter(set, 1, out, reference). copies(set, out, g). call(2, b, set).
        local(c, p). call(3, c, set). argument(3, 1, p). assigns_through(c, p).
        local(d, p). receives(d, p). assigns_through(d, p).";
    let unknown = "a,printf b,set c,p d,p";
    assert_gives(program, &[("effect(F, unknown, What)", unknown), ("pure(F) or pure_call(F)", "")]);
    for wrong in ["parameter(f, 1, a, var).", "call(1, f, g). call(1, h, g).", "argument(1, 1, x)."] {
        let error = Kb::in_memory().run(format!("include side_effects. {wrong}")).unwrap_err();
        assert_eq!(error.code(), sorites::Code::Violation, "{wrong}");
    }
}
