-- Writes the schema that the plugin hands to yaml-language-server.
local path = next(vim.lsp.config.yamlls.settings.yaml.schemas)
io.write(assert(io.open(path)):read('*a'))
