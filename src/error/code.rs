use std::fmt;

macro_rules! codes {
    ($($name:ident = $number:literal, $meaning:literal;)*) => {
        /// The kind of an error or warning. It prints as `E201` or `W901`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $meaning] $name = $number,)*
        }

        impl Code {
            /// Every code, in order.
            pub const ALL: &[Code] = &[$(Code::$name,)*];

            /// What the code stands for, in one sentence.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Code::$name => $meaning,)*
                }
            }
        }
    };
}

codes! {
    Syntax = 101, "The text does not follow the grammar.";
    BadLiteral = 102, "A number, a quoted text or an escape is malformed.";
    Misplaced = 103, "A construct stands where it has no meaning.";
    TooComplex = 104, "A statement is nested too deeply, or is too large.";

    UnknownRelation = 201, "A relation was never declared, stated, imported or defined.";
    UnknownFunction = 202, "No function has this name.";
    UnknownColumn = 203, "The relation has no such column.";
    WrongArity = 204, "A relation or function has the wrong number of arguments.";
    Unbound = 205, "Nothing gives a variable its value.";
    Unstratified = 206, "A relation depends on itself through `not`, `else` or an aggregate.";
    BadAggregate = 207, "An aggregate is used in a way that has no one meaning.";
    BadDeclaration = 208, "A declaration is malformed, or conflicts with what is known.";
    BadParameter = 209, "A parameter has no value, or stands in a stored rule.";
    BadOption = 210, "An option is unknown, or has the wrong kind of value.";
    UnknownName = 211, "No rule, source or library has this name.";
    BadRough = 212, "A rough statement, or the cut that it is over, is malformed.";

    Fault = 301, "Arithmetic or a function failed for a match.";
    WrongType = 302, "A value does not fit its column or its Rust type.";
    Violation = 303, "A commit would make a constraint's body true.";
    Disagreement = 304, "The reference evaluator gave another answer.";
    NoProof = 305, "A fact cannot be explained in the way that was asked.";
    Contradiction = 306, "A fact and its denial would both hold.";

    OutOfMemory = 401, "The memory limit was reached.";
    TimedOut = 402, "The time limit was reached.";
    Cancelled = 403, "The statement was interrupted.";
    Endless = 404, "A recursion does not come to an end.";
    TooManyCases = 405, "A search by cases, or for explanations, passes its limit.";

    Io = 501, "A file cannot be read or written.";
    BadData = 502, "A data file is malformed or ambiguous.";
    BadEncoding = 503, "A file is not text in the expected encoding.";
    UnknownFormat = 504, "A file's format is not one that can be read or written.";
    IncludeCycle = 505, "A file includes itself.";

    NotStated = 601, "A fact that is only derived cannot be retracted.";
    InUse = 602, "Other rules depend on the relation.";
    Transaction = 603, "`begin`, `commit` and `rollback` do not pair up.";
    ReadOnly = 604, "A change was asked of something that can only be read.";

    BadRequest = 611, "An HTTP request is malformed, or names nothing that the server has.";
    Unauthorized = 612, "A request lacks a token that the server knows.";
    Foreign = 613, "A request is for another host, or comes from another site's page.";
    TooLarge = 614, "A request is larger than the server takes.";
    Busy = 615, "The server has no room for the request just now, or is stopping.";
    Unreachable = 616, "A server cannot be reached, or its reply cannot be read.";
    CannotServe = 617, "The server cannot start as it was asked to, or has failed.";

    StoreLocked = 701, "Another process holds the store.";
    StoreDamaged = 702, "The store is damaged.";
    StoreVersion = 703, "The folder is not a store that this version can open.";
    StoreIo = 704, "The store cannot be read or written.";

    WorkerLost = 771, "A worker of the cluster cannot be reached, or was lost.";
    WorkerRefused = 772, "A worker and its caller differ in their token or their version.";
    NotOnCluster = 773, "A statement cannot run on a cluster.";

    CannotLearn = 801, "Nothing can be learned from this data, or these rules are not a model.";

    Singleton = 901, "A named variable is used only once.";
    OddFact = 902, "A fact looks meant as something else.";
    LowerCaseVariable = 903, "Lower-case words look meant as variables.";
    KindMismatch = 904, "A join or comparison is between columns that never hold the same kind.";
    NotYetKnown = 905, "A rule reads a relation that must be stated elsewhere before the rule can be asked.";
    NeverFires = 906, "A rule can never give a fact.";
    Subsumed = 907, "Another rule gives all that a rule gives.";
}

impl Code {
    /// Whether the program runs all the same.
    pub fn is_warning(self) -> bool {
        self as u16 >= 900
    }

    /// Whether work was stopped from outside, so that it says nothing about the program.
    pub fn is_interruption(self) -> bool {
        matches!(self, Code::TimedOut | Code::Cancelled)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_warning() { 'W' } else { 'E' }, *self as u16)
    }
}
