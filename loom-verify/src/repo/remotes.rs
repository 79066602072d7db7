use super::Repo;

impl Repo {
    /// The URL of a git remote, as the config gives it.
    pub(crate) fn remote_url(&self, name: &str) -> Option<String> {
        self.remote_urls.get(name, || {
            self.git().ok()?.line(&["config", "--get", &format!("remote.{name}.url")]).ok()
        })
    }
}
