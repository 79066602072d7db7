//! The forms that bash has and POSIX `sh` lacks.

use crate::source::Place;

/// One use of such a form.
#[derive(Clone, Debug)]
pub(crate) struct Bashism {
    pub(crate) form: BashForm,
    pub(crate) place: Place,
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
    /// `;&` and `;;&`
    CaseFallthrough,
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
}
