--- `:checkhealth loom-plan`
local M = {}

local INSTALL = 'cargo install --locked --path loom-cli --bin loom-plan'
local VERSION_TIMEOUT_MS = 10000

---@param program string
local function check_program(program)
  local path = vim.fn.exepath(program)
  if path == '' then
    local advice = ('In a checkout of loom-plan, run `%s`.'):format(INSTALL)
    return vim.health.error(('`%s` was not found'):format(program), advice)
  end
  local started, process = pcall(vim.system, { path, '--version' }, { text = true })
  local result = started and process:wait(VERSION_TIMEOUT_MS) or { stderr = process }
  if result.code == 0 then
    vim.health.ok(('%s (%s)'):format(vim.trim(result.stdout), path))
  else
    vim.health.error(('`%s --version` failed: %s'):format(path, vim.trim(result.stderr)))
  end
end

local function check_server()
  local cmd = vim.lsp.config.loom_plan.cmd
  if type(cmd) == 'table' then
    check_program(cmd[1])
  end
  if vim.lsp.is_enabled('loom_plan') then
    vim.health.ok('enabled for Markdown and YAML')
  else
    vim.health.warn('not enabled', "Add `vim.lsp.enable('loom_plan')` to your config.")
  end
end

---@param language string
local function check_parser(language)
  if vim.treesitter.language.add(language) then
    vim.health.ok(('the %s parser is installed'):format(language))
  else
    local advice = ('Install it, for example with `:TSInstall %s`.'):format(language)
    vim.health.warn(('no %s parser, so commands are not highlighted'):format(language), advice)
  end
end

function M.check()
  vim.health.start('Language server')
  if vim.fn.has('nvim-0.12') == 0 then
    return vim.health.error('this plugin needs Neovim 0.12 or later')
  end
  check_server()

  vim.health.start('Shell highlighting')
  vim.iter({ 'markdown', 'yaml', 'bash' }):each(check_parser)
end

return M
