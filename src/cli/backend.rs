//! Where a command's statements run: here, or on a server.

use super::arguments::Common;
use super::remote::Remote;
use super::render::{Console, Told};
use crate::base::{Kb, Script, Session};
use crate::error::Result;
use crate::program::Catalog;

pub enum Backend<'a> {
    Local(Box<Session<'a>>),
    Remote(Box<Remote>),
}

impl<'a> Backend<'a> {
    /// With `--connect`, `kb` is empty, and lends only its flag for Ctrl-C.
    pub fn new(kb: &'a Kb, common: &Common) -> Backend<'a> {
        match &common.connect {
            Some(url) => Backend::Remote(Remote::new(url, common, kb.canceller()).into()),
            None => Backend::Local(kb.session().into()),
        }
    }

    pub fn run(&mut self, script: Script, may_stay_open: bool, console: &mut Console) -> Result<Told> {
        console.attend(|console| match self {
            Backend::Local(session) => session.run_leaving(script, may_stay_open, console),
            Backend::Remote(remote) => remote.run(script, may_stay_open, console),
        })
    }

    pub fn check(&mut self, scripts: Vec<Script>, console: &mut Console) -> Result<Told> {
        console.attend(|console| match self {
            Backend::Local(session) => session.snapshot().check(scripts, console),
            Backend::Remote(remote) => remote.check(scripts, console),
        })
    }

    /// How many `begin.`s are open.
    pub fn depth(&self) -> usize {
        match self {
            Backend::Local(session) => session.depth(),
            Backend::Remote(remote) => remote.depth(),
        }
    }

    /// What Tab completes from.
    pub fn catalog(&mut self) -> Result<Catalog> {
        match self {
            Backend::Local(session) => Ok(session.snapshot().state().catalog.clone()),
            Backend::Remote(remote) => remote.catalog(),
        }
    }
}
