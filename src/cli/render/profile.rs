use crate::base::count;
use crate::job::RuleProfile;
use std::cmp::Reverse;

/// The cost and the plans of each rule, the slowest first.
pub fn describe(mut rules: Vec<RuleProfile>) -> Option<String> {
    rules.sort_by_key(|rule| Reverse(rule.time));
    let mut lines = Vec::new();
    for RuleProfile { rule, place, time, facts, plans } in rules {
        let (milliseconds, facts) = (time.as_secs_f64() * 1e3, count(facts as usize, "fact"));
        lines.push(format!("{milliseconds:>10.2} ms  {rule} ({place}): {facts}"));
        lines.extend(plans.iter().flat_map(|plan| plan.lines()).map(|line| format!("{:17}{line}", "")));
    }
    (!lines.is_empty()).then(|| format!("profile:\n{}", lines.join("\n")))
}
