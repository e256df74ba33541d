//! Which statements can run while relations are derived on a cluster.

use super::entry::{Entry, Text};
use crate::base::script::Input;
use crate::base::{Kb, Script};
use crate::error::{Code, Error, Place, Result};
use crate::files::Origin;
use crate::syntax::{self, ast::StatementKind};
use std::collections::HashSet;

/// The others search through whole relations in this process.
pub(super) fn admit(statement: &StatementKind, place: &Place) -> Result<()> {
    use StatementKind::*;
    let states = matches!(statement, Fact(_) | Rule(_) | Constraint { .. } | Law { .. } | Rough(_));
    let loads =
        matches!(statement, Declare { .. } | Import(_) | IncludeFile(_) | IncludeLibrary(_) | Owner { .. });
    let changes = matches!(
        statement,
        Insert { .. } | Retract { .. } | RetractRule(_) | DropRelation(_) | DropSource(_)
    );
    if states
        || loads
        || changes
        || matches!(statement, Query(_) | Export { .. } | Show(_) | Begin | Commit | Rollback)
    {
        return Ok(());
    }
    let keyword = place.text().split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default();
    Err(Error::new(Code::NotOnCluster, format!("`{keyword}` cannot run on a cluster"))
        .at(place.clone(), "needs its relations in one process")
        .with_help(
            "run it without `--cluster`; `export` or `insert` can keep what the cluster derives for it",
        ))
}

impl Kb {
    /// Fails if a statement of the script, or of a file that it includes, cannot run on a cluster. Any other
    /// fault is left for the run to meet.
    pub(crate) fn admit_to_cluster(&self, script: &Script) -> Result<()> {
        // A pipe can be read only once.
        if matches!(&script.input, Input::File(path) if !path.is_file()) {
            return Ok(());
        }
        let Ok(Entry { text, parameters, .. }) = Entry::read(script.clone(), &self.context) else {
            return Ok(());
        };
        let parameter =
            |name: &str| parameters.iter().find(|(known, _)| known == name).map(|it| it.1.clone());
        let (state, mut seen, mut texts) = (self.state(), HashSet::new(), vec![text]);
        while let Some(Text { source, folder, .. }) = texts.pop() {
            for statement in syntax::statements(&source).map_while(Result::ok) {
                admit(&statement.kind, &Place::new(&source, statement.span))?;
                let StatementKind::IncludeFile(path) = &statement.kind else { continue };
                let Ok(path) = state.catalog.constant(path, &source, &parameter) else { continue };
                let files = path.as_str().and_then(|path| Origin::Folder(&folder).find(path).ok());
                for file in files.into_iter().flatten().map(|file| folder.join(file)) {
                    if file.is_file() && seen.insert(file.canonicalize().ok()) {
                        texts.extend(Text::read(&file, self.context.reach(None), &self.context.job()).ok());
                    }
                }
            }
        }
        Ok(())
    }
}
