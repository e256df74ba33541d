//! Changes to a grammar after which it still gives every sequence.

use super::model::{Grammar, Item, Member};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Change {
    /// The second class becomes part of the first.
    Merge(u32, u32),
    /// The members of a class that start and end alike become one, with a new class for what lies between.
    Unify { class: u32, start: Vec<Item>, end: Vec<Item> },
    /// These stretches become a new class, wherever they occur.
    Gather(Vec<Vec<Item>>),
    /// Wherever a member of this class is spelt out, its slot takes the place.
    Reuse(u32),
    /// What all members of a class start or end with moves out, to beside its slots.
    Trim(u32, Side),
    /// The item that is beside all slots of a class moves into its members.
    Absorb(u32, Side),
    /// A member with a slot for this class becomes one member for each that fills it.
    Dissolve(u32),
    /// A class whose members pair a few starts with a few ends becomes a class of each.
    Factor(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Start,
    End,
}

impl Change {
    /// `None` if it does not apply.
    pub fn applied_to(&self, grammar: &Grammar) -> Option<Grammar> {
        let mut grammar = grammar.clone();
        match self {
            &Change::Merge(kept, gone) => grammar.merge(kept, gone)?,
            Change::Unify { class, start, end } => grammar.unify(*class, start, end)?,
            Change::Gather(stretches) => {
                let member = |items: &Vec<Item>| Member { items: items.clone(), uses: 0.0 };
                grammar.classes.push(stretches.iter().map(member).collect());
                grammar.reuse(grammar.classes.len() as u32 - 1)?;
            }
            &Change::Reuse(class) => grammar.reuse(class)?,
            &Change::Trim(class, side) => grammar.facing(side, |grammar| grammar.trim(class))?,
            &Change::Absorb(class, side) => grammar.facing(side, |grammar| grammar.absorb(class))?,
            &Change::Dissolve(class) => grammar.dissolve(class)?,
            &Change::Factor(class) => grammar.factor(class)?,
        }
        Some(grammar.tidied())
    }
}

impl Grammar {
    fn all_items(&mut self) -> impl Iterator<Item = &mut Vec<Item>> {
        self.classes.iter_mut().flatten().map(|member| &mut member.items)
    }

    fn merge(&mut self, kept: u32, gone: u32) -> Option<()> {
        let members = std::mem::take(&mut self.classes[gone as usize]);
        (!members.is_empty() && !self.classes[kept as usize].is_empty()).then_some(())?;
        self.classes[kept as usize].extend(members);
        let slots = self.all_items().flatten().filter(|item| **item == Item::Class(gone));
        slots.for_each(|slot| *slot = Item::Class(kept));
        Some(())
    }

    fn unify(&mut self, class: u32, start: &[Item], end: &[Item]) -> Option<()> {
        let (slot, mut middles) = (Item::Class(self.classes.len() as u32), Vec::new());
        for member in &mut self.classes[class as usize] {
            let middle = member.items.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
            if let Some(middle) = middle.filter(|middle| !middle.is_empty()) {
                middles.push(Member { items: middle.into(), uses: member.uses });
                member.items = [start, &[slot], end].concat();
            }
        }
        (middles.len() > 1).then(|| self.classes.push(middles))
    }

    fn reuse(&mut self, class: u32) -> Option<()> {
        let mut members = std::mem::take(&mut self.classes[class as usize]);
        members.sort_by_key(|member| (member.items[0], std::cmp::Reverse(member.items.len())));
        let mut is_changed = false;
        for user in self.classes.iter_mut().flatten() {
            let (mut items, mut rest) = (Vec::with_capacity(user.items.len()), &user.items[..]);
            while let Some(&first) = rest.first() {
                let from = members.partition_point(|member| member.items[0] < first);
                let mut alike = members[from..].iter_mut().take_while(|member| member.items[0] == first);
                let (item, length) = match alike.find(|member| rest.starts_with(&member.items)) {
                    Some(member) => {
                        (member.uses, is_changed) = (member.uses + user.uses, true);
                        (Item::Class(class), member.items.len())
                    }
                    None => (first, 1),
                };
                items.push(item);
                rest = &rest[length..];
            }
            user.items = items;
        }
        self.classes[class as usize] = members;
        is_changed.then_some(())
    }

    /// Makes a change that is written for the ends of members at either side.
    fn facing(&mut self, side: Side, change: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let turn = |grammar: &mut Self| {
            grammar.all_items().filter(|_| side == Side::Start).for_each(|it| it.reverse())
        };
        turn(self);
        change(self)?;
        turn(self);
        Some(())
    }

    fn trim(&mut self, class: u32) -> Option<()> {
        let (slot, members) = (Item::Class(class), &mut self.classes[class as usize]);
        let last = *members.first()?.items.last().filter(|&&last| last != slot)?;
        for member in members {
            member.items.pop().filter(|&item| item == last && !member.items.is_empty())?;
        }
        for items in self.all_items() {
            *items =
                items.iter().flat_map(|&it| [Some(it), (it == slot).then_some(last)]).flatten().collect();
        }
        Some(())
    }

    fn absorb(&mut self, class: u32) -> Option<()> {
        let (slot, mut next) = (Item::Class(class), None);
        for items in self.all_items() {
            let (mut kept, mut rest) = (Vec::new(), items.iter());
            while let Some(&item) = rest.next() {
                kept.push(item);
                if item == slot {
                    rest.next().filter(|&&it| it != slot && it == *next.get_or_insert(it))?;
                }
            }
            *items = kept;
        }
        let next = next?;
        self.classes[class as usize].iter_mut().for_each(|member| member.items.push(next));
        Some(())
    }

    /// The starts are those that go with an end of the most used member.
    fn factor(&mut self, class: u32) -> Option<()> {
        const MOST_CUTS: usize = 24;
        let members = &self.classes[class as usize];
        let model = &members.iter().max_by(|a, b| a.uses.total_cmp(&b.uses))?.items;
        let (starts, ends): (Vec<_>, Vec<_>) = (1..model.len().min(MOST_CUTS)).find_map(|cut| {
            let starts = members.iter().filter_map(|member| member.items.strip_suffix(&model[cut..]));
            let starts: Vec<_> = starts.filter(|start| !start.is_empty()).take(MOST_CUTS).collect();
            let halves = members.iter().map(|&Member { ref items, uses }| {
                let fitting = starts.iter().filter(|start| items[..items.len() - 1].starts_with(start));
                let (start, end) = items.split_at(fitting.map(|start| start.len()).max()?);
                Some((Member { items: start.into(), uses }, Member { items: end.into(), uses }))
            });
            (1 < starts.len() && starts.len() < members.len()).then(|| halves.collect())?
        })?;
        let (next, uses) = (self.classes.len() as u32, members.iter().map(|member| member.uses).sum());
        self.classes[class as usize] =
            vec![Member { items: vec![Item::Class(next), Item::Class(next + 1)], uses }];
        self.classes.extend([starts, ends]);
        Some(())
    }

    /// Only for a class with one slot, as the uses of its members are not known slot by slot.
    fn dissolve(&mut self, class: u32) -> Option<()> {
        let (slot, fillers) = (Item::Class(class), std::mem::take(&mut self.classes[class as usize]));
        let slots = fillers.iter().chain(self.classes.iter().flatten()).flat_map(|member| &member.items);
        (slots.filter(|&&item| item == slot).count() == 1).then_some(())?;
        self.classes.iter_mut().find_map(|members| {
            let user = members.remove(members.iter().position(|member| member.items.contains(&slot))?);
            let (start, end) = user.items.split_at(user.items.iter().position(|&item| item == slot)?);
            let filled =
                |it: &Member| Member { items: [start, &it.items, &end[1..]].concat(), uses: it.uses };
            members.extend(fillers.iter().map(filled));
            Some(())
        })
    }
}
