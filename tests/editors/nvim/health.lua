-- Runs its arguments as Lua, then writes the health report.
vim.iter(ipairs(arg)):each(function(_, code)
  vim.cmd.lua(code)
end)
vim.cmd.checkhealth('loom-plan')
vim.wait(60000, function()
  return vim.bo.filetype == 'checkhealth'
end)
io.write(table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n'))
