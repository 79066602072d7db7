use super::*;
use crate::repo::Reader;
use crate::testing::TestRepo;

fn is_stale_after(change: impl FnOnce(&TestRepo)) -> bool {
    let folder = TestRepo::new(&[
        (".gitignore", "node_modules\n.worktrees\n"),
        ("a/read", ""),
        ("a/unread", ""),
    ]);
    ["node_modules/a/index.js", ".worktrees/stage/a/read", "a/new"]
        .iter()
        .for_each(|it| folder.write(it, ""));
    fs::create_dir_all(folder.path("empty/inner")).unwrap();
    // The clock of a file system may tick too slowly to tell a change from the set-up.
    for path in ["", "a", "empty/inner"] {
        fs::File::open(folder.path(path)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    let repo = folder.open().watched(|name| name == "node_modules");
    assert_eq!(repo.files_under(repo.top()).count(), 4);
    for path in ["a/read", "node_modules/a/index.js"] {
        Reader::new(&repo).read(&folder.path(path)).unwrap();
    }
    assert!(!repo.is_stale());
    change(&folder);
    repo.is_stale()
}

#[test]
fn what_was_read_or_listed_is_watched() {
    for path in
        ["a/read", ".gitignore", "a/package.json", "b/package.json", "empty/inner/package.json"]
    {
        assert!(is_stale_after(|folder| folder.write(path, "text")), "{path}");
    }
}

#[test]
fn so_is_what_was_absent() {
    for path in ["new", "a/b/c", "ignored/a"] {
        let folder = TestRepo::new(&[(".gitignore", "ignored\n"), ("a/old", "")]);
        folder.write("ignored/old", "");
        for path in ["", "a"] {
            fs::File::open(folder.path(path))
                .unwrap()
                .set_modified(SystemTime::UNIX_EPOCH)
                .unwrap();
        }
        let repo = folder.open().watched(|_| false);
        assert_eq!(repo.files_under(repo.top()).count(), 2);
        assert_eq!((repo.kind_of(&folder.path(path)), repo.is_stale()), (FileKind::Absent, false));
        folder.write(path, "");
        assert!(repo.is_stale(), "{path}");
    }
}

#[test]
fn so_are_the_index_head_and_config() {
    let commit = ["commit", "--allow-empty", "--no-verify", "--message=Empty"];
    for args in
        [&["add", "a/new"][..], &commit, &["switch", "-c", "other"], &["config", "a.b", "c"]]
    {
        assert!(is_stale_after(|folder| folder.git(args)), "{args:?}");
    }
}

#[test]
fn installs_stages_and_other_files_are_not() {
    for path in [
        "a/unread", "node_modules/a/index.js", "node_modules/b/package.json", ".worktrees/b/a/read",
    ] {
        assert!(!is_stale_after(|folder| folder.write(path, "text")), "{path}");
    }
}

#[test]
fn paths_that_were_only_typed_do_not_pile_up() {
    let folder = TestRepo::new(&[]);
    let repo = folder.open().watched(|name| name == "node_modules");
    assert!(!repo.is_stale());
    (0..=MOST_NEW_ABSENCES).for_each(|typed| _ = repo.kind_of(&folder.path(&typed.to_string())));
    assert!(repo.is_stale());
}
