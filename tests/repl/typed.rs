use rexpect::process::WaitStatus;
use rexpect::session::{PtySession, spawn_command};
use std::{fs, process::Command};
use tempfile::{TempDir, tempdir};

const UP: &str = "\x1b[A";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
/// What the line editor sends when it starts to read.
const LISTENING: &str = "\x1b[?2004h";

struct Terminal(PtySession);

impl Terminal {
    fn of(command: Command) -> Terminal {
        let mut terminal = Terminal(spawn_command(command, Some(30_000)).unwrap());
        terminal.see(LISTENING);
        terminal
    }

    fn in_memory() -> (Terminal, TempDir) {
        let folder = tempdir().unwrap();
        (Terminal::of(crate::sorites(folder.path(), &["--memory"])), folder)
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
        self
    }

    /// Waits for `text`, and gives what came before it.
    #[track_caller]
    fn see(&mut self, text: &str) -> String {
        self.0.exp_string(text).unwrap()
    }

    /// Types an entry, and gives the screen up to the next prompt.
    #[track_caller]
    fn enter(&mut self, keys: &str) -> String {
        self.press(keys).press("\r").see(LISTENING)
    }

    #[track_caller]
    fn expect(&mut self, keys: &str, wanted: &str) {
        let screen = self.enter(keys);
        assert!(screen.contains(wanted), "{wanted:?} is not in {screen:?}");
    }

    fn leave(mut self, keys: &str) {
        self.press(keys).0.exp_eof().unwrap();
        assert!(matches!(self.0.process().wait().unwrap(), WaitStatus::Exited(_, 0)));
    }
}

#[test]
fn changes_are_confirmed_and_answers_timed() {
    let (mut terminal, _folder) = Terminal::in_memory();
    terminal.expect("edge(a, b). edge(b, c).", "added 2 facts to edge");
    terminal.expect("@two hop(X, Z) :-\redge(X, Y),\r\redge(Y, Z).", "added rule @two");
    terminal.expect("?- hop(a, To).", "\r\nc\r\n1 row\r\n(");
    terminal.leave("quit\r");
}

#[test]
fn a_forgotten_stop_gets_a_hint_and_then_an_error() {
    let (mut terminal, _folder) = Terminal::in_memory();
    terminal.press("p(1)\r").see("end the statement with `.`");
    terminal.expect(".", "added 1 fact");
    terminal.expect("p(2)\r", "does not end with `.`");
    terminal.expect("select * from p;", "SQL");
    terminal.expect("p(X).", "?-");
}

#[test]
fn tab_completes_by_context() {
    let (mut terminal, folder) = Terminal::in_memory();
    fs::create_dir(folder.path().join("data")).unwrap();
    fs::write(folder.path().join("data/$ list.csv"), "Given Name;Age\nann;30\n").unwrap();
    terminal.expect("imp\tta\tperson fr\t\"da\t\t wi\tdeli\t\";\".", "imported 1 fact");
    terminal.expect("?- per\tgi\tName), Big = upp\tNa\t) ord\tBig.", "ANN");
    terminal.expect("@grown adult(P) :- per\tro\tP, ag\t> 17).", "added rule @grown");
    terminal.expect("sh\tad\t.", "@grown adult(P)");
    terminal.expect("retr\t@g\t.", "retracted rule @grown");
    terminal.expect("inc\tgr\t.", "loaded");
    terminal.expect("he\tagg\t", "takings");
}

#[test]
fn ctrl_c_stops_a_statement_or_drops_an_entry_but_not_the_repl() {
    let (mut terminal, _folder) = Terminal::in_memory();
    terminal.enter("n(X) :- X in 1..100000.");
    terminal.press("lost(1). ?- 1 < 2. ?- n(A), n(B), n(C), A * B * C = -1.\r").see("true");
    assert!(terminal.press(CTRL_C).see(LISTENING).contains("interrupted"));
    terminal.press("lost(2,\r").see("go on");
    terminal.press(CTRL_C).see(LISTENING);
    terminal.expect("?- lost(X).", "E201");
    terminal.expect("?- n(7).", "true");
}

#[test]
fn an_open_transaction_shows_in_the_prompt_and_is_not_dropped_unawares() {
    let folder = tempdir().unwrap();
    let mut terminal = Terminal::of(crate::sorites(folder.path(), &[]));
    terminal.enter("p(1). begin.");
    terminal.expect("p(2).", "sorites*> ");
    terminal.expect("p(3, 3).", "E204");
    terminal.expect("commit. begin. p(4).", "committed");
    assert!(terminal.press(CTRL_D).see(LISTENING).contains("a transaction is open"));
    terminal.leave(CTRL_D);
    Terminal::of(crate::sorites(folder.path(), &[])).expect("?- L = list(X) { p(X) }.", "[1, 2]");
}

#[test]
fn history_outlives_the_process_with_whole_entries() {
    let (mut terminal, folder) = Terminal::in_memory();
    terminal.enter("?- X = 6\r* 7.");
    terminal.enter(" secret(1).");
    terminal.leave(CTRL_D);
    Terminal::of(crate::sorites(folder.path(), &["--memory"])).expect(UP, "42");
}

#[test]
fn long_tables_are_cut_unless_asked_otherwise() {
    let (mut terminal, _folder) = Terminal::in_memory();
    terminal.expect("?- X in 1..1500.", "first 100 of 1,500 rows");
    terminal.enter("cut off");
    terminal.expect("?- X in 1..1500.", "1499\r\n1500\r\n1,500 rows");
}

#[test]
fn colour_is_on_unless_it_is_turned_off() {
    let colour = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap();
    let folder = tempdir().unwrap();
    for in_colour in [true, false] {
        let mut command = crate::sorites(folder.path(), &["--memory"]);
        command.env("NO_COLOR", if in_colour { "" } else { "1" });
        let mut terminal = Terminal::of(command);
        for entry in ["?- X = \"a\".", "help", "?- nothing(1)."] {
            assert_eq!(colour.is_match(&terminal.enter(entry)), in_colour, "{entry}");
        }
    }
}

#[test]
fn a_file_that_fails_to_load_leaves_the_prompt_open() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("good.kb"), "p(1).").unwrap();
    let mut terminal = Terminal::of(crate::sorites(folder.path(), &["--memory", "missing.kb", "good.kb"]));
    terminal.expect("?- p(1).", "true");
}

#[test]
fn a_category_is_built_by_answering_questions() {
    let (mut terminal, _folder) = Terminal::in_memory();
    terminal.enter("indexes(s, 1, chess). indexes(s, 2, chess). indexes(s, 2, go). indexes(s, 3, go).");
    terminal.enter("learn games from interest using talkmine.");
    terminal.see("Which keyword are you looking for?");
    terminal.expect("chest", "did you mean chess?");
    terminal.enter("chess");
    terminal.see("Are you interested in go? [yes/no]");
    terminal.expect("y", "no question is left");
    terminal.expect("?- interest(games, go, Answer).", "yes");
    terminal.leave(CTRL_D);
}

#[test]
fn a_consultation_asks_until_it_is_settled() {
    let (mut terminal, _folder) = Terminal::in_memory();
    terminal.enter("relation t(id, sky, wind: number).");
    terminal.enter("m(R, stay) :- t(id: R, sky: rain, wind: > 20). else m(R, go) :- t(id: R).");
    terminal.press("consult m with wind: 30.\r").see("sky? [rain/another]");
    terminal.press("x\r").see("type one of the choices");
    terminal.see("sky?");
    terminal.expect("R", "m(Row, stay) :- t(id: Row, sky: rain, wind: 30).");

    terminal.press("consult m with sky: rain.\r").see("wind?");
    terminal.press("calm\r").see("wind takes a number");
    terminal.see("wind?");
    terminal.expect("-2.5", "settled  go");

    terminal.press("consult m with sky: rain.\r").see("wind?");
    assert!(terminal.press(CTRL_D).see(LISTENING).contains("open"));
    terminal.press("consult m with sky: rain.\r").see("wind?");
    assert!(terminal.press(CTRL_C).see(LISTENING).contains("interrupted"));
    terminal.leave("quit\r");
}

#[cfg(feature = "server")]
#[test]
fn dialogues_are_held_with_a_server() {
    use std::io::{BufRead, BufReader};
    struct Server(std::process::Child);
    impl Drop for Server {
        fn drop(&mut self) {
            _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
    let folder = tempdir().unwrap();
    let mut serve = crate::sorites(folder.path(), &["serve", "--db", "db", "--listen", "127.0.0.1:0"]);
    let mut server = Server(serve.stderr(std::process::Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines();
    let url = log.find_map(|line| line.unwrap().strip_prefix("listening on ").map(String::from)).unwrap();
    let mut terminal = Terminal::of(crate::sorites(folder.path(), &["--connect", &url]));

    terminal.enter("relation t(id, sky, wind: number).");
    terminal.enter("m(R, stay) :- t(id: R, sky: rain, wind: > 20). else m(R, go) :- t(id: R).");
    terminal.press("consult m with sky: rain.\r").see("wind?");
    for wrong in ["calm\r", "gusty\r"] {
        terminal.press(wrong).see("wind takes a number");
        assert!(!terminal.see("wind?").contains("takes"), "a notice came twice");
    }
    terminal.expect("30", "settled  stay");

    terminal.enter("include talkmine. indexes(s, 1, chess). indexes(s, 1, go). indexes(s, 2, go).");
    let learn = "learn games from interest using talkmine with adapt: true.\r";
    terminal.press(learn).see("looking for?");
    terminal.press("chess\r").see("interested in go?");
    assert!(terminal.press(CTRL_C).see(LISTENING).contains("interrupted"));
    terminal.expect("?- interest(games, K, _).", "no rows");
    terminal.press(learn).see("looking for?");
    terminal.press("chess\r").see("interested in go?");
    terminal.expect("y", "no question is left");
    terminal.expect("?- interest(games, K, yes), used(Use, s, K, 1).", "2 rows");
    terminal.leave(CTRL_D);
}
