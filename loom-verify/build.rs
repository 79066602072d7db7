//! Learns the public registries' hosts from each ecosystem's own client code.

use std::error::Error;
use std::process::Command;

const ASK_PIP: &str =
    "from pip._internal.models.index import PyPI as p; print(p.netloc, p.file_storage_domain)";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    export("NPM", host_of(deno_npmrc::NPM_DEFAULT_REGISTRY));

    let index = host_of(tame_index::index::sparse::CRATES_IO_HTTP_INDEX);
    let (_, site) = index.split_once('.').ok_or("the crate index has no parent domain")?;
    let config = tame_index::index::IndexConfig {
        dl: format!("https://{site}/api/v1/crates"),
        api: None,
        auth_required: false,
    };
    export("CRATES_SITE", site);
    export("CRATES_INDEX", index);
    export("CRATES_FILES", host_of(&config.download_url("serde".try_into()?, "1.0.0")));

    // Without pip both stay empty, and the verifier says how to set them.
    let answer = ["python3", "python"].into_iter().find_map(ask_pip).unwrap_or_default();
    let (index, files) = answer.trim().split_once(' ').unwrap_or_default();
    export("PYPI_INDEX", index);
    export("PYPI_FILES", files);
    Ok(())
}

fn ask_pip(python: &str) -> Option<String> {
    let output = Command::new(python).args(["-I", "-c", ASK_PIP]).output().ok()?;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
}

fn host_of(url: &str) -> &str {
    url.split('/').nth(2).unwrap_or(url)
}

fn export(name: &str, host: &str) {
    println!("cargo::rustc-env=LOOM_HOST_{name}={host}");
}
