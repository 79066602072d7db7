use crate::rules::Example;

fn overlapping(stages: &'static str) -> Vec<String> {
    let findings = Example::plan(stages).staged().findings("parallel-file-overlap");
    findings.iter().map(|finding| finding.stages.join(" ")).collect()
}

#[test]
fn files_start_at_each_stages_working_dir() {
    let stages = "stages:
  - {id: a, working_dir: api, files: [src/**]}
  - {id: b, working_dir: ui, files: [src/**]}
  - {id: c, working_dir: ., files: [ui/src/ma*]}";
    assert_eq!(overlapping(stages), ["b c"]);
}

#[test]
fn the_same_stages_are_named_once_for_all_their_files() {
    let stages = "stages:
  - {id: first, files: [a.rs, b.rs]}
  - {id: next, dependencies: [first]}
  - {id: x, dependencies: [next], files: [a.rs, b.rs]}
  - {id: y, dependencies: [next], files: [a.rs, b.rs]}
  - {id: z, dependencies: [next], files: [a.rs, b.rs]}
  - {id: last, dependencies: [x, y, z], files: ['**']}";
    assert_eq!(overlapping(stages), ["x y z"]);
}

#[test]
fn a_doubled_folder_is_found_in_every_field_unless_it_exists() {
    let example = Example::stage(
        "working_dir: ./shop/
files: [shop/**, shopping/**]
artifacts: [./shop/a.py, shop/b.py]
description: |
  Worker | Files owned
  A | shop/c.py",
    );
    let rule = "doubled-dir-in-path";
    assert_eq!(example.staged().marked(rule), ["shop/**", "./shop/a.py", "shop/c.py"]);
    assert!(example.with_files(&[("shop/shop/a.py", "")]).staged().marked(rule).is_empty());
}

#[test]
fn only_the_first_well_formed_table_outside_a_fence_counts() {
    let example = Example::stage(
        "files: [lib]
description: |
  ~~~
  | Worker | Files owned |
  | A | fenced.rb |
  ~~~
  | Worker | Files owned |
  | A | ragged.rb | x |

  | Role | WORKER | Files Owned |
  | --- | :-: | --- |
  | x | A | `lib/a.rb` (new, small); `é/b.rb`, none |
  | x | | nobodys.rb |
  | x | B | ./lib/a.rb |",
    );
    assert_eq!(example.staged().marked("worker-outside-files"), ["é/b.rb"]);
    assert_eq!(example.staged().marked("worker-path-conflict"), ["./lib/a.rb"]);
}
