-- Types a line into the plan without saving it, runs the given command, and writes what that shows.
local plan = require('plan')

vim.cmd.edit('doc/plans/PLAN-shop.md')
vim.cmd([[silent %s/name: Orders API/name: Unsaved/]])
vim.o.hidden = true
local buffer = vim.api.nvim_get_current_buf()
vim.cmd(arg[1])
plan.wait_for('new buffer', function()
  return vim.api.nvim_get_current_buf() ~= buffer
end)
io.write(vim.fn.expand('%:.'), '\n', table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n'))
