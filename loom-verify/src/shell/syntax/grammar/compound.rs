//! Groups, conditionals, loops and function definitions.

use std::sync::Arc;

use super::Grammar;
use crate::shell::syntax::{Arm, BashForm, Branch, CommandKind, Script, Word};

const OPENERS: [&str; 9] = ["{", "(", "if", "while", "until", "for", "select", "case", "function"];

impl Grammar<'_> {
    pub(super) fn at_compound(&self) -> bool {
        let is_name = self.rest.first().is_some_and(|it| it.is_word && !it.text.ends_with('='));
        OPENERS.contains(&self.peek(0)) || (is_name && self.peek(1) == "(" && self.peek(2) == ")")
    }

    /// Steps over `coproc`, and over a `time` that cannot be the program of that name.
    pub(super) fn skip_bash_prefix(&mut self) {
        let opens = |ahead| OPENERS.contains(&self.peek(ahead));
        let extra = match (self.peek(0), self.peek(1)) {
            ("time", "-p") if opens(2) => true,
            ("time", _) if opens(1) => false,
            ("coproc", _) => !opens(1) && opens(2),
            _ => return,
        };
        self.source.note(BashForm::Keyword, self.rest[0].span);
        self.next();
        self.next_if(|_| extra);
    }

    pub(super) fn compound(&mut self) -> Option<CommandKind> {
        let opener = self.next()?;
        match opener.text {
            "{" => Some(CommandKind::Group(self.block("}"))),
            "(" => Some(CommandKind::Subshell(self.block(")"))),
            "if" => Some(self.conditional()),
            "while" | "until" => {
                let branch = Branch { condition: self.block("do"), body: self.block("done") };
                Some(CommandKind::While { branch, until: opener.text == "until" })
            }
            "for" => self.for_loop(),
            "select" => {
                self.source.note(BashForm::Keyword, opener.span);
                self.for_loop()
            }
            "case" => self.case(),
            "function" => {
                self.source.note(BashForm::FunctionKeyword, opener.span);
                let name = self.next()?.text;
                self.function(name)
            }
            name => self.function(name),
        }
    }

    fn block(&mut self, closer: &str) -> Script {
        let script = self.statements();
        self.take(&[closer]);
        script
    }

    fn conditional(&mut self) -> CommandKind {
        let mut branches = Vec::new();
        while branches.is_empty() || self.take(&["elif"]).is_some() {
            branches.push(Branch { condition: self.block("then"), body: self.statements() });
        }
        self.take(&["else"]);
        CommandKind::If { branches, otherwise: self.block("fi") }
    }

    fn for_loop(&mut self) -> Option<CommandKind> {
        let head = self.word()?;
        let name = head.bare().unwrap_or_default().to_owned();
        self.skip_line_breaks();
        // The `(( ; ; ))` of bash stands in as a word that gives any number of rounds.
        let words = if name.is_empty() { Some(vec![head]) } else { self.loop_words() };
        self.take(&[";"]);
        self.skip_line_breaks();
        let braced = self.take(&["do", "{"]).is_some_and(|token| token.text == "{");
        Some(CommandKind::For { name, words, body: self.block(if braced { "}" } else { "done" }) })
    }

    fn loop_words(&mut self) -> Option<Vec<Word>> {
        self.take(&["in"])?;
        Some(std::iter::from_fn(|| self.argument()).collect())
    }

    fn case(&mut self) -> Option<CommandKind> {
        let subject = self.word()?;
        self.skip_line_breaks();
        self.take(&["in"]);
        let arms = std::iter::from_fn(|| self.arm()).collect();
        self.take(&["esac"]);
        Some(CommandKind::Case { subject, arms })
    }

    fn arm(&mut self) -> Option<Arm> {
        self.skip_line_breaks();
        if self.peek(0) == "esac" {
            return None;
        }
        self.take(&["("]);
        let mut patterns = vec![self.word()?];
        while self.take(&["|"]).is_some() {
            patterns.extend(self.word());
        }
        self.take(&[")"]);
        let body = self.statements();
        let fallthrough = self.take(&[";;", ";&", ";;&"]).filter(|token| token.text != ";;");
        if let Some(token) = fallthrough {
            self.source.note(BashForm::CaseFallthrough, token.span);
        }
        Some(Arm { patterns, body, falls_through: fallthrough.is_some() })
    }

    fn function(&mut self, name: &str) -> Option<CommandKind> {
        if self.peek(1) == ")" {
            self.take(&["("]);
            self.take(&[")"]);
        }
        self.skip_line_breaks();
        Some(CommandKind::Function { name: name.to_owned(), body: Arc::new(self.command()?) })
    }
}
