-- Merged into the user's yaml-language-server config, if they enable one.
local schema = vim.api.nvim_get_runtime_file('loom-plan.schema.json', false)[1]

---@type vim.lsp.Config
return {
  settings = { yaml = { schemas = schema and { [schema] = { '*PLAN-*.yaml', '*PLAN-*.yml' } } } },
}
