//! A grammar, with how often the sequences use each of its patterns.

use super::super::{Patterns, Symbol, rank, x_log_x};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Item {
    Symbol(Symbol),
    /// A slot for any member of a class.
    Class(u32),
}

#[derive(Clone, Debug)]
pub struct Member {
    pub items: Vec<Item>,
    pub uses: f64,
}

impl Member {
    /// Such a member is charged for a second frame, or `a N` and `the N` would be shorter than a class of the two
    /// words.
    fn is_mixed(&self) -> bool {
        (self.items.len() + 1..2 * self.items.len()).contains(&size(&self.items))
    }
}

/// Fewer uses than this are what rounding leaves of none.
const UNUSED: f64 = 1e-9;

/// Class 0 holds the whole sequences. A class that is given up stays, empty, so that the others keep their numbers.
#[derive(Clone)]
pub struct Grammar {
    pub classes: Vec<Vec<Member>>,
    alphabet: usize,
}

/// In bits.
#[derive(Clone, Copy)]
pub struct Length {
    pub grammar: f64,
    pub encoding: f64,
}

impl Length {
    pub fn total(self) -> f64 {
        self.grammar + self.encoding
    }
}

/// How many symbols some items are stored as. A slot is two: the start and the end of its class.
pub fn size(items: &[Item]) -> usize {
    items.len() + items.iter().filter(|item| matches!(item, Item::Class(_))).count()
}

/// A stored pattern also has the start and the end of its class, and a number if it is not the only member.
pub const FRAME: usize = 3;

impl Grammar {
    pub fn new(classes: Vec<Vec<Member>>, sequences: &Patterns) -> Self {
        Grammar { classes, alphabet: sequences.alphabet() }.tidied()
    }

    pub fn listing(sequences: &Patterns) -> Self {
        let member = |(symbols, uses): (&[Symbol], f64)| Member {
            items: symbols.iter().copied().map(Item::Symbol).collect(),
            uses,
        };
        Grammar::new(vec![sequences.iter().map(member).collect()], sequences)
    }

    pub fn members(&self) -> impl Iterator<Item = (u32, &Member)> {
        (0..).zip(&self.classes).flat_map(|(class, members)| members.iter().map(move |it| (class, it)))
    }

    pub fn symbol_bits(&self) -> f64 {
        let classes = self.classes.iter().filter(|members| !members.is_empty()).count();
        libm::log2((self.alphabet + 2 * classes) as f64)
    }

    pub fn length(&self) -> Length {
        let (mut symbols, mut encoding) = (0, 0.0);
        for members in &self.classes {
            symbols += members.iter().map(|member| size(&member.items) + FRAME).sum::<usize>();
            match members.len() {
                1 => symbols -= 1,
                _ => symbols += FRAME * members.iter().filter(|member| member.is_mixed()).count(),
            }
            encoding += x_log_x(members.iter().map(|member| member.uses).sum());
            encoding -= members.iter().map(|member| x_log_x(member.uses)).sum::<f64>();
        }
        Length { grammar: symbols as f64 * self.symbol_bits(), encoding }
    }

    pub fn rank(&self) -> i64 {
        rank(self.length().total())
    }

    /// About the steps that it takes to change and measure it.
    pub fn effort(&self) -> usize {
        self.classes.len() + self.members().map(|(_, member)| 60 + 4 * member.items.len()).sum::<usize>()
    }

    /// Makes equal members one, and spells out each class of one member where that is shorter.
    pub fn tidied(mut self) -> Self {
        loop {
            for (class, members) in (0..).zip(&mut self.classes) {
                members.retain(|member| member.uses > UNUSED && member.items != [Item::Class(class)]);
                members.sort_by(|a, b| a.items.cmp(&b.items));
                members.dedup_by(|later, first| {
                    first.uses += if later.items == first.items { later.uses } else { 0.0 };
                    later.items == first.items
                });
            }
            if !self.spell_out() {
                return self;
            }
        }
    }

    /// False if no class was worth it.
    fn spell_out(&mut self) -> bool {
        let mut slots = vec![0; self.classes.len()];
        for item in self.members().flat_map(|(_, member)| &member.items) {
            if let Item::Class(class) = *item {
                slots[class as usize] += 1;
            }
        }
        let is_needless = |class: usize| match &self.classes[class][..] {
            [only] if class > 0 => {
                slots[class] * size(&only.items) <= size(&only.items) + 2 + 2 * slots[class]
            }
            _ => false,
        };
        // One that holds another waits for the next pass.
        let holds_needless = |item: &Item| matches!(*item, Item::Class(inner) if is_needless(inner as usize));
        let spelling = |class: usize| {
            let items = &self.classes[class].first().filter(|_| is_needless(class))?.items;
            (!items.iter().any(holds_needless)).then(|| items.clone())
        };
        let spellings: Vec<_> = (0..self.classes.len()).map(spelling).collect();
        if spellings.iter().all(Option::is_none) {
            return false;
        }
        for (members, spelling) in self.classes.iter_mut().zip(&spellings) {
            members.retain(|_| spelling.is_none());
            for member in members {
                let spelt = member.items.iter().flat_map(|item| match *item {
                    Item::Class(class) if let Some(items) = &spellings[class as usize] => &items[..],
                    _ => std::slice::from_ref(item),
                });
                member.items = spelt.copied().collect();
            }
        }
        true
    }

    /// Numbers the classes as a reader meets them, and puts the most used members first.
    pub fn renumbered(mut self) -> Self {
        let (mut order, mut numbers) = (vec![0], vec![None; self.classes.len()]);
        numbers[0] = Some(0);
        let mut classes = Vec::new();
        while let Some(&class) = order.get(classes.len()) {
            let mut members = std::mem::take(&mut self.classes[class]);
            members.sort_by(|a, b| b.uses.total_cmp(&a.uses));
            for item in members.iter_mut().flat_map(|member| &mut member.items) {
                if let Item::Class(class) = item {
                    *class = *numbers[*class as usize].get_or_insert_with(|| {
                        order.push(*class as usize);
                        order.len() as u32 - 1
                    });
                }
            }
            classes.push(members);
        }
        Grammar { classes, ..self }
    }
}
