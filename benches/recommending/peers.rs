//! Keyword matching and item-to-item cosine.

use std::collections::HashMap;

pub type Scores = HashMap<String, f64>;

/// Documents as sets of features.
#[derive(Default)]
pub struct Vectors<'a> {
    features: HashMap<&'a str, Vec<String>>,
    holders: HashMap<String, Vec<&'a str>>,
}

impl<'a> Vectors<'a> {
    pub fn new(pairs: impl Iterator<Item = (&'a str, String)>) -> Self {
        let mut vectors = Vectors::default();
        for (document, feature) in pairs {
            vectors.holders.entry(feature.clone()).or_default().push(document);
            vectors.features.entry(document).or_default().push(feature);
        }
        vectors
    }

    pub fn frequency(&self, feature: &str) -> usize {
        self.holders[feature].len()
    }

    /// How many of the keywords each document has.
    pub fn matching(&self, keywords: &[String]) -> Scores {
        self.sums(keywords.iter().map(|keyword| (keyword, 1.0)), |_| 1.0)
    }

    /// The sum of each document's cosines with the known ones.
    pub fn cosines(&self, known: &[String]) -> Scores {
        let length = |document: &str| (self.features[document].len() as f64).sqrt();
        let mut profile = std::collections::BTreeMap::<_, f64>::new();
        for document in known {
            for feature in &self.features[document.as_str()] {
                *profile.entry(feature).or_default() += 1.0 / length(document);
            }
        }
        self.sums(profile.into_iter(), length)
    }

    fn sums<'f>(
        &self,
        weights: impl Iterator<Item = (&'f String, f64)>,
        length: impl Fn(&str) -> f64,
    ) -> Scores {
        let mut sums = HashMap::<&str, f64>::new();
        for (feature, weight) in weights {
            self.holders[feature].iter().for_each(|document| *sums.entry(document).or_default() += weight);
        }
        sums.into_iter().map(|(document, sum)| (document.into(), sum / length(document))).collect()
    }
}
