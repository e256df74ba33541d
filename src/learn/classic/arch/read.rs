//! Cuts the facts of a knowledge base into scenes.

use super::scene::{Link, Scene, Slot};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::value::{Brief, Value, Word};
use arcstr::ArcStr;
use std::collections::HashMap;

/// Matching may have to try the parts in every order.
const MOST_PARTS: usize = 10;

/// A relation's name, and its rows in order.
pub type Facts = (ArcStr, Vec<Vec<Value>>);

/// `parts` pairs each whole with its parts.
pub fn scenes(wholes: Vec<Value>, parts: &Facts, background: &[Facts], job: &Job) -> Result<Vec<Scene>> {
    let mut scenes: Vec<Scene> =
        wholes.iter().map(|name| Scene { name: name.clone(), parts: 0, links: Vec::new() }).collect();
    let positions: HashMap<&Value, usize> = wholes.iter().zip(0..).collect();
    // The scenes that each value belongs to, and what it is in each.
    let mut roles: HashMap<&Value, Vec<(usize, Slot)>> =
        positions.iter().map(|(&whole, &at)| (whole, vec![(at, Slot::Whole)])).collect();
    for row in parts.1.iter().filter(|row| row[0] != row[1]) {
        if let Some(&at) = positions.get(&row[0]) {
            roles.entry(&row[1]).or_default().push((at, Slot::Part(scenes[at].parts)));
            scenes[at].parts += 1;
        }
    }
    if let Some(scene) = scenes.iter().find(|scene| !(1..=MOST_PARTS).contains(&scene.parts)) {
        let (name, relation) = (Brief(&scene.name), Word(&parts.0));
        return Err(Error::new(
            Code::CannotLearn,
            format!("`{relation}` gives {name} {} parts", scene.parts),
        )
        .with_help(format!(
            "each example needs from 1 to {MOST_PARTS}, stated as `{relation}({name}, PART).`"
        )));
    }
    for (relation, rows) in [parts].into_iter().chain(background) {
        for row in rows {
            job.check()?;
            let roles_of = |value| roles.get(value).into_iter().flatten();
            let mut concerned: Vec<usize> = row.iter().flat_map(roles_of).map(|&(scene, _)| scene).collect();
            concerned.sort_unstable();
            concerned.dedup();
            for at in concerned.into_iter().filter(|&at| *relation != parts.0 || row[0] == wholes[at]) {
                let slot = |value| {
                    roles_of(value)
                        .find(|role| role.0 == at)
                        .map_or_else(|| Slot::Value(Value::clone(value)), |role| role.1.clone())
                };
                scenes[at]
                    .links
                    .push(Link { relation: relation.clone(), slots: row.iter().map(slot).collect() });
            }
        }
    }
    Ok(scenes)
}
