//! The host in a URL. Nothing else of a URL is kept, so its credentials cannot be printed.

use crate::shell::Arg;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Address {
    /// In lower case.
    Host(String),
    Loopback,
    /// A path or a `file:` URL.
    Local,
    /// Only a real run could tell.
    Unknown,
}

impl Address {
    /// Reads a URL, git's `user@host:path` or a path.
    pub(crate) fn of_location(location: &str) -> Self {
        let first_segment = location.split('/').next().unwrap_or_default();
        match first_segment.split_once(':') {
            _ if location.contains("://") => Self::of_url(location),
            Some(("file", _)) => Self::Local,
            Some((authority, _)) => Self::of_url(authority),
            None if first_segment.contains(Arg::UNKNOWN) => Self::Unknown,
            None => Self::Local,
        }
    }

    /// Reads a URL whose scheme may be left out, as curl does.
    pub(crate) fn of_url(url: &str) -> Self {
        let (scheme, rest) = match url.trim().split_once("://") {
            Some((scheme, rest)) if !scheme.contains(['/', '?']) => (scheme, rest),
            _ => ("", url.trim()),
        };
        if scheme.ends_with("file") {
            return Self::Local;
        }
        let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
        let host_and_port = authority.rsplit('@').next().unwrap_or_default();
        if host_and_port.starts_with("[::1]") {
            return Self::Loopback;
        }
        let host = host_and_port
            .split(':')
            .next()
            .unwrap_or_default()
            .trim_end_matches('.')
            .to_lowercase();
        let is_name = |c: char| c.is_alphanumeric() || matches!(c, '.' | '-' | '_');
        let is_own = host
            .parse()
            .is_ok_and(|ip: std::net::Ipv4Addr| ip.is_loopback() || ip.is_unspecified());
        // A password with an unescaped `/` would leave the user's name standing as the host.
        let has_bad_port = host_and_port.split_once(':').is_some_and(|(_, port)| {
            rest.contains('@') && !authority.contains('@') && port.parse::<u16>().is_err()
        });
        if is_own || host == "localhost" || host.ends_with(".localhost") {
            Self::Loopback
        } else if host.is_empty() || has_bad_port || !host.chars().all(is_name) {
            Self::Unknown
        } else {
            Self::Host(host)
        }
    }

    pub(crate) fn host(self) -> Option<String> {
        match self {
            Self::Host(host) => Some(host),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Address::{self, *};

    #[test]
    fn only_the_host_is_kept() {
        let host = Host("example.com".into());
        for url in [
            "https://u:p@Example.com:8443/a?b", "example.com/a",
            "sparse+https://u:\0@example.com/\0",
        ] {
            assert_eq!(Address::of_url(url), host, "{url}");
        }
        assert_eq!(Address::of_location("git@example.com:a/b.git"), host);
        assert_eq!(Address::of_url("https://name:pass/word@example.com/"), Unknown);
    }

    #[test]
    fn some_addresses_need_no_network() {
        for url in ["localhost:\0/up", "http://127.0.0.9", "http://[::1]:80/", "0.0.0.0:3000"] {
            assert_eq!(Address::of_url(url), Loopback, "{url}");
        }
        for location in ["../a", "/srv/a:b", "file:///a", "file:a"] {
            assert_eq!(Address::of_location(location), Local, "{location}");
        }
        assert_eq!(Address::of_url("https://\0.example.com"), Unknown);
    }
}
