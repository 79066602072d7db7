//! curl, wget and gh.

use super::{CommandLine, Context, Fetch, Fetcher, Grammar, Options, ToolNeed, boxed};
use crate::address::Address;
use crate::repo::Reader;
use crate::shell::{Arg, Invocation};

const GH_OFFLINE: [&str; 6] = ["help", "config", "version", "completion", "alias", "licenses"];

const RELEASE_FILES: &str = "release-assets.githubusercontent.com";
const ARCHIVES: &str = "codeload.github.com";

const CURL: Grammar = Grammar::new(&[
    "-o", "--output", "--output-dir", "-H", "--header", "-X", "--request", "-d", "--data",
    "--data-raw", "--data-binary", "--data-urlencode", "--json", "-F", "--form", "-A",
    "--user-agent", "-u", "--user", "-e", "--referer", "-b", "--cookie", "-c", "--cookie-jar",
    "-D", "--dump-header", "-m", "--max-time", "--connect-timeout", "--retry", "--retry-delay",
    "--retry-max-time", "-w", "--write-out", "-x", "--proxy", "-T", "--upload-file", "-K",
    "--config", "--cacert", "--capath", "-E", "--cert", "--key", "-r", "--range", "--resolve",
    "--connect-to", "--proto", "--proto-redir", "--max-redirs", "--unix-socket", "--url",
    "--oauth2-bearer", "--limit-rate", "-C", "--continue-at", "--noproxy", "--interface", "-z",
    "--trace", "--stderr",
]);
const WGET: Grammar = Grammar::new(&[
    "-O", "--output-document", "-o", "--output-file", "-a", "-P", "--directory-prefix", "-T",
    "--timeout", "-t", "--tries", "-w", "--wait", "--waitretry", "-U", "--user-agent", "--header",
    "--post-data", "--post-file", "--method", "--body-data", "--user", "--password", "-i",
    "--input-file", "-e", "--ca-certificate", "--referer", "-l", "--level", "-A", "-R",
    "--progress", "--max-redirect",
]);

pub(super) fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    match invocation.program()? {
        "curl" => boxed(Fetcher(|cx| {
            let options = cx.options(CURL);
            transfer(&options, options.has(&["-L", "--location", "--location-trusted"]))
        })),
        "wget" => boxed(Fetcher(|cx| {
            let options = cx.options(WGET);
            transfer(&options, options.text(&["--max-redirect"]) != Some("0"))
        })),
        "gh" => boxed(Fetcher(|cx| needs![gh(cx), ToolNeed::Login("gh")])),
        _ => None,
    }
}

fn transfer(options: &Options, follows_redirects: bool) -> Vec<ToolNeed> {
    if options.has(&["--unix-socket"]) {
        return Vec::new();
    }
    let mut targets: Vec<&Arg> =
        options.operands.iter().chain(options.values(&["--url"])).collect();
    // Beside a full URL, a bare word is more likely the value of an option that we do not know.
    if targets.iter().any(|target| target.text.contains("://")) {
        targets.retain(|target| target.text.contains("://"));
    }
    let mut addresses: Vec<Address> =
        targets.iter().map(|target| Address::of_url(&target.text)).collect();
    if addresses.is_empty() {
        addresses.push(Address::Unknown);
    }
    let loopback = addresses.contains(&Address::Loopback).then_some(ToolNeed::Loopback);
    let fetch = addresses.into_iter().fold(Fetch::of("from the network"), Fetch::with_address);
    let redirects =
        targets.iter().filter(|_| follows_redirects).filter_map(|it| redirect_of(&it.text));
    needs![fetch.with_hosts(redirects), loopback]
}

/// The host to which GitHub always sends a request for `url`.
fn redirect_of(url: &str) -> Option<&'static str> {
    let path: Vec<&str> =
        url.split_once("://").map_or(url, |(_, rest)| rest).split('/').skip(1).collect();
    match (Address::of_url(url).host()?.as_str(), &path[..]) {
        (
            "github.com",
            [_, _, "releases", "download", _, ..] | [_, _, "releases", "latest", "download", _],
        ) => Some(RELEASE_FILES),
        ("github.com", [_, _, "archive" | "tarball" | "zipball", _, ..])
        | ("api.github.com", ["repos", _, _, "tarball" | "zipball", ..]) => Some(ARCHIVES),
        ("github.com", [_, _, "raw", _, ..]) => Some("raw.githubusercontent.com"),
        _ => None,
    }
}

fn gh(cx: &Context<'_>) -> Option<Fetch> {
    let options = cx.options(Grammar::new(&["-R", "--repo", "--hostname"]));
    let host = options.text(&["--hostname"]).or(cx.variable("GH_HOST"));
    let address =
        Address::of_url(host.filter(|host| *host != "github.com").unwrap_or("api.github.com"));
    let redirect = match options.words()[..] {
        ["release", "download", ..] if options.has(&["-A", "--archive"]) => Some(ARCHIVES),
        ["release", "download", ..] => Some(RELEASE_FILES),
        _ => None,
    };
    let fetch = Fetch::of("from GitHub")
        .with_address(address)
        .with_hosts(redirect.filter(|_| host.is_none()));
    (!GH_OFFLINE.contains(&options.operand(0)?)).then(|| fetch.doubtful())
}
