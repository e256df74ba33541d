//! Debian's package index, as `apt-cache dumpavail` prints it.

use std::collections::{BTreeMap, BTreeSet};

const LINKS: [&str; 3] = ["Depends", "Recommends", "Suggests"];

pub type Names = BTreeSet<String>;

#[derive(Default)]
pub struct Index {
    /// Each package that has tags.
    pub tags: BTreeMap<String, Names>,
    /// The tagged packages that each tagged package names. Metapackages are left out, as they are the test.
    pub links: BTreeMap<String, Names>,
    /// The tagged packages that each metapackage names.
    pub selections: Vec<Names>,
}

impl Index {
    pub fn read(text: &str) -> Index {
        let unfolded = text.replace("\n ", " ");
        let fields = |stanza| str::lines(stanza).filter_map(|line| line.split_once(": ")).collect();
        let stanzas = unfolded.split("\n\n").map(fields);
        let packages: BTreeMap<&str, BTreeMap<&str, &str>> =
            stanzas.filter_map(|it: BTreeMap<_, _>| Some((*it.get("Package")?, it))).collect();
        let mut index = Index::default();
        for (name, fields) in &packages {
            index.tags.extend(fields.get("Tag").map(|tags| (name.to_string(), first_words(tags).collect())));
        }
        for (name, fields) in &packages {
            let named = LINKS.iter().filter_map(|link| fields.get(link)).flat_map(|list| first_words(list));
            let named =
                named.map(|it| it.replace(":any", "")).filter(|it| index.tags.contains_key(it)).collect();
            if fields.get("Section") == Some(&"metapackages") {
                index.selections.push(named);
            } else if index.tags.contains_key(*name) {
                index.links.insert(name.to_string(), named);
            }
        }
        index
    }
}

fn first_words(list: &str) -> impl Iterator<Item = String> {
    list.split([',', '|']).filter_map(|item| item.split_whitespace().next()).map(String::from)
}

/// Each key with each of its names.
pub fn pairs(sets: &BTreeMap<String, Names>) -> impl Iterator<Item = (&str, &str)> {
    sets.iter().flat_map(|(key, names)| names.iter().map(move |name| (key.as_str(), name.as_str())))
}
