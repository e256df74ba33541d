use super::{formatted, generate, statements};

#[test]
fn an_untidy_file_is_laid_out() {
    insta::assert_snapshot!(formatted(include_str!("untidy.txt")));
}

#[test]
fn line_ends_are_kept_and_nothing_stays_nothing() {
    assert_eq!(formatted("\u{feff}p(a) .\r\n\r\n\r\n% b \r\n"), "p(a).\r\n\r\n% b\r\n");
    assert_eq!(formatted(" \n\n"), "");
}

#[test]
fn formatting_moves_only_space_and_settles_at_once() {
    let ink = |text: &str| text.replace(char::is_whitespace, "");
    for program in generate::programs(3000) {
        let once = formatted(&program);
        assert_eq!(ink(&once), ink(&program));
        assert_eq!(statements(&once), statements(&program), "{program}");
        assert_eq!(formatted(&once), once, "{program}");
    }
}

#[test]
fn mixed_line_ends_settle_at_once() {
    for text in ["p\r\n(/* a\nb */ 1).\n", "p. /* a\r\n\nb */\n"] {
        let once = formatted(text);
        assert_eq!(formatted(&once), once);
    }
}
