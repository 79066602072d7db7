; extends

; Highlights a loom plan's commands as shell. Two handlers come from the editor:
;   #loom-plan-command?  the scalar's path from the root key `loom` is that of a command
;   #loom-plan-content!  leaves out the scalar's quotes or block header

; command: go vet ./...
(_
  key: (_) @_key
  value: (_
    [(plain_scalar) (single_quote_scalar) (double_quote_scalar) (block_scalar)] @injection.content)
  (#match? @_key "^[\"']?command[\"']?$")
  (#loom-plan-command? @injection.content)
  (#loom-plan-content! @injection.content)
  (#set! injection.language "bash")
  (#set! injection.include-children))

; acceptance: [go vet ./...], as a flow list or a block list
(_
  key: (_) @_key
  value: (_
    [
      (flow_sequence
        (_ [(plain_scalar) (single_quote_scalar) (double_quote_scalar)] @injection.content))
      (block_sequence
        (block_sequence_item
          (_
            [(plain_scalar) (single_quote_scalar) (double_quote_scalar) (block_scalar)] @injection.content)))
    ])
  (#match? @_key "^[\"']?(acceptance|setup)[\"']?$")
  (#loom-plan-command? @injection.content)
  (#loom-plan-content! @injection.content)
  (#set! injection.language "bash")
  (#set! injection.include-children))
