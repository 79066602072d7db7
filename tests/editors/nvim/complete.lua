-- Types in a second Neovim, since a script has no insert mode, and writes the line that results.
local plan = require('plan')

local command = { vim.v.progpath, '--clean', '--embed', '--headless', '--cmd', 'let &rtp = ' .. vim.fn.string(vim.o.rtp) }
local child = vim.fn.jobstart(command, { rpc = true })

local function evaluate(code)
  return vim.rpcrequest(child, 'nvim_exec_lua', code, {})
end

local function type_until_offered(keys, word)
  vim.rpcrequest(child, 'nvim_input', keys)
  plan.wait_for(word, function()
    local first = evaluate([[return vim.fn.complete_info({ 'matches' }).matches[1] ]])
    return first ~= vim.NIL and first.abbr == word
  end)
end

evaluate([[
  vim.o.completeopt = 'menuone,noinsert'
  vim.lsp.config('loom_plan', { on_attach = require('loom-plan.completion').enable })
  require('plan').open_until('registry-unreachable')
  vim.fn.search('dependencies: .integration-verify')
]])
type_until_offered('^Cdep', 'dependencies')
type_until_offered('<C-y>', 'api')
vim.rpcrequest(child, 'nvim_input', '<C-y>')
plan.wait_for('dependency', function()
  return evaluate('return vim.fn.pumvisible()') == 0
end)
io.write(evaluate('return vim.api.nvim_get_current_line()'))
vim.fn.jobstop(child)
