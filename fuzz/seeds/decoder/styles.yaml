loom:
  version: 2
  sandbox: &box {network: {allowed_domains: ['a.test', "*.b.test"]}}
  provision:
  - working_dir: web
    command: npm install # loom-plan: ignore[provision] why
  stages:
    - &first
      id: a
      name: "caf\u00e9 \
        \x41"
      working_dir: .
      description: >-
        folded

          text
      acceptance:
        - ! grep -q a b
        - |2+
            go mod
          download
        - {command: 'curl ''c.test''', exit_code: 0}
    - <<: *first
      id: b
      depends_on: [a]
      sandbox: *box
