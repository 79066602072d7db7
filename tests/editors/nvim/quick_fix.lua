local plan = require('plan')

local found = plan.open_until('registry-unreachable')
local marked = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]
assert(marked == 'go mod download', marked)
assert(found.source == 'loom-plan' and found.severity == vim.diagnostic.severity.ERROR, vim.inspect(found))

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({
  filter = function(action)
    return action.title == 'Allow proxy.golang.org'
  end,
  apply = true,
})
plan.print_once_clear('registry-unreachable')
