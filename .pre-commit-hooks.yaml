# `language: rust` cannot install one package of a workspace, so the hook uses the binary on PATH.
- id: loom-plan
  name: loom-plan verify
  description: Finds what will stop a loom plan's stages. Needs loom-plan on PATH.
  entry: loom-plan verify
  language: system
  files: ^doc/plans/(.+/)?(IN_PROGRESS-)?PLAN-[^/]+\.(md|ya?ml)$
  exclude: /(archive|briefs)/
  require_serial: true
