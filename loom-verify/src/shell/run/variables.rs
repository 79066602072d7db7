//! Shell variables, each with the few values that it may have.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::fast::FixedState;

use crate::shell::{Arg, Environment};

/// A variable that may have more values than this is unknown.
const CHOICE_LIMIT: usize = 4;
/// Every process has these, so assigning to one changes the environment.
const ALWAYS_EXPORTED: [&str; 2] = ["PATH", "HOME"];
const SHARD_COUNT: usize = 32;
/// Stands for text that only a real run could tell.
pub(super) const UNKNOWN: &str = "\0";

/// An argument without its place.
#[derive(Clone, PartialEq)]
pub(super) struct Field {
    pub(super) value: String,
    /// Whether it may stand for any number of arguments.
    pub(super) many: bool,
}

impl Field {
    pub(super) fn all(args: &[Arg]) -> Rc<[Self]> {
        args.iter().map(Self::of).collect()
    }

    pub(super) fn of(arg: &Arg) -> Self {
        let value = if arg.glob { UNKNOWN } else { arg.text.as_str() };
        Self { value: value.to_owned(), many: arg.glob || arg.splits }
    }

    pub(super) fn any() -> Self {
        Self { value: UNKNOWN.to_owned(), many: true }
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum ShellValue {
    /// No traced script has set it.
    Inherited,
    Set {
        /// One for a string, none after `unset`, and any number for an array.
        items: Rc<[Field]>,
        /// Whether it rests on a guess, such as `${X:-default}`. No branch is ruled out by one.
        guessed: bool,
    },
}

impl ShellValue {
    pub(super) fn string(value: &str, guessed: bool) -> Self {
        Self::Set { items: Rc::new([Field { value: value.to_owned(), many: false }]), guessed }
    }

    pub(super) fn unset() -> Self {
        Self::Set { items: Rc::new([]), guessed: false }
    }

    /// It may even be unset, or an array.
    pub(super) fn unknown() -> Self {
        Self::Set { items: Rc::new([Field::any()]), guessed: false }
    }
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Variables {
    choices: ShardedMap<Rc<[ShellValue]>>,
    exported: ShardedMap<bool>,
}

impl Variables {
    pub(super) fn from_environment(environment: &Environment) -> Self {
        let mut variables = Self::default();
        for (name, value) in environment.iter() {
            variables.set(name, ShellValue::string(value, false), true);
        }
        variables
    }

    pub(super) fn choices(&self, name: &str) -> &[ShellValue] {
        self.choices.get(name).map_or(&[ShellValue::Inherited], |choices| choices)
    }

    pub(super) fn get(&self, name: &str) -> ShellValue {
        match self.choices(name) {
            [only] => only.clone(),
            _ => ShellValue::unknown(),
        }
    }

    /// The value as a string, if a traced script has set it.
    pub(super) fn string(&self, name: &str) -> Option<&str> {
        match self.choices(name) {
            [ShellValue::Inherited] => None,
            [ShellValue::Set { items, .. }] => items.first().map(|item| item.value.as_str()),
            _ => Some(UNKNOWN),
        }
    }

    pub(super) fn set(&mut self, name: &str, value: ShellValue, export: bool) {
        self.choices.set(name, Some(Rc::new([value])));
        if export || ALWAYS_EXPORTED.contains(&name) {
            self.export(name, true);
        }
    }

    pub(super) fn export(&mut self, name: &str, exported: bool) {
        self.exported.set(name, exported.then_some(true));
    }

    /// Gives `name` back what it has in `earlier`.
    pub(super) fn restore(&mut self, name: &str, earlier: &Self) {
        self.choices.set(name, earlier.choices.get(name).cloned());
        self.exported.set(name, earlier.exported.get(name).copied());
    }

    pub(super) fn environment(&self) -> Environment {
        let mut environment = Environment::default();
        for name in self.exported.names() {
            self.string(name).into_iter().for_each(|value| environment.set(name, value));
        }
        environment
    }

    /// Returns the work that it took.
    pub(super) fn merge(&mut self, other: &Self) -> usize {
        self.exported.merge(&other.exported, |_, _| Some(true))
            + self.choices.merge(&other.choices, |one, other| {
                let [one, other] =
                    [one, other].map(|it| it.map_or(&[ShellValue::Inherited][..], |it| it));
                Some(union(one, other))
            })
    }
}

/// Once it is full it no longer changes, so that a loop's state settles.
fn union(one: &[ShellValue], other: &[ShellValue]) -> Rc<[ShellValue]> {
    let mut choices = one.to_vec();
    choices.extend(other.iter().filter(|value| !one.contains(value)).cloned());
    if choices.len() > CHOICE_LIMIT {
        choices.truncate(CHOICE_LIMIT);
        choices.push(ShellValue::unknown());
    }
    choices.into()
}

/// A map whose copies share the shards that neither has changed, so that the cost of a branch
/// hardly grows with the names that it leaves alone.
#[derive(Clone, PartialEq)]
pub(super) struct ShardedMap<V>(Rc<[Option<Shard<V>>; SHARD_COUNT]>);

type Shard<V> = Rc<BTreeMap<Rc<str>, V>>;

impl<V> Default for ShardedMap<V> {
    fn default() -> Self {
        Self(Rc::default())
    }
}

impl<V: Clone + PartialEq> ShardedMap<V> {
    pub(super) fn get(&self, name: &str) -> Option<&V> {
        self.0[shard_of(name)].as_ref()?.get(name)
    }

    /// Without a `value`, removes the entry.
    pub(super) fn set(&mut self, name: &str, value: Option<V>) {
        if self.get(name) != value.as_ref() {
            let shard = Rc::make_mut(&mut self.0)[shard_of(name)].get_or_insert_default();
            match value {
                Some(value) => Rc::make_mut(shard).insert(name.into(), value),
                None => Rc::make_mut(shard).remove(name),
            };
        }
    }

    fn names(&self) -> impl Iterator<Item = &Rc<str>> {
        self.0.iter().flatten().flat_map(|shard| shard.keys())
    }

    /// Sets each entry that differs in `other` to what `join` makes of the two. Returns the work
    /// that it took.
    pub(super) fn merge(
        &mut self,
        other: &Self,
        join: impl Fn(Option<&V>, Option<&V>) -> Option<V>,
    ) -> usize {
        let (own, mut work) = (self.clone(), 0);
        for shards in own.0.iter().zip(other.0.iter()).map(<[_; 2]>::from) {
            if shards[0].as_ref().map(Rc::as_ptr) == shards[1].as_ref().map(Rc::as_ptr) {
                continue;
            }
            for name in shards.into_iter().flatten().flat_map(|shard| shard.keys()) {
                let [one, other] = shards.map(|shard| shard.as_ref()?.get(name));
                work += 1;
                if one != other {
                    self.set(name, join(one, other));
                }
            }
        }
        work
    }
}

fn shard_of(name: &str) -> usize {
    FixedState::default().hash_one(name) as usize % SHARD_COUNT
}
