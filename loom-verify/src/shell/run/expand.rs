//! Expands words into arguments: parameters, substitutions, arithmetic and globs.

use std::path::Path;
use std::rc::Rc;

use glob::{MatchOptions, Pattern};

use super::fields::{FieldSplitter, Splitting};
use super::state::{Flow, State, Toggle};
use super::variables::{Field, ShellValue, UNKNOWN};
use super::{Walker, pattern};
use crate::repo::{FileKind, paths};
use crate::shell::syntax::{
    AssignmentWord, Fallback, Operator, Parameter, Redirection, Statement, Word, WordPart,
    WordPartKind,
};
use crate::shell::{Arg, Assignment, DiscardedBy, InheritedVariable, Redirect};
use crate::source::Place;

/// Set in every run, so a default for one of them is not taken.
const ALWAYS_SET: [&str; 5] = ["HOME", "PATH", "USER", "LOGNAME", "SHELL"];
/// Of more matches than this, only the folders and what may be a script get a round of their own.
const DATA_FILE_LIMIT: usize = 64;
const LISTING_COST: usize = 200;
const AS_THE_SHELL: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

/// Expands the words of one command.
pub(super) struct Expander<'w, 'a> {
    walker: &'w mut Walker<'a>,
    pub(super) state: State,
    /// Whether a value rests on a guess.
    pub(super) guessed: bool,
    pub(super) inherited: Vec<InheritedVariable>,
    /// How the last command substitution ends.
    pub(super) substitution: Option<Flow>,
}

impl<'w, 'a> Expander<'w, 'a> {
    pub(super) fn new(walker: &'w mut Walker<'a>, state: State) -> Self {
        Self { walker, state, guessed: false, inherited: Vec::new(), substitution: None }
    }

    /// The arguments that `word` is split into.
    pub(super) fn fields(&mut self, word: &Word) -> Vec<Arg> {
        let separators = self.state.variables.string("IFS").filter(|it| !it.contains(Arg::UNKNOWN));
        let mode = Splitting::Split(separators.map(Rc::from));
        let mut args = self.expand(&word.parts, &word.place, mode).finish();
        if word.has_braces() {
            args.iter_mut().for_each(|arg| arg.glob = true);
        }
        args
    }

    /// `word` where it is not split: in an assignment, a redirect or `case`.
    pub(super) fn single(&mut self, word: &Word) -> Arg {
        self.expand(&word.parts, &word.place, Splitting::Single).into_single()
    }

    /// A pattern in which what was quoted matches only itself.
    pub(super) fn pattern(&mut self, parts: &[WordPart], place: &Place) -> String {
        self.expand(parts, place, Splitting::Pattern).into_single().text.to_string()
    }

    pub(super) fn redirects(&mut self, redirects: &[Redirection<Word>]) -> Vec<Redirect> {
        let expand = |redirect: &Redirection<Word>| Redirect {
            descriptor: redirect.descriptor,
            operator: redirect.operator,
            target: self.single(&redirect.target),
        };
        redirects.iter().map(expand).collect()
    }

    /// Expands an assignment and carries it out.
    pub(super) fn assign(&mut self, assignment: &AssignmentWord) -> Assignment {
        let AssignmentWord { name, appends, value: word, place } = assignment;
        let mut value = Arg::decoded(UNKNOWN, &word.place);
        if !self.assign_array(name, word, *appends) {
            value = self.single(word);
            let known = ShellValue::string(&value.text, self.guessed);
            self.state.assign(name, if *appends { ShellValue::unknown() } else { known });
        }
        Assignment { name: name.clone(), value, place: place.clone() }
    }

    /// Whether `word` ends in an array, which is then assigned to `name`.
    pub(super) fn assign_array(&mut self, name: &str, word: &Word, appends: bool) -> bool {
        let Some(WordPart { kind: WordPartKind::Array(words), .. }) = word.parts.last() else {
            return false;
        };
        let mut items = match self.state.variables.get(name) {
            ShellValue::Set { items, .. } if appends && self.walker.can_afford(&word.place) => {
                items.to_vec()
            }
            ShellValue::Set { .. } if appends => vec![Field::any()],
            _ => Vec::new(),
        };
        self.walker.spend(items.iter().map(|item| 1 + item.value.len()).sum());
        items.extend(self.paths(words).iter().map(Field::of));
        self.state.assign(name, ShellValue::Set { items: items.into(), guessed: self.guessed });
        true
    }

    fn expand<'p>(
        &mut self,
        parts: &[WordPart],
        place: &'p Place,
        mode: Splitting,
    ) -> FieldSplitter<'p> {
        let mut fields = FieldSplitter::new(place, mode);
        self.parts(parts, &mut fields);
        self.walker.spend(fields.cost);
        fields
    }

    fn parts(&mut self, parts: &[WordPart], fields: &mut FieldSplitter<'_>) {
        for part in parts {
            match &part.kind {
                WordPartKind::Literal(text) => {
                    if !part.quoted && !text.is_ascii() && self.walker.frame.trail.is_empty() {
                        self.walker.trace.review.unquoted_unicode.push(text.clone());
                    }
                    fields.push_literal(text, part.quoted);
                }
                WordPartKind::Parameter(parameter) => self.parameter(parameter, part, fields),
                WordPartKind::Substitution(script) => {
                    let output = self.substitute(script, &part.place);
                    fields.push_value(&output, part);
                }
                WordPartKind::Process(script) => {
                    self.substitute(script, &part.place);
                    fields.push_unknown(part);
                }
                WordPartKind::Arithmetic(parts) => match self.arithmetic(parts, &part.place) {
                    Some(number) => fields.push_value(&number.to_string(), part),
                    None => fields.push_unknown(part),
                },
                WordPartKind::Array(_) => fields.push_unknown(part),
            }
        }
    }

    /// What `script` prints if it succeeds.
    fn substitute(&mut self, script: &[Statement], place: &Place) -> String {
        let flow = self.walker.captured(&self.state, |walker, mut state| {
            // dash hands `set -e` down to a substitution, and bash does not.
            state.edit().options.errexit = state.options.errexit.merge(Toggle::Off);
            walker.step(place, state, |walker, state| walker.script(script, state))
        });
        self.walker.discard_failure(&flow, DiscardedBy::Substitution, place);
        self.guessed |= flow.failed.is_some();
        let output = flow.printed();
        self.substitution = Some(flow);
        output
    }

    /// Only a difference is computed, for `shift $((OPTIND - 1))`: sums would unroll every counting
    /// loop. Whatever the expression may assign to becomes unknown.
    fn arithmetic(&mut self, parts: &[WordPart], place: &Place) -> Option<i64> {
        let expression = self.expand(parts, place, Splitting::Single).into_single().text;
        if ["=", "++", "--"].iter().any(|operator| expression.contains(operator)) {
            let words = expression.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            self.state.forget(words);
        }
        let number = |term: &str| match self.state.variables.get(term.trim()) {
            ShellValue::Set { items, guessed: false } => items.first()?.value.parse::<i64>().ok(),
            _ => term.trim().parse().ok(),
        };
        let (left, right) = expression.split_once('-')?;
        number(left)?.checked_sub(number(right)?)
    }

    fn parameter(
        &mut self,
        parameter: &Parameter,
        part: &WordPart,
        fields: &mut FieldSplitter<'_>,
    ) {
        let items = self.read(parameter, part);
        if let Operator::IfUnset { action, colon } = parameter.operator {
            let is_set = self.is_set(items.as_deref(), colon, &parameter.name);
            if self.fall_back(parameter, action, is_set, part, fields) {
                return;
            }
        }
        let items = items.unwrap_or_else(|| Rc::new([Field::any()]));
        let items = match parameter.operator {
            Operator::Value | Operator::IfUnset { .. } => Some(items),
            _ => {
                let operand = self.pattern(&parameter.operand, &part.place);
                self.walker.spend(items.iter().map(|it| it.value.len() * operand.len()).sum());
                transform(parameter, &items, &operand)
            }
        };
        match items {
            Some(items) if is_list(parameter) => fields.push_items(&items, part),
            Some(items) => fields.push_value(&joined(&items), part),
            None => fields.push_items(&[Field { many: is_list(parameter), ..Field::any() }], part),
        }
    }

    /// The parameter's items, or nothing if it comes from outside.
    fn read(&mut self, parameter: &Parameter, part: &WordPart) -> Option<Rc<[Field]>> {
        let optional = matches!(parameter.operator, Operator::IfUnset { action, .. } if action != Fallback::Fail);
        let name = &parameter.name;
        let items = match self.special(name).unwrap_or_else(|| self.state.variables.get(name)) {
            ShellValue::Set { items, guessed } if self.walker.can_afford(&part.place) => {
                self.guessed |= guessed;
                Some(subscripted(items, parameter))
            }
            ShellValue::Set { .. } => Some([Field::any()].into()),
            ShellValue::Inherited => {
                let (name, place) = (name.clone(), part.place.clone());
                self.inherited.push(InheritedVariable { name, place, optional });
                None
            }
        };
        let may_be_unset =
            items.as_ref().is_none_or(|items| items.first().is_none_or(|it| it.many));
        if may_be_unset && !optional && self.state.options.nounset != Toggle::Off {
            self.may_exit();
        }
        items
    }

    fn special(&self, name: &str) -> Option<ShellValue> {
        let (frame, positional) = (&self.walker.frame, &self.state.positional);
        let text = |text: Option<&str>| ShellValue::string(text.unwrap_or(UNKNOWN), false);
        let path = |path: Option<&Path>| text(path.and_then(Path::to_str));
        Some(match name {
            "@" | "*" => ShellValue::Set { items: positional.clone(), guessed: false },
            "#" => text(count(positional).as_deref()),
            "?" if self.state.status == Some(true) => text(Some("0")),
            "?" | "$" | "!" | "-" | "" => text(None),
            "0" => path(frame.name.as_deref()),
            "BASH_SOURCE" => path(frame.file.as_deref()),
            "PWD" => path(self.state.folder.as_deref()),
            "OLDPWD" => path(self.state.previous_folder.as_deref()),
            _ => ShellValue::Set {
                items: nth(positional, name.parse::<usize>().ok()?.checked_sub(1)?),
                guessed: false,
            },
        })
    }

    fn is_set(&mut self, items: Option<&[Field]>, colon: bool, name: &str) -> Option<bool> {
        let Some(items) = items else {
            self.guessed = true;
            return Some(ALWAYS_SET.contains(&name));
        };
        match joined(items).as_str() {
            "" => Some(!colon && !items.is_empty()),
            value => value.contains(|letter| letter != Arg::UNKNOWN).then_some(true),
        }
    }

    /// Handles `${name:-operand}` and its kin. False if the parameter's own value stands.
    fn fall_back(
        &mut self,
        parameter: &Parameter,
        action: Fallback,
        is_set: Option<bool>,
        part: &WordPart,
        fields: &mut FieldSplitter<'_>,
    ) -> bool {
        match (action, is_set) {
            (Fallback::Use, Some(false)) | (Fallback::Omit, Some(true)) => {
                self.operand(parameter, part, fields)
            }
            (Fallback::Omit, Some(false)) => fields.push_value("", part),
            (_, Some(true)) => return false,
            _ => {
                let operand = self.expand(&parameter.operand, &part.place, Splitting::Single);
                let (operand, assigns) = (operand.into_single(), action == Fallback::Assign);
                let value = if assigns && is_set.is_some() { &operand.text } else { UNKNOWN };
                if assigns {
                    self.state.assign(&parameter.name, ShellValue::string(value, self.guessed));
                } else if action == Fallback::Fail {
                    self.may_exit();
                }
                fields.push_value(value, part);
            }
        }
        true
    }

    /// The literal text of an operand is split like any other value.
    fn operand(&mut self, parameter: &Parameter, whole: &WordPart, fields: &mut FieldSplitter<'_>) {
        if parameter.operand.is_empty() {
            fields.push_value("", whole);
        }
        for part in &parameter.operand {
            match &part.kind {
                WordPartKind::Literal(text) => fields.push_value(text, part),
                _ => self.parts(std::slice::from_ref(part), fields),
            }
        }
    }

    fn may_exit(&mut self) {
        self.walker.jumps.exit(Flow::failure(self.state.clone()));
    }

    /// The arguments of `words`. Each glob is preceded by the files that it matches today, and
    /// stays in the list for those that a stage may add.
    pub(super) fn paths(&mut self, words: &[Word]) -> Vec<Arg> {
        let mut args = Vec::new();
        for word in words {
            for arg in self.fields(word) {
                args.extend(arg.glob.then(|| self.matches(&arg)).flatten().unwrap_or_default());
                args.push(arg);
            }
        }
        args
    }

    fn matches(&mut self, glob: &Arg) -> Option<Vec<Arg>> {
        let (repo, folder) = (self.walker.repo, self.state.folder.clone()?);
        let written = glob.known()?;
        let fixed = written[..written.find(['*', '?', '['])?].rfind('/').map_or(0, |at| at + 1);
        let mut found = vec![written[..fixed].to_owned()];
        for part in written[fixed..].split_inclusive('/') {
            let name = part.trim_end_matches('/');
            let pattern = Pattern::new(name).ok()?;
            for prefix in std::mem::take(&mut found) {
                self.walker.can_afford(&glob.place).then_some(())?;
                let mut names = repo.names_in(&paths::join(&folder, &prefix)).to_vec();
                self.walker.spend(LISTING_COST + names.iter().map(String::len).sum::<usize>());
                names.retain(|it| pattern.matches_with(it, AS_THE_SHELL));
                found.extend(names.iter().map(|it| format!("{prefix}{it}{}", &part[name.len()..])));
            }
            if part.ends_with('/') {
                found.retain(|path| repo.kind_of(&paths::join(&folder, path)) == FileKind::Folder);
            }
        }
        if found.len() > DATA_FILE_LIMIT {
            found.retain(|path| {
                Path::new(path).extension().is_none_or(|it| it == "sh" || it == "bash")
                    || repo.kind_of(&paths::join(&folder, path))
                        != FileKind::File { executable: false }
            });
        }
        Some(found.iter().map(|path| Arg::decoded(path, &glob.place)).collect())
    }
}

/// Whether the items stay apart in quotes.
fn is_list(parameter: &Parameter) -> bool {
    parameter.name == "@" || parameter.subscript.as_deref() == Some("@")
}

fn is_all(parameter: &Parameter) -> bool {
    matches!(parameter.subscript.as_ref().unwrap_or(&parameter.name).as_str(), "@" | "*")
}

fn subscripted(items: Rc<[Field]>, parameter: &Parameter) -> Rc<[Field]> {
    match parameter.subscript.as_deref().map(str::parse) {
        _ if is_all(parameter) => items,
        None if items.len() <= 1 => items,
        None => nth(&items, 0),
        Some(Ok(index)) => nth(&items, index),
        Some(Err(_)) => Rc::new([Field::any()]),
    }
}

/// The item at `index`, or none if there are fewer.
fn nth(items: &[Field], index: usize) -> Rc<[Field]> {
    let is_blurred = items.iter().take(index).any(|item| item.many);
    is_blurred.then(Field::any).or_else(|| items.get(index).cloned()).into_iter().collect()
}

fn count(items: &[Field]) -> Option<String> {
    items.iter().all(|item| !item.many).then(|| items.len().to_string())
}

fn joined(items: &[Field]) -> String {
    items.iter().map(|item| item.value.as_str()).collect::<Vec<_>>().join(" ")
}

/// What a length, a trim or a slice makes of `items`, if that can be known.
fn transform(parameter: &Parameter, items: &[Field], operand: &str) -> Option<Rc<[Field]>> {
    match parameter.operator {
        Operator::Length if is_all(parameter) => {
            Some([Field { value: count(items)?, many: false }].into())
        }
        Operator::Trim { at_end, longest } => {
            let trim = |value| Some(pattern::trim(value, operand, at_end, longest)?.to_owned());
            items.iter().map(|item| Some(Field { value: trim(&item.value)?, ..*item })).collect()
        }
        Operator::Slice if parameter.name == "@" => {
            let (skipped, rest) =
                items.split_at_checked(operand.parse::<usize>().ok()?.checked_sub(1)?)?;
            count(skipped).map(|_| rest.into())
        }
        _ => None,
    }
}
