/// A package as a command line names it: `knip`, `@scope/tool@1`, `github:owner/repo`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PackageSpec<'a> {
    pub(crate) name: &'a str,
    pub(crate) version: Option<&'a str>,
}

impl<'a> PackageSpec<'a> {
    pub(crate) fn parse(spec: &'a str) -> Self {
        match spec.match_indices('@').find(|(at, _)| *at > 0) {
            Some((at, _)) => Self { name: &spec[..at], version: Some(&spec[at + 1..]) },
            None => Self { name: spec, version: None },
        }
    }

    /// With its `@`.
    pub(crate) fn scope(self) -> Option<&'a str> {
        self.name.split_once('/').map(|(scope, _)| scope).filter(|scope| scope.starts_with('@'))
    }
}
