//! Remote addresses, reduced to a form in which two spellings of one repository are equal.
//!
//! A WHATWG URL parser will not do: it resolves dot segments and percent-encodes, and the protocol
//! keeps a path as written.

use std::net::Ipv6Addr;
use std::str::FromStr;

use super::scalar::{has_tab_or_newline, is_digits, is_space};
use crate::json::{self, FromJson, Node};

type Rule = &'static str;

const FORMS: Rule = "must be a remote: user@host:path, an absolute path, \
                     or an http, https, ssh, git or file URL";

/// A remote in a form that the protocol knows.
pub(crate) struct Remote {
    written: String,
    canonical: String,
    without_secrets: String,
}

impl Remote {
    pub(crate) fn written(&self) -> &str {
        &self.written
    }

    pub(crate) fn canonical(&self) -> &str {
        &self.canonical
    }

    /// The same remote without the parts that can hold a password or a token.
    pub(crate) fn without_secrets(&self) -> &str {
        &self.without_secrets
    }

    pub(crate) fn may_hold_secret(&self) -> bool {
        self.without_secrets != self.written.trim_matches(is_space)
    }
}

impl FromStr for Remote {
    type Err = Rule;

    fn from_str(written: &str) -> Result<Self, Rule> {
        let text = written.trim_matches(is_space);
        let (location, without_secrets) = if let Some(location) = scp_location(text) {
            (location, text.to_owned())
        } else if text.starts_with('/') {
            (resolve_dots(text), text.to_owned())
        } else {
            let url = Url::split(text)?;
            (url.location()?, url.without_secrets())
        };
        let location = location.trim_end_matches('/');
        let canonical = location.strip_suffix(".git").unwrap_or(location).to_owned();
        Ok(Self { written: written.to_owned(), canonical, without_secrets })
    }
}

impl FromJson for Remote {
    fn from_json(node: &Node<'_>) -> json::Result<Self> {
        node.parse()
    }
}

/// `user@host:path`
fn scp_location(text: &str) -> Option<String> {
    let (login, path) = text.split_once(':')?;
    let (user, host) = login.split_once('@')?;
    let fits = ![user, host, path].contains(&"")
        && !login.contains(|c| c == '/' || is_space(c))
        && !path.contains('\n');
    fits.then(|| format!("{}/{path}", host.to_lowercase()))
}

fn resolve_dots(path: &str) -> String {
    let mut kept = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => _ = kept.pop(),
            name => kept.push(name),
        }
    }
    format!("/{}", kept.join("/"))
}

/// A URL without its query and fragment.
struct Url<'a> {
    scheme: &'a str,
    userinfo: Option<&'a str>,
    /// Host and port; `None` where there is no `//`.
    server: Option<&'a str>,
    path: &'a str,
}

impl<'a> Url<'a> {
    fn split(text: &'a str) -> Result<Self, Rule> {
        if has_tab_or_newline(text) {
            return Err("must not contain a tab or a newline");
        }
        let (scheme, rest) = text.split_once(':').ok_or(FORMS)?;
        let rest = rest.split_once(['?', '#']).map_or(rest, |(before, _)| before);
        let Some(rest) = rest.strip_prefix("//") else {
            return Ok(Self { scheme, userinfo: None, server: None, path: rest });
        };
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (userinfo, server) = match authority.rsplit_once('@') {
            Some((userinfo, server)) => (Some(userinfo), server),
            None => (None, authority),
        };
        Ok(Self { scheme, userinfo, server: Some(server), path })
    }

    fn location(&self) -> Result<String, Rule> {
        let has_parameters = self.path.rsplit_once('/').is_some_and(|(_, last)| last.contains(';'));
        let default_port = match self.scheme.to_ascii_lowercase().as_str() {
            "file" if self.path.starts_with('/') => return Ok(resolve_dots(self.path)),
            // Other gates drop these, and would derive a different binding.
            "http" | "https" if has_parameters => return Err("must not end in `;parameters`"),
            "http" => 80,
            "https" => 443,
            "ssh" => 22,
            "git" => 9418,
            _ => return Err(FORMS),
        };
        let (host, port) = host_and_port(self.server.unwrap_or_default())?;
        let port = port.filter(|&port| port != default_port).map(|port| format!(":{port}"));
        Ok(format!("{}{}{}", host.to_lowercase(), port.unwrap_or_default(), self.path))
    }

    /// Tokens often pose as user names, so only SSH, where the user is a login, keeps one.
    fn without_secrets(&self) -> String {
        let Self { scheme, path, .. } = self;
        let login = self.userinfo.filter(|_| scheme.eq_ignore_ascii_case("ssh"));
        match (login.and_then(|userinfo| userinfo.split(':').next()), self.server) {
            (_, None) => format!("{scheme}:{path}"),
            (None, Some(server)) => format!("{scheme}://{server}{path}"),
            (Some(user), Some(server)) => format!("{scheme}://{user}@{server}{path}"),
        }
    }
}

fn host_and_port(server: &str) -> Result<(&str, Option<u16>), Rule> {
    let (host, port) = match server.strip_prefix('[') {
        Some(bracketed) => split_ipv6(bracketed).ok_or("must have an IPv6 address in `[]`")?,
        None => server.split_once(':').unwrap_or((server, "")),
    };
    if host.is_empty() || host.contains(['[', ']']) {
        return Err("must name a host");
    }
    match port.parse() {
        _ if port.is_empty() => Ok((host, None)),
        Ok(number) if is_digits(port) => Ok((host, Some(number))),
        _ => Err("must have a port from 0 to 65535"),
    }
}

fn split_ipv6(bracketed: &str) -> Option<(&str, &str)> {
    let (host, rest) = bracketed.split_once(']')?;
    let address = host.split_once('%').map_or(host, |(address, _zone)| address);
    address.parse::<Ipv6Addr>().ok()?;
    Some((host, if rest.is_empty() { rest } else { rest.strip_prefix(':')? }))
}

#[cfg(test)]
mod tests {
    use super::Remote;

    #[test]
    fn normalises() {
        for (written, canonical) in [
            (" me@Forge.Test:Crew/Kiln.git\n", "forge.test/Crew/Kiln"),
            ("me@forge.test:/kiln", "forge.test//kiln"),
            ("me@forge.test:22/kiln?x#y", "forge.test/22/kiln?x#y"),
            ("a@b@c:d", "b@c/d"),
            ("SSH://me@forge.test:0022/kiln.git//", "forge.test/kiln"),
            ("ssh://forge.test/a;b", "forge.test/a;b"),
            ("https://a:b@c@forge.test:443/x/../%41?q#f", "forge.test/x/../%41"),
            ("https://forge.test:80/kiln", "forge.test:80/kiln"),
            ("http://forge.test:/kiln.git.git", "forge.test/kiln.git"),
            ("http://forge.test:00/kiln/.git", "forge.test:0/kiln/"),
            ("git://forge.test:9418", "forge.test"),
            ("ssh://[2001:DB8::1]:02222/kiln.GIT", "2001:db8::1:2222/kiln.GIT"),
            ("FILE://box/srv//./x/../kiln.git?q", "/srv/kiln"),
            ("file:/../kiln", "/kiln"),
            ("/srv/a@b:c/../kiln?.git/", "/srv/kiln?"),
        ] {
            assert_eq!(written.parse::<Remote>().unwrap().canonical(), canonical, "{written}");
        }
    }

    #[test]
    fn rejects_other_forms() {
        for written in [
            " ", "forge.test:kiln", "./kiln", "@forge.test:kiln", "me@forge.test:",
            "me@forge.test:a\nb", "me:secret@forge.test:kiln", "origin me@forge.test:kiln",
            "origin https://forge.test/kiln", "ftp://forge.test/kiln", "https:forge.test/kiln",
            "https://me@/kiln", "https://forge.test:65536/kiln", "https://forge.test:+1/kiln",
            "https://forge.test/kiln;v=1", "ssh://forge.test:kiln", "ssh://[::1/kiln",
            "ssh://[forge]/kiln", "file:kiln", "file://box",
        ] {
            assert!(written.parse::<Remote>().is_err(), "{written}");
        }
    }

    #[test]
    fn removing_secrets_keeps_the_identity() {
        for (written, public) in [
            ("https://me:s@cret@forge.test/kiln.git", "https://forge.test/kiln.git"),
            ("https://token@forge.test/kiln?key=1#2", "https://forge.test/kiln"),
            ("ssh://me:secret@forge.test:2222/kiln", "ssh://me@forge.test:2222/kiln"),
            ("ssh://me@forge.test/kiln", "ssh://me@forge.test/kiln"),
            ("me@forge.test:kiln", "me@forge.test:kiln"),
            ("file:///srv/a@b", "file:///srv/a@b"),
        ] {
            let remote: Remote = written.parse().unwrap();
            assert_eq!(remote.without_secrets(), public);
            assert_eq!(remote.may_hold_secret(), written != public);
            assert_eq!(public.parse::<Remote>().unwrap().canonical(), remote.canonical());
        }
    }
}
