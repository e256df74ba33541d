//! `completions` and `man`, both made from the command line's grammar.

use super::arguments::Arguments;
use super::render;
use crate::error::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use std::io::{self, Write};
use std::process::ExitCode;

pub fn completions(shell: Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "sorites", &mut script);
    render::reached_reader(io::stdout().write_all(&script)).map(|_| ExitCode::SUCCESS)
}

/// One page, with a section for each command.
pub fn man() -> Result<ExitCode> {
    let write = |out: &mut dyn Write| {
        let page = Man::new(Arguments::command());
        page.render_title(out)?;
        page.render_name_section(out)?;
        page.render_synopsis_section(out)?;
        page.render_description_section(out)?;
        page.render_options_section(out)?;
        for command in Arguments::command().get_subcommands() {
            let (name, mut text) = (command.get_name(), Vec::new());
            let page = Man::new(command.clone().bin_name(format!("sorites {name}")).disable_help_flag(true));
            page.render_synopsis_section(&mut text)?;
            page.render_description_section(&mut text)?;
            page.render_options_section(&mut text)?;
            let text = String::from_utf8_lossy(&text).replace(".SH ", ".SS ");
            write!(out, ".SH \"SORITES {}\"\n{text}", name.to_uppercase())?;
        }
        Ok(())
    };
    render::reached_reader(write(&mut io::stdout().lock())).map(|_| ExitCode::SUCCESS)
}
