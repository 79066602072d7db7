---@type vim.lsp.Config
return {
  cmd = { 'loom-plan', 'lsp' },
  -- The server tells plans from other Markdown and YAML.
  filetypes = { 'markdown', 'yaml' },
  root_markers = { 'loom-plan.toml', '.git' },
}
