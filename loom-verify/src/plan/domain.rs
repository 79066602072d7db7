//! What an entry of a domain list may be, and which hosts it covers.

pub(crate) fn is_domain(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || ".-*".contains(it))
}

/// The host of an address, without its scheme, login, port and path.
pub(crate) fn host_in(address: &str) -> Option<&str> {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest).trim();
    let authority = rest.split(['/', '?', '#']).next()?.rsplit('@').next()?;
    let host = authority.split(':').next()?;
    (is_domain(host) && host.contains('.')).then_some(host)
}

/// loom's matching: `*` is every host, and `*.example.com` leaves out `example.com` itself.
pub(crate) fn domain_matches(pattern: &str, host: &str) -> bool {
    let ends_with = |suffix: &str| {
        let start = host.len().checked_sub(suffix.len()).filter(|&start| start > 0);
        start
            .and_then(|start| host.get(start..))
            .is_some_and(|end| end.eq_ignore_ascii_case(suffix))
    };
    match pattern.strip_prefix('*') {
        Some("") => true,
        Some(suffix) if suffix.starts_with('.') => ends_with(suffix),
        _ => pattern.eq_ignore_ascii_case(host),
    }
}

#[cfg(test)]
mod tests {
    use super::domain_matches;

    #[test]
    fn a_wildcard_covers_subdomains_only() {
        assert!(domain_matches("*", "example.com"));
        assert!(domain_matches("*.Example.com", "a.b.example.com"));
        assert!(!domain_matches("*.example.com", "example.com"));
        assert!(!domain_matches("*.example.com", "notexample.com"));
        assert!(!domain_matches("example.com", "a.example.com"));
        assert!(!domain_matches("a*.example.com", "ab.example.com"));
    }
}
