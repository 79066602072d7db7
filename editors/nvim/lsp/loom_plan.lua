local SUGGEST = 'loom-plan.suggest'

---@type vim.lsp.Config
return {
  cmd = { 'loom-plan', 'lsp' },
  -- The server tells plans from other Markdown and YAML.
  filetypes = { 'markdown', 'yaml' },
  root_markers = { 'loom-plan.toml', '.git' },
  capabilities = { experimental = { commands = { SUGGEST } } },
  commands = {
    -- Follows the completion of a key, once its snippet has placed the cursor.
    [SUGGEST] = function()
      vim.schedule(vim.lsp.completion.get)
    end,
  },
}
