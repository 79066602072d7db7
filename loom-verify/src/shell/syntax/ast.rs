//! The grammar of the shell, as types.

use std::sync::Arc;

use crate::source::{Place, Text};

/// Statements that run one after another.
pub(crate) type Script = Vec<Statement>;

/// Pipelines joined by `&&` and `||`.
#[derive(Debug)]
pub(crate) struct Statement {
    pub first: Pipeline,
    pub rest: Vec<(Connector, Pipeline)>,
    /// The `&` that ends it.
    pub background: Option<Place>,
}

impl Statement {
    pub(crate) fn pipelines(&self) -> impl DoubleEndedIterator<Item = &Pipeline> {
        [&self.first].into_iter().chain(self.rest.iter().map(|(_, pipeline)| pipeline))
    }

    pub(crate) fn last(&self) -> &Pipeline {
        self.rest.last().map_or(&self.first, |(_, pipeline)| pipeline)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Connector {
    And,
    Or,
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub negated: bool,
    /// Never empty.
    pub commands: Vec<Command>,
    pub place: Place,
}

impl Pipeline {
    /// Its command, if it has no pipe.
    pub(crate) fn sole(&self) -> Option<&CommandKind> {
        if let [only] = &*self.commands { Some(&only.kind) } else { None }
    }
}

#[derive(Debug)]
pub(crate) struct Command {
    pub kind: CommandKind,
    pub redirects: Vec<Redirection<Word>>,
    pub place: Place,
}

impl Command {
    pub(crate) fn simple(&self) -> Option<&Simple> {
        if let CommandKind::Simple(simple) = &self.kind { Some(simple) } else { None }
    }
}

#[derive(Debug)]
pub(crate) enum CommandKind {
    /// `[ ]`, `[[ ]]` and `(( ))` are simple commands too.
    Simple(Simple),
    Group(Script),
    Subshell(Script),
    If {
        branches: Vec<Branch>,
        otherwise: Script,
    },
    While {
        branch: Branch,
        until: bool,
    },
    /// Without `words` it goes through the positional parameters.
    For {
        name: String,
        words: Option<Vec<Word>>,
        body: Script,
    },
    Case {
        subject: Word,
        arms: Vec<Arm>,
    },
    Function {
        name: String,
        body: Arc<Command>,
    },
}

#[derive(Debug, Default)]
pub(crate) struct Simple {
    pub assignments: Vec<AssignmentWord>,
    pub words: Vec<Word>,
}

impl Simple {
    /// The word at `index`, if it is bare.
    pub(crate) fn word(&self, index: usize) -> Option<&str> {
        self.words.get(index)?.bare()
    }
}

#[derive(Debug)]
pub(crate) struct Branch {
    pub condition: Script,
    pub body: Script,
}

#[derive(Debug)]
pub(crate) struct Arm {
    pub patterns: Vec<Word>,
    pub body: Script,
    /// Whether it ends in `;&` or `;;&`.
    pub falls_through: bool,
}

#[derive(Debug)]
pub(crate) struct AssignmentWord {
    pub name: String,
    /// `+=`, or a subscript: the old value is not simply replaced.
    pub appends: bool,
    pub value: Word,
    pub place: Place,
}

/// As it is written, or with an [`Arg`](crate::shell::Arg) after expansion.
#[derive(Clone, Debug)]
pub(crate) struct Redirection<Target> {
    /// The number before the operator.
    pub descriptor: Option<u32>,
    pub operator: RedirectOperator,
    /// The file or descriptor; for a here-document or here-string, its text.
    pub target: Target,
}

/// What a redirect does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RedirectOperator {
    /// `<`
    Read,
    /// `>`, `>|` and `>>`
    Write,
    /// `<>`
    ReadWrite,
    /// `&>` and `&>>`
    WriteBoth,
    /// `<&`
    CopyInput,
    /// `>&`
    CopyOutput,
    /// `<<`, `<<-` and `<<<`
    Here,
}

impl RedirectOperator {
    /// Whether the target is a file that gets written.
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Write | Self::ReadWrite | Self::WriteBoth)
    }
}

#[derive(Debug)]
pub(crate) struct Word {
    pub parts: Vec<WordPart>,
    pub place: Place,
}

impl Word {
    /// The text of a word that has no quotes and no expansions.
    pub(crate) fn bare(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [WordPart { kind: WordPartKind::Literal(text), quoted: false, .. }] => Some(text),
            _ => None,
        }
    }

    /// Whether bash would make several words of it, as of `{a,b}` and `{1..3}`.
    pub(crate) fn has_braces(&self) -> bool {
        let is_list = |rest: &str| {
            rest.split_once('}').is_some_and(|(list, _)| list.contains(',') || list.contains(".."))
        };
        self.parts.iter().any(|part| match &part.kind {
            WordPartKind::Literal(text) if !part.quoted => text.split('{').skip(1).any(is_list),
            _ => false,
        })
    }
}

#[derive(Debug)]
pub(crate) struct WordPart {
    pub kind: WordPartKind,
    /// Whether quotes or a backslash keep it from being split or read as a pattern.
    pub quoted: bool,
    pub place: Place,
}

#[derive(Debug)]
pub(crate) enum WordPartKind {
    Literal(Text),
    Parameter(Parameter),
    /// `$(...)` or backticks.
    Substitution(Script),
    /// `<(...)` or `>(...)`.
    Process(Script),
    Arithmetic(Vec<WordPart>),
    /// The `(a b)` of an assignment.
    Array(Vec<Word>),
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub name: String,
    /// What stands between the brackets of `${name[...]}`.
    pub subscript: Option<String>,
    pub operator: Operator,
    /// What follows the operator.
    pub operand: Vec<WordPart>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Value,
    /// `${#a}`
    Length,
    /// `${a-x}` and its kin. With a colon, an empty value counts as unset.
    IfUnset {
        action: Fallback,
        colon: bool,
    },
    /// `${a#x}`, `${a##x}`, `${a%x}` and `${a%%x}`
    Trim {
        at_end: bool,
        longest: bool,
    },
    /// `${a:1}`
    Slice,
    /// Replacement, case changes and indirection.
    Other,
    /// `${a b}`
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fallback {
    /// `-`
    Use,
    /// `=`
    Assign,
    /// `?`
    Fail,
    /// `+`, which gives the operand only if the parameter is set.
    Omit,
}
