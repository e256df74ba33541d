//! The default learner: a short decision list.
//!
//! One list is fitted to the rows themselves, and one to a teacher's opinion of them. The first is right for
//! data that follows rules, and the second for the rest.

mod draft;
mod finish;
mod search;
mod teacher;

use super::binned::{Binned, Feature};
use super::effort::Effort;
use super::rule::{Model, Size, Test};
use super::table::{Class, Table};
use draft::Draft;
use finish::{Finished, finish};

/// How many mistakes a condition must save, in a table of a thousand rows and two classes. The teacher's rows
/// have little noise, so less will do there.
const DIRECT_TOLL: f32 = 1.5;
const TAUGHT_TOLL: f32 = 0.24;
/// As a share of the rows.
const FEW_MISTAKES: f64 = 0.01;
/// The list that was fitted to the rows may get this many more of them right without being better.
const LUCK: f64 = 12.0;
/// The teacher keeps the odds of every class for every row.
const MOST_TAUGHT_CLASSES: usize = 64;
/// Beyond this many classes, covering one after another is never the better start.
const MOST_CLASSES_IN_TURN: usize = 8;

pub fn learn(table: &Table, size: Size, effort: &Effort) -> Model {
    let features = Feature::all_of(table, effort);
    let (real, classes) = (Binned::of(table, &features), table.classes.len());
    let learner = Learner { table, size, effort };
    // More rows make a longer list worth reading, but not in proportion; more classes need one.
    let toll = libm::powf(real.len() as f32 / 1000.0, 0.3) / libm::powf((classes.max(2) - 1) as f32, 0.3);
    let (mut direct, mut lessons) = (Finished::default(), None);
    let mut fit = || direct = learner.fit_rows(&real, DIRECT_TOLL * toll);
    let mut teach =
        || lessons = (classes <= MOST_TAUGHT_CLASSES).then(|| teacher::lessons(&real, classes, effort));
    let tasks: Vec<&mut (dyn FnMut() + Send)> = vec![&mut fit, &mut teach];
    effort.job.workers().map(tasks, |task| task());
    let Some(lessons) = lessons.filter(|_| direct.mistakes > 0.0 && effort.goes_on()) else {
        return Model::list(direct.rules);
    };
    let taught = learner.fit(&lessons, TAUGHT_TOLL * toll);
    let is_plainly_better =
        2.0 * direct.mistakes + LUCK < taught.mistakes && 2 * direct.length() <= 3 * taught.length();
    Model::list(if is_plainly_better || !effort.goes_on() { direct.rules } else { taught.rules })
}

struct Learner<'a> {
    table: &'a Table,
    size: Size,
    effort: &'a Effort<'a>,
}

impl Learner<'_> {
    /// If few mistakes are left, they may be small cases rather than noise: then a few more rules end them.
    fn fit_rows(&self, real: &Binned, toll: f32) -> Finished {
        let rough = self.fit(real, toll);
        if rough.mistakes == 0.0 || rough.mistakes > FEW_MISTAKES * self.table.len() as f64 {
            return rough;
        }
        let mut features = real.features.to_vec();
        for condition in rough.rules.iter().flat_map(|rule| &rule.conditions) {
            if let Test::From(threshold) | Test::Below(threshold) = condition.test {
                let at = features.partition_point(|feature| feature.attribute < condition.attribute);
                features[at].align(threshold);
            }
        }
        let size = Size { rules: self.size.rules.min(2 * rough.rules.len() + 2), ..self.size };
        let fine = Learner { size, ..*self }.fit(&Binned::of(self.table, &features), toll / 10.0);
        if 4.0 * fine.mistakes < rough.mistakes && self.effort.goes_on() { fine } else { rough }
    }

    /// The best of three starts: all classes at once, the rarest first, and the commonest first.
    fn fit(&self, binned: &Binned, toll: f32) -> Finished {
        let classes = self.table.rarest_first();
        let mut starts: Vec<Vec<&[Class]>> = vec![vec![&classes]];
        if classes.len() <= MOST_CLASSES_IN_TURN {
            starts.push(classes[..classes.len() - 1].chunks(1).collect());
            starts.push(classes[1..].rchunks(1).collect());
        }
        let step = 0.35 / (2 * starts.len()) as f32;
        let drafts = self.effort.job.workers().map(starts, |stages| {
            let mut draft = Draft::new(binned, self.table.classes.len(), self.size, toll, self.effort);
            stages.into_iter().for_each(|classes| draft.cover(classes.iter().copied()));
            self.effort.advance(step);
            draft.improve();
            self.effort.advance(step);
            (draft.loss(), draft.rules())
        });
        let best = drafts.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        finish(best.map(|(_, rules)| rules).unwrap_or_default(), self.table, binned.features, self.effort)
    }
}
