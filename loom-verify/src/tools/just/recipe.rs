//! A recipe as it is written.

use super::tokens::{Cursor, Token};
use crate::source::Text;

const SYSTEMS: [&str; 6] = ["linux", "unix", "macos", "windows", "openbsd", "freebsd"];

#[derive(Debug)]
pub(super) struct Recipe {
    pub(super) name: String,
    pub(super) parameters: Vec<Parameter>,
    pub(super) before: Vec<Dependency>,
    /// Those after `&&`.
    pub(super) after: Vec<Dependency>,
    /// Without their common indentation.
    pub(super) lines: Vec<Text>,
    attributes: Vec<Token>,
}

#[derive(Debug)]
pub(super) struct Parameter {
    pub(super) name: String,
    pub(super) default: Vec<Token>,
    pub(super) is_variadic: bool,
    pub(super) is_exported: bool,
}

#[derive(Debug)]
pub(super) struct Dependency {
    /// With its modules: `ui::test`.
    pub(super) path: String,
    pub(super) arguments: Vec<Token>,
}

impl Recipe {
    pub(super) fn parse(
        header: &[Token],
        attributes: Vec<Token>,
        lines: Vec<Text>,
    ) -> Option<Self> {
        let mut cursor = Cursor(header);
        cursor.accept("@");
        let name = cursor.take()?.word().to_owned();
        let mut parameters = Vec::new();
        while !cursor.accept(":") {
            parameters.push(Parameter::parse(&mut cursor)?);
        }
        let mut groups = cursor.0.split(|token| token.word() == "&&").map(Dependency::parse_all);
        let (before, after) = (groups.next()?, groups.next().unwrap_or_default());
        Some(Self { name, parameters, before, after, lines, attributes })
    }

    pub(super) fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|token| token.word() == name)
    }

    /// The first argument of `[name('argument')]` or `[name: 'argument']`.
    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.windows(3).find(|tokens| tokens[0].word() == name)?[2].quoted()
    }

    pub(super) fn is_for_this_system(&self) -> bool {
        self.has_attribute(std::env::consts::OS)
            || self.has_attribute(std::env::consts::FAMILY)
            || !SYSTEMS.iter().any(|system| self.has_attribute(system))
    }

    /// How many of the words that follow its name on a command line are its arguments.
    pub(super) fn argument_limit(&self) -> usize {
        let is_variadic = self.parameters.iter().any(|parameter| parameter.is_variadic);
        if is_variadic { usize::MAX } else { self.parameters.len() }
    }
}

impl Parameter {
    fn parse(cursor: &mut Cursor<'_>) -> Option<Self> {
        let is_variadic = cursor.accept("+") || cursor.accept("*");
        let is_exported = cursor.accept("$");
        let name = cursor.take()?.word().to_owned();
        let default = if cursor.accept("=") { cursor.take_value().to_vec() } else { Vec::new() };
        Some(Self { name, default, is_variadic, is_exported })
    }
}

impl Dependency {
    fn parse_all(tokens: &[Token]) -> Vec<Self> {
        let mut cursor = Cursor(tokens);
        std::iter::from_fn(|| match cursor.peek() {
            "(" => {
                let group = cursor.take_value();
                let mut inside = Cursor(group.get(1..group.len() - 1)?);
                Some(Self { path: path(&mut inside)?, arguments: inside.0.to_vec() })
            }
            _ => Some(Self { path: path(&mut cursor)?, arguments: Vec::new() }),
        })
        .collect()
    }
}

pub(super) fn path(cursor: &mut Cursor<'_>) -> Option<String> {
    let mut path = cursor.take()?.word().to_owned();
    while cursor.accept("::") {
        path.extend(["::", cursor.take()?.word()]);
    }
    Some(path)
}
