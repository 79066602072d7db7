-- What the scripts do with the shop repository's plan.
local M = {}

local PATIENCE_MS = 60000

function M.wait_for(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 20), ('no %s: %s'):format(what, vim.inspect(vim.diagnostic.get(0))))
end

function M.diagnostic(rule)
  return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
    return diagnostic.code == rule
  end)
end

--- Opens the plan, and returns its first diagnostic of this rule.
function M.open_until(rule)
  vim.lsp.enable('loom_plan')
  vim.cmd.edit('doc/plans/PLAN-shop.md')
  M.wait_for(rule, function()
    return M.diagnostic(rule) ~= nil
  end)
  return M.diagnostic(rule)
end

--- Waits for this rule's diagnostic to go, and writes the buffer to standard output.
function M.print_once_clear(rule)
  M.wait_for('end of ' .. rule, function()
    return M.diagnostic(rule) == nil
  end)
  io.write(table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n'), '\n')
end

return M
