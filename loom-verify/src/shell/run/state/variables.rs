//! Shell variables, each with the few values that it may have.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::fast::FixedState;

use super::{Field, UNKNOWN};
use crate::shell::Environment;

/// A variable that may have more values than this is unknown.
const CHOICE_LIMIT: usize = 4;
/// Every process has these, so assigning to one changes the environment.
const ALWAYS_EXPORTED: [&str; 2] = ["PATH", "HOME"];
const SHARD_COUNT: usize = 32;

#[derive(Clone, PartialEq)]
pub(in crate::shell::run) enum Value {
    /// No traced script has set it.
    Inherited,
    Set {
        /// One for a string, none after `unset`, and any number for an array.
        items: Rc<[Field]>,
        /// Whether it rests on a guess, such as `${X:-default}`. No branch is ruled out by one.
        guessed: bool,
    },
}

impl Value {
    pub(in crate::shell::run) fn string(value: &str, guessed: bool) -> Self {
        Self::Set { items: Rc::new([Field { value: value.to_owned(), many: false }]), guessed }
    }

    pub(in crate::shell::run) fn unset() -> Self {
        Self::Set { items: Rc::new([]), guessed: false }
    }

    /// It may even be unset, or an array.
    pub(in crate::shell::run) fn unknown() -> Self {
        Self::Set { items: Rc::new([Field::any()]), guessed: false }
    }
}

#[derive(Clone, Default, PartialEq)]
pub(in crate::shell::run) struct Variables {
    choices: ShardedMap<Rc<[Value]>>,
    exported: ShardedMap<bool>,
}

impl Variables {
    pub(super) fn from_environment(environment: &Environment) -> Self {
        let mut variables = Self::default();
        for (name, value) in environment.iter() {
            variables.set(name, Value::string(value, false), true);
        }
        variables
    }

    pub(in crate::shell::run) fn choices(&self, name: &str) -> &[Value] {
        self.choices.get(name).map_or(&[Value::Inherited], |choices| choices)
    }

    pub(in crate::shell::run) fn get(&self, name: &str) -> Value {
        match self.choices(name) {
            [only] => only.clone(),
            _ => Value::unknown(),
        }
    }

    /// The value as a string, if a traced script has set it.
    pub(in crate::shell::run) fn string(&self, name: &str) -> Option<&str> {
        match self.choices(name) {
            [Value::Inherited] => None,
            [Value::Set { items, .. }] => items.first().map(|item| item.value.as_str()),
            _ => Some(UNKNOWN),
        }
    }

    pub(in crate::shell::run) fn set(&mut self, name: &str, value: Value, export: bool) {
        self.choices.set(name, Some(Rc::new([value])));
        if export || ALWAYS_EXPORTED.contains(&name) {
            self.export(name, true);
        }
    }

    pub(in crate::shell::run) fn export(&mut self, name: &str, exported: bool) {
        self.exported.set(name, exported.then_some(true));
    }

    /// Gives `name` back what it has in `earlier`.
    pub(in crate::shell::run) fn restore(&mut self, name: &str, earlier: &Self) {
        self.choices.set(name, earlier.choices.get(name).cloned());
        self.exported.set(name, earlier.exported.get(name).copied());
    }

    pub(in crate::shell::run) fn environment(&self) -> Environment {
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
                    [one, other].map(|it| it.map_or(&[Value::Inherited][..], |it| it));
                Some(union(one, other))
            })
    }
}

/// Once it is full it no longer changes, so that a loop's state settles.
fn union(one: &[Value], other: &[Value]) -> Rc<[Value]> {
    let mut choices = one.to_vec();
    choices.extend(other.iter().filter(|value| !one.contains(value)).cloned());
    if choices.len() > CHOICE_LIMIT {
        choices.truncate(CHOICE_LIMIT);
        choices.push(Value::unknown());
    }
    choices.into()
}

/// A map whose copies share the shards that neither has changed, so that the cost of a branch
/// hardly grows with the names that it leaves alone.
#[derive(Clone, PartialEq)]
pub(in crate::shell::run) struct ShardedMap<V>(Rc<[Option<Shard<V>>; SHARD_COUNT]>);

type Shard<V> = Rc<BTreeMap<Rc<str>, V>>;

impl<V> Default for ShardedMap<V> {
    fn default() -> Self {
        Self(Rc::default())
    }
}

impl<V: Clone + PartialEq> ShardedMap<V> {
    pub(in crate::shell::run) fn get(&self, name: &str) -> Option<&V> {
        self.0[shard_of(name)].as_ref()?.get(name)
    }

    /// Without a `value`, removes the entry.
    pub(in crate::shell::run) fn set(&mut self, name: &str, value: Option<V>) {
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
