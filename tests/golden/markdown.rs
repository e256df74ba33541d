//! Finds the programs in a page of the docs.

/// A `prolog` block.
pub struct Example {
    pub line: usize,
    pub program: String,
    pub is_refused: bool,
    /// The `text` block right after it.
    pub output: Option<String>,
}

pub fn examples(page: &str) -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    let mut follows_program = false;
    let mut lines = page.lines().zip(1..);
    while let Some((text, line)) = lines.next() {
        let Some(kind) = text.trim_start().strip_prefix("```") else {
            follows_program &= text.trim().is_empty();
            continue;
        };
        let indent = &text[..text.len() - text.trim_start().len()];
        let inside = lines.by_ref().map(|(text, _)| text).take_while(|text| text.trim() != "```");
        let block = inside.map(|text| format!("{}\n", text.strip_prefix(indent).unwrap_or(text))).collect();
        let is_program = matches!(kind, "prolog" | "prolog refused");
        if is_program {
            examples.push(Example { line, program: block, is_refused: kind != "prolog", output: None });
        } else if kind == "text" && follows_program {
            examples.last_mut().unwrap().output = Some(block);
        }
        follows_program = is_program;
    }
    examples
}
