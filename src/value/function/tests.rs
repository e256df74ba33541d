use super::Function;
use crate::value::{List, Number, Value};

fn number(text: &str) -> Value {
    Value::Number(Number::parse(text).unwrap())
}

fn call(name: &str, arguments: &[Value]) -> String {
    match Function::builtin(name).unwrap().apply(arguments) {
        Ok(value) => value.to_string(),
        Err(fault) => fault.to_string(),
    }
}

fn awkward_values() -> Vec<Value> {
    let numbers = ["0", "-1", "2", "0.5", "-1e300", "9223372036854775807", "-9223372036854775808"];
    let texts =
        ["", "é\u{1b}", "(", "%", "%s %Q %Z %255Y", "9999-12-31T23:59:59-23:00", "-009999-01-01", "1.é"];
    let lists = [vec![], vec![Value::Null, "a".into(), 1.into()]];
    (numbers.into_iter().map(number))
        .chain([number(&"9".repeat(400)), Value::Null, true.into()])
        .chain(texts.map(Value::from))
        .chain(lists.map(|items| Value::List(List::new(items).unwrap())))
        .collect()
}

#[test]
fn any_arguments_give_a_value_or_a_short_fault_that_names_the_call() {
    let values = awkward_values();
    for function in Function::builtins() {
        let name = function.name();
        let sees_null = name.starts_with("is_") || ["type_of", "coalesce", "nullif"].contains(&name);
        for arity in function.arity().take_while(|&arity| arity <= 3) {
            for choice in 0..values.len().pow(arity as u32) {
                let pick = |at| values[choice / values.len().pow(at as u32) % values.len()].clone();
                let arguments: Vec<_> = (0..arity).map(pick).collect();
                let result = function.apply(&arguments).map_err(|fault| fault.to_string());
                if !sees_null && arguments.contains(&Value::Null) {
                    assert_eq!(result, Ok(Value::Null), "{name}");
                } else if let Err(fault) = result {
                    assert!(fault.starts_with(&format!("`{name}(")), "{fault}");
                    assert!(fault.len() < 500 && !fault.contains(char::is_control), "{fault}");
                }
            }
        }
    }
}

#[test]
fn names_are_distinct_and_arities_are_checked() {
    assert!(Function::builtins().is_sorted_by(|a, b| a.name() < b.name()));
    assert_eq!(call("abs", &[1.into(), 2.into()]), "`abs` cannot take 2 arguments");
}

#[test]
fn faults_say_what_is_wrong() {
    assert_eq!(call("upper", &[1.into()]), "`upper(1)` needs text");
    assert_eq!(call("sqrt", &[(-1).into()]), "`sqrt(-1)` has no finite result");
    assert_eq!(call("min", &[1.into(), "a".into()]), "`min(1, a)` compares different kinds of value");
    assert_eq!(
        call("matches", &["a".into(), "(".into()]),
        r#"`matches(a, "(")` has a bad pattern: unclosed group"#
    );
    assert_eq!(call("make_date", &[2026.into(), 2.into(), 29.into()]), "`make_date(2026, 2, 29)` is no date");
    assert_eq!(
        call("abs", &["a".repeat(999).as_str().into()]),
        format!("`abs({}…)` needs a number", "a".repeat(60))
    );
}

#[test]
fn results_past_the_limits_are_refused() {
    let long = Value::from("a".repeat(1 << 20).as_str());
    let many = Value::List(List::new(vec![long.clone(); 100]).unwrap());
    for (name, arguments) in [
        ("repeat", vec![long.clone(), 65.into()]),
        ("lpad", vec!["a".into(), i64::MAX.into()]),
        ("replace", vec![long.clone(), "a".into(), long.clone()]),
        (
            "regex_replace",
            vec!["a".repeat(999).as_str().into(), "a+".into(), "$0".repeat(99_999).as_str().into()],
        ),
        ("concat", vec![long; 65]),
        ("join", vec![many, "".into()]),
    ] {
        assert!(call(name, &arguments).ends_with("more than 64 MiB of text"), "{name}");
    }
    assert_eq!(call("pow", &[10.into(), 9_999.into()]).len(), 10_000);
    assert!(call("pow", &[10.into(), 10_000.into()]).ends_with("more than 10000 digits"));
    assert_eq!(call("pow", &[(-1).into(), i64::MAX.into()]), "-1");
}

#[test]
fn rounding_follows_the_written_digits() {
    for (value, places, rounded) in [
        ("1.005", 2, "1.01"),
        ("-0.004", 2, "0"),
        ("1.5e-7", 7, "2e-7"),
        ("0.1", i64::MAX, "0.1"),
        ("-15", -1, "-20"),
        ("15", i64::MIN, "0"),
        ("1.26e300", -299, "1.3e300"),
    ] {
        assert_eq!(call("round", &[number(value), places.into()]), rounded);
    }
}

#[test]
fn spellings_of_one_version_are_equal() {
    for spelling in ["V1.2.0", "1.2+build.5", "1.02.0.RELEASE", "1.2-Final"] {
        assert_eq!(call("version", &[spelling.into()]), call("version", &["1.2".into()]));
    }
    for text in ["", "1..2", "1.", "1-", ".1", "latest", "1.0 beta"] {
        assert_eq!(call("is_version", &[text.into()]), "false", "{text}");
    }
}

#[test]
fn the_manual_has_an_example_of_every_function() {
    let manual = include_str!("../../../docs/functions.md");
    for name in Function::builtins().iter().map(Function::name) {
        assert!(manual.contains(&format!("\n| `{name}(")), "{name} has no example");
    }
}
