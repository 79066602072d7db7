//! Groups tokens into statements, by the shell's own precedence.

use std::sync::Arc;

use super::parameter::name_len;
use super::tokens::{Token, tokens};
use super::tree::Region;
use super::{
    Arm, AssignmentWord, BashForm, Bashism, Branch, Command, CommandKind, Connector, Limit,
    Lowering, Pipeline, RedirectOperator, Redirection, Script, Simple, Statement, TOKEN_LIMIT,
    Word, WordPart, WordPartKind,
};
use crate::source::{Place, Span};

/// The tokens that end a list of statements.
const CLOSERS: [&str; 12] =
    ["then", "elif", "else", "fi", "do", "done", "esac", "}", ")", ";;", ";&", ";;&"];
const OPENERS: [&str; 9] = ["{", "(", "if", "while", "until", "for", "select", "case", "function"];

impl Lowering<'_> {
    pub(super) fn script(&self, span: Span, regions: &[Region]) -> Script {
        let tokens = tokens(self.text, span, regions);
        self.found().tokens += tokens.len();
        if self.found().tokens > TOKEN_LIMIT {
            self.found().limit = Some(Limit::Length);
            return Script::new();
        }
        let mut parser = StatementParser { source: self, rest: &tokens, end: span.start };
        let mut script = parser.statements();
        while parser.next().is_some() {
            script.extend(parser.statements());
        }
        script
    }
}

struct StatementParser<'a> {
    source: &'a Lowering<'a>,
    rest: &'a [Token<'a>],
    /// Where the last token that was taken ends.
    end: usize,
}

impl<'a> StatementParser<'a> {
    /// The statements up to the next closing token, which is left for the caller.
    fn statements(&mut self) -> Script {
        let mut script = Script::new();
        while !self.rest.is_empty() && !CLOSERS.contains(&self.peek(0)) {
            let before = self.rest.len();
            script.extend(self.statement());
            if self.rest.len() == before {
                self.next();
            }
        }
        script
    }

    fn statement(&mut self) -> Option<Statement> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        while let Some(token) = self.take(&["&&", "||"]) {
            let connector = if token.text == "&&" { Connector::And } else { Connector::Or };
            self.skip_line_breaks();
            rest.extend(self.pipeline().map(|pipeline| (connector, pipeline)));
        }
        let background = self.take(&["&"]).map(|token| self.source.place(token.span));
        Some(Statement { first, rest, background })
    }

    fn pipeline(&mut self) -> Option<Pipeline> {
        let start = self.rest.first()?.span.start;
        let mut negated = false;
        while self.take(&["!"]).is_some() {
            negated = !negated;
        }
        let mut commands = vec![self.command()?];
        while let Some(token) = self.take(&["|", "|&"]) {
            if token.text == "|&" {
                self.source.note(BashForm::PipeBoth, token.span);
            }
            self.skip_line_breaks();
            commands.extend(self.command());
        }
        Some(Pipeline { negated, commands, place: self.place_from(start) })
    }

    fn command(&mut self) -> Option<Command> {
        self.skip_bash_prefix();
        let start = self.rest.first().filter(|token| !CLOSERS.contains(&token.text))?.span.start;
        let mut redirects = Vec::new();
        let kind = if self.at_compound() {
            let kind = self.source.notes.nested(|| self.compound())?;
            redirects.extend(std::iter::from_fn(|| self.redirect()));
            kind
        } else {
            self.simple(&mut redirects)?
        };
        Some(Command { kind, redirects, place: self.place_from(start) })
    }

    fn word(&mut self) -> Option<Word> {
        let token = self.next_if(|token| token.is_word)?;
        Some(self.source.word(token.span, token.regions))
    }

    fn skip_line_breaks(&mut self) {
        while self.take(&["\n"]).is_some() {}
    }

    fn peek(&self, ahead: usize) -> &'a str {
        self.rest.get(ahead).map_or("", |token| token.text)
    }

    fn take(&mut self, texts: &[&str]) -> Option<Token<'a>> {
        self.next_if(|token| texts.contains(&token.text))
    }

    fn next(&mut self) -> Option<Token<'a>> {
        self.next_if(|_| true)
    }

    fn next_if(&mut self, wanted: impl FnOnce(&Token<'a>) -> bool) -> Option<Token<'a>> {
        let (token, rest) = self.rest.split_first().filter(|(token, _)| wanted(token))?;
        (self.rest, self.end) = (rest, token.span.end);
        Some(*token)
    }

    fn place_from(&self, start: usize) -> Place {
        self.source.place(Span::new(start, self.end))
    }

    fn at_compound(&self) -> bool {
        let is_name = self.rest.first().is_some_and(|it| it.is_word && !it.text.ends_with('='));
        OPENERS.contains(&self.peek(0)) || (is_name && self.peek(1) == "(" && self.peek(2) == ")")
    }

    /// Steps over `coproc`, and over a `time` that cannot be the program of that name.
    fn skip_bash_prefix(&mut self) {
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

    fn compound(&mut self) -> Option<CommandKind> {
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
            self.source.note(BashForm::Other, token.span);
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

    fn simple(&mut self, redirects: &mut Vec<Redirection<Word>>) -> Option<CommandKind> {
        let before = self.rest.len();
        let mut simple = Simple { words: self.double_brackets(), ..Simple::default() };
        loop {
            if let Some(redirect) = self.redirect() {
                redirects.push(redirect);
            } else if let Some(assignment) =
                simple.words.is_empty().then(|| self.assignment()).flatten()
            {
                simple.assignments.push(assignment);
            } else if let Some(word) = self.argument() {
                simple.words.push(word);
            } else {
                return (self.rest.len() < before).then_some(CommandKind::Simple(simple));
            }
        }
    }

    /// Between `[[` and `]]`, operators are words too.
    fn double_brackets(&mut self) -> Vec<Word> {
        let Some(opener) = self.take(&["[["]) else { return Vec::new() };
        let mut words = vec![self.source.word(opener.span, &[])];
        while let Some(token) = self.next_if(|token| token.text != ";") {
            words.push(self.source.word(token.span, token.regions));
            if token.text == "]]" {
                break;
            }
        }
        self.source.note(BashForm::DoubleBracket, Span::new(opener.span.start, self.end));
        words
    }

    /// A word, with the array that follows it in `local name=(a b)`.
    fn argument(&mut self) -> Option<Word> {
        let token = *self.rest.first()?;
        let mut word = self.word()?;
        if word.has_braces() {
            self.source.note(BashForm::Braces, token.span);
        }
        if token.text.ends_with('=') {
            word.parts.extend(self.array(token.span.start));
        }
        Some(word)
    }

    fn assignment(&mut self) -> Option<AssignmentWord> {
        let token = *self.rest.first()?;
        let (name, rest) = token.text.split_at(name_len(token.text));
        let (between, value) = rest.split_once('=').filter(|_| !name.is_empty())?;
        match between.as_bytes() {
            [] => {}
            [b'+'] if value.is_empty() && self.peek(1) == "(" => {}
            [b'+'] => self.source.note(BashForm::Append, token.span),
            [b'[', .., b']'] | [b'[', .., b']', b'+'] => {
                self.source.note(BashForm::Array, token.span)
            }
            _ => return None,
        }
        self.next();
        let span = Span::new(token.span.end - value.len(), token.span.end);
        let mut value = self.source.word(span, token.regions);
        value.parts.extend(self.array(token.span.start));
        let place = self.place_from(token.span.start);
        Some(AssignmentWord { name: name.to_owned(), appends: !between.is_empty(), value, place })
    }

    /// The `(a b)` that directly follows the assignment which began at `start`.
    fn array(&mut self, start: usize) -> Option<WordPart> {
        let end = self.end;
        self.next_if(|token| token.text == "(" && token.span.start == end)?;
        let item = || {
            self.skip_line_breaks();
            self.word()
        };
        let items = std::iter::from_fn(item).collect();
        self.take(&[")"]);
        self.source.note(BashForm::Array, Span::new(start, self.end));
        Some(self.source.part(WordPartKind::Array(items), true, Span::new(end, self.end)))
    }

    fn redirect(&mut self) -> Option<Redirection<Word>> {
        let descriptor = self.descriptor();
        let token = *self.rest.get(usize::from(descriptor.is_some()))?;
        let mut operator = redirect_operator(token.text)?;
        self.next_if(|_| descriptor.is_some());
        self.next();
        let word = self.word()?;
        let names_file = |text: &str| text != "-" && text.parse::<u32>().is_err();
        if token.text == ">&" && descriptor.is_none() && word.bare().is_some_and(names_file) {
            operator = RedirectOperator::WriteBoth;
        }
        if operator == RedirectOperator::WriteBoth {
            let arrows = if token.text == "&>>" { ">>" } else { ">" };
            let portable = word.bare().map(|file| format!("{arrows} {file} 2>&1"));
            let (form, place) = (BashForm::RedirectBoth, self.place_from(token.span.start));
            self.source.found().bashisms.push(Bashism { form, place, portable });
        } else if token.text == "<<<" {
            self.source.note(BashForm::HereString, token.span);
        }
        let target = self.source.heredoc_body(token.span.start).unwrap_or(word);
        Some(Redirection { descriptor, operator, target })
    }

    /// The number of `2>`, which must touch its operator.
    fn descriptor(&self) -> Option<u32> {
        let [number, operator, ..] = self.rest else { return None };
        let touches =
            number.span.end == operator.span.start && operator.text.starts_with(['<', '>']);
        number.text.parse().ok().filter(|_| touches)
    }
}

fn redirect_operator(text: &str) -> Option<RedirectOperator> {
    Some(match text {
        "<" => RedirectOperator::Read,
        ">" | ">|" | ">>" => RedirectOperator::Write,
        "<>" => RedirectOperator::ReadWrite,
        "&>" | "&>>" => RedirectOperator::WriteBoth,
        "<&" => RedirectOperator::CopyInput,
        ">&" => RedirectOperator::CopyOutput,
        "<<" | "<<-" | "<<<" => RedirectOperator::Here,
        _ => return None,
    })
}
