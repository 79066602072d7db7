//! curl and wget.

use super::{Fetch, Need, Site};
use crate::address::Address;
use crate::shell::{Arg, Grammar};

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
    "--progress",
]);

pub(super) fn needs(site: &Site<'_>) -> Vec<Need> {
    let options = match site.program() {
        "curl" if !site.is_query() => site.options(CURL),
        "wget" if !site.is_query() => site.options(WGET),
        _ => return Vec::new(),
    };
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
    let loopback = addresses.contains(&Address::Loopback).then_some(Need::Loopback);
    let fetch = addresses.into_iter().fold(Fetch::of("from the network"), Fetch::with_address);
    [fetch.into()].into_iter().chain(loopback).collect()
}
