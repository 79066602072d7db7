#!/usr/bin/env bash
# The hook of .pre-commit-hooks.yaml, run by the real pre-commit in real commits.
. "$(dirname "$0")/support.sh"

commit() {
    git add --all
    git commit --message change
}

make_project
git init --quiet app
cd app
cat >.pre-commit-config.yaml <<EOF
repos:
  - repo: $work/project
    rev: $(git -C ../project rev-parse HEAD)
    hooks:
      - id: loom-plan
        args: [--strict, --select, network-unreachable]
EOF
expect 0 "" pre-commit install

printf 'lint:\n\ttest -s Makefile\n' >Makefile
expect 0 Passed commit

mkdir -p doc/plans
echo '# Ideas for a plan' >doc/plans/PLAN-ideas.md
expect 0 Passed commit

cat >doc/plans/PLAN-lint.yaml <<EOF
loom:
  version: 2
  stages:
    - {id: lint, name: Lint, working_dir: ., acceptance: [make lint]}
EOF
expect 0 Passed commit

printf '\tcurl -f https://rules.example.com\n' >>Makefile
expect 1 rules.example.com commit

git mv doc/plans/PLAN-lint.yaml doc/plans/DONE-PLAN-lint.yaml
expect 0 Passed commit
