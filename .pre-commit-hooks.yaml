# `language: rust` cannot install one package of a workspace, so the hook uses the binary on PATH.
- id: loom-plan
  name: loom-plan verify
  description: Finds what will stop the unfinished loom plans' stages. Needs loom-plan on PATH.
  entry: loom-plan verify --if-present
  language: system
  # Any file can break a plan, as a Makefile does when it starts to fetch.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
