use crate::files::Attached;
use crate::value::Value;
use std::{path::PathBuf, sync::Arc};

/// Statements to run, with their parameters and their owner. Plain text converts to one.
///
/// ```
/// use sorites::{Kb, Script};
///
/// let kb = Kb::in_memory();
/// kb.run(Script::named("policy", "may(editor, read). may(editor, delete)."))?;
/// kb.run(Script::named("policy", "may(editor, read)."))?;
/// let actions = kb.ask(Script::text("?- may($role, Action).").set("role", "editor"))?;
/// assert_eq!(actions.to_vec::<&str>()?, ["read"]);
/// # Ok::<(), sorites::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Script {
    pub(crate) input: Input,
    pub(crate) parameters: Vec<(String, Value)>,
    pub(crate) append: bool,
    pub(crate) first_line: usize,
    /// If it is set, the disk is out of reach.
    pub(crate) attached: Option<Arc<Attached>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Input {
    File(PathBuf),
    Text { text: String, title: String, is_source: bool },
}

impl Script {
    /// Text that owns nothing: what it states stays until it is retracted or dropped.
    pub fn text(text: impl Into<String>) -> Script {
        Script::titled("<input>", text)
    }

    /// Like [`text`](Self::text), with a title for messages to use.
    pub fn titled(title: impl Into<String>, text: impl Into<String>) -> Script {
        Script::new(Input::Text { text: text.into(), title: title.into(), is_source: false })
    }

    /// Text that owns what it states: running another under the same name replaces exactly that.
    pub fn named(name: impl Into<String>, text: impl Into<String>) -> Script {
        Script::new(Input::Text { text: text.into(), title: name.into(), is_source: true })
    }

    /// A file, which owns what it states. The paths in it start in its folder.
    pub fn file(path: impl Into<PathBuf>) -> Script {
        Script::new(Input::File(path.into()))
    }

    /// Gives `$name` a value. It is never read as source.
    pub fn set(mut self, name: impl Into<String>, value: impl Into<Value>) -> Script {
        let name = name.into();
        self.parameters.retain(|(known, _)| *known != name);
        self.parameters.push((name, value.into()));
        self
    }

    /// If true, it replaces nothing and owns nothing, and nor does what it includes or imports.
    pub fn append(mut self, append: bool) -> Script {
        self.append = append;
        self
    }

    /// For text that is part of something longer: the number that messages give its first line.
    pub fn starting_on_line(self, first_line: usize) -> Script {
        Script { first_line, ..self }
    }

    /// Lets it read and write these files, and no others.
    pub(crate) fn confined_to(self, files: Arc<Attached>) -> Script {
        Script { attached: Some(files), ..self }
    }

    fn new(input: Input) -> Script {
        Script { input, parameters: Vec::new(), append: false, first_line: 1, attached: None }
    }
}

impl<T: Into<String>> From<T> for Script {
    fn from(text: T) -> Script {
        Script::text(text)
    }
}
