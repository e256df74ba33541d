//! What other languages call the built-in functions. These names are only for suggestions.

use super::Function;

impl Function {
    /// The name of the built-in function or aggregate that is known elsewhere as `name`.
    pub fn known_elsewhere_as(name: &str) -> Option<&'static str> {
        Some(match name {
            "len" | "strlen" | "size" | "char_length" => "length",
            "cat" => "concat",
            "substring" => "substr",
            "strip" => "trim",
            "find" | "index" | "instr" | "position" | "strpos" => "index_of",
            "match" | "like" | "regex" | "regexp" | "regexp_like" | "regexp_matches" | "regex_match" => {
                "matches"
            }
            "mean" | "average" => "avg",
            "group_concat" | "string_agg" | "array_agg" | "collect" => "list",
            "least" => "min",
            "greatest" => "max",
            "power" => "pow",
            "ceiling" => "ceil",
            "log" => "ln",
            "unique" => "distinct",
            "strptime" | "to_date" => "parse_date",
            "strftime" | "date_format" => "format_date",
            "datediff" | "date_diff" => "days_between",
            "dateadd" | "date_add" => "add_days",
            "semver" | "version_compare" => "version",
            "ifnull" | "nvl" => "coalesce",
            "is_string" => "is_text",
            "type" => "type_of",
            "str" | "string" | "text" | "to_text" => "to_string",
            "float" | "number" | "to_float" => "to_number",
            "int" => "to_int",
            _ => return None,
        })
    }
}
