--- Completion as one types, for those who use no completion plugin.
local M = {}

local LETTERS = vim.split('abcdefghijklmnopqrstuvwxyz', '')

--- An `on_attach` handler. The server offers nothing outside a plan's YAML, so prose is left alone.
---@param client vim.lsp.Client
---@param buffer integer
function M.enable(client, buffer)
  local provider = client.server_capabilities.completionProvider
  provider.triggerCharacters = vim.list.unique(vim.list_extend(provider.triggerCharacters, LETTERS))
  vim.lsp.completion.enable(true, client.id, buffer, { autotrigger = true })
end

return M
