//! JavaScript packages: their manifests, workspaces and lockfiles.

mod folder_patterns;
mod manager;
mod package_json;
mod scan;
mod workspace;

pub(crate) use manager::Manager;
pub(crate) use package_json::{Dependency, DependencyKind, MANIFEST, PackageJson};
pub(crate) use scan::JsPackage;
