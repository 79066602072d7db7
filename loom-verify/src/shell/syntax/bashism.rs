//! The forms that bash has and POSIX `sh` lacks.

use crate::source::Place;

/// One use of such a form.
#[derive(Clone, Debug)]
pub(crate) struct Bashism {
    pub(crate) form: BashForm,
    pub(crate) place: Place,
    /// Text for `place` that means the same in every shell.
    pub(crate) portable: Option<String>,
}

impl Bashism {
    pub(in crate::shell) fn new(form: BashForm, place: Place) -> Self {
        Self { form, place, portable: None }
    }

    pub(in crate::shell) fn replaced_by(self, portable: &str) -> Self {
        Self { portable: Some(portable.to_owned()), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BashForm {
    /// `[[ -f a ]]`
    DoubleBracket,
    /// `(( n > 1 ))` and `for (( ; ; ))`
    ArithmeticCommand,
    /// `function f { ...; }`
    FunctionKeyword,
    /// `select`, `coproc`, and `time` before a compound command
    Keyword,
    /// `<(a)` and `>(a)`
    ProcessSubstitution,
    /// `<<<`
    HereString,
    /// `&>`, `&>>` and `>& file`
    RedirectBoth,
    /// `|&`
    PipeBoth,
    /// `a=(x y)`, `a[0]=x` and `${a[0]}`
    Array,
    /// `a+=x`
    Append,
    /// `${a/x/y}`, `${a:1:2}`, `${a^^}` and `${!a}`
    Expansion,
    /// `$'\n'`
    AnsiQuote,
    /// `{a,b}` and `{1..3}`
    Braces,
    /// `$PIPESTATUS`
    PipeStatus,
    /// `source`
    Source,
    /// `set -o pipefail`
    Pipefail,
    /// `[ a == b ]`
    DoubleEquals,
    /// `echo -e`
    EchoEscapes,
    /// What has no counterpart in `sh`: `;&`, `$RANDOM`, `pushd`, `read -a` and their like
    Other,
}
