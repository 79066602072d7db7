//! Evaluates expressions straight from their tokens.

use std::collections::HashMap;

use super::run::Just;
use super::tokens::{Cursor, Token};
use crate::shell::Arg;

/// A recipe's parameters.
pub(super) type Scope = HashMap<String, String>;

impl Just<'_> {
    pub(super) fn expression(&mut self, cursor: &mut Cursor<'_>, scope: &Scope) -> String {
        if !self.budget.enter() {
            cursor.0 = &[];
            return Arg::UNKNOWN.into();
        }
        let mut value =
            if cursor.peek() == "/" { String::new() } else { self.value(cursor, scope) };
        while let operator @ ("+" | "/" | "||" | "&&") = cursor.peek() {
            cursor.take();
            let right = self.value(cursor, scope);
            match operator {
                "+" => value += &right,
                "/" => value.extend(["/", &right]),
                _ if value.is_empty() == (operator == "||") => value = right,
                _ => {}
            }
        }
        self.budget.leave();
        value
    }

    pub(super) fn variable(&mut self, name: &str) -> String {
        if let Some(value) = self.values.get(name) {
            return value.clone();
        }
        let justfile = self.justfile.clone();
        let Some(tokens) = justfile.variables.get(name) else { return Arg::UNKNOWN.into() };
        let value = self.expression(&mut Cursor(tokens), &Scope::new());
        self.values.insert(name.to_owned(), value.clone());
        value
    }

    fn value(&mut self, cursor: &mut Cursor<'_>, scope: &Scope) -> String {
        let value = match cursor.take() {
            Some(Token::Quoted(value)) => value.clone(),
            Some(Token::Backtick(command)) => self.backtick(command),
            Some(Token::Word(word)) if word == "if" => self.conditional(cursor, scope),
            Some(Token::Word(word)) if word == "(" => self.arguments(cursor, scope).concat(),
            Some(Token::Word(name)) if cursor.accept("(") => {
                let arguments = self.arguments(cursor, scope);
                let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
                self.function(name, &arguments).unwrap_or(Arg::UNKNOWN.into())
            }
            Some(Token::Word(name)) => {
                scope.get(name).cloned().unwrap_or_else(|| self.variable(name))
            }
            None => String::new(),
        };
        if self.budget.spend(value.len()) { value } else { Arg::UNKNOWN.into() }
    }

    /// The expressions up to a closing parenthesis.
    pub(super) fn arguments(&mut self, cursor: &mut Cursor<'_>, scope: &Scope) -> Vec<String> {
        let mut arguments = Vec::new();
        while !cursor.0.is_empty() && !cursor.accept(")") {
            arguments.push(self.expression(cursor, scope));
            cursor.accept(",");
        }
        arguments
    }

    fn conditional(&mut self, cursor: &mut Cursor<'_>, scope: &Scope) -> String {
        let left = self.expression(cursor, scope);
        let operator = cursor.take().map_or("", Token::word);
        let holds = compare(&left, operator, &self.expression(cursor, scope));
        let then = self.branch(cursor, scope, holds != Some(false));
        cursor.accept("else");
        let otherwise = self.branch(cursor, scope, holds != Some(true));
        match holds {
            Some(true) => then,
            Some(false) => otherwise,
            None => Arg::UNKNOWN.into(),
        }
    }

    /// A branch that is not taken runs none of its backticks.
    fn branch(&mut self, cursor: &mut Cursor<'_>, scope: &Scope, is_taken: bool) -> String {
        let (has_braces, commands) = (cursor.accept("{"), self.backticks.len());
        let value = self.expression(cursor, scope);
        if has_braces {
            cursor.accept("}");
        }
        if !is_taken {
            self.backticks.truncate(commands);
        }
        value
    }

    fn function(&self, name: &str, arguments: &[&str]) -> Option<String> {
        let variable = |name: &str| self.invocation.environment.get(name);
        Some(match (name.replace("_directory", "_dir").as_str(), arguments) {
            ("justfile_dir" | "source_dir" | "module_dir", []) => {
                self.path.parent()?.display().to_string()
            }
            ("justfile", []) => self.path.display().to_string(),
            ("invocation_dir", []) => self.invocation.folder.as_ref()?.display().to_string(),
            ("just_executable", []) => "just".to_owned(),
            ("os", []) => std::env::consts::OS.to_owned(),
            ("os_family", []) => std::env::consts::FAMILY.to_owned(),
            ("env" | "env_var", [name]) => variable(name)?.to_owned(),
            ("env" | "env_var_or_default", [name, default]) => {
                variable(name).unwrap_or(default).to_owned()
            }
            ("require" | "which", [program]) => format!("{}/{program}", Arg::UNKNOWN),
            ("quote", [text]) => format!("'{}'", text.replace('\'', r"'\''")),
            ("trim", [text]) => text.trim().to_owned(),
            ("join", parts) => parts.join("/"),
            _ => return None,
        })
    }
}

fn compare(left: &str, operator: &str, right: &str) -> Option<bool> {
    let is_known = !left.contains(Arg::UNKNOWN) && !right.contains(Arg::UNKNOWN);
    let matches = match operator {
        "==" | "!=" => left == right,
        _ => regex::Regex::new(right).ok()?.is_match(left),
    };
    is_known.then_some(matches != operator.starts_with('!'))
}
