--- `:LoomPlanNew`, `:LoomPlanGraph` and `:LoomPlanInventory`, which run the server's program.
local M = {}

---@return string[]
local function target_flag()
  local config = vim.lsp.config.loom_plan
  local target = vim.tbl_get(config, 'init_options', 'target')
  return target and { '--target=' .. target } or {}
end

--- Calls `on_output` unless the program could not run. Status 1 only means that it found something.
---@param args string[]
---@param options vim.SystemOpts
---@param on_output fun(stdout: string)
local function run(args, options, on_output)
  local cmd = vim.lsp.config.loom_plan.cmd
  local program = type(cmd) == 'table' and cmd[1] or 'loom-plan'
  if vim.fn.executable(program) == 0 then
    return vim.notify(('`%s` was not found; see :checkhealth loom-plan'):format(program), vim.log.levels.ERROR)
  end
  local function finish(result)
    local has_output = result.stdout ~= ''
    if has_output then
      on_output(result.stdout)
    end
    if result.stderr ~= '' then
      vim.notify(vim.trim(result.stderr), has_output and vim.log.levels.WARN or vim.log.levels.ERROR)
    end
  end
  vim.system({ program, unpack(args) }, options, vim.schedule_wrap(finish))
end

--- Runs a subcommand on the buffer's text, saved or not, and shows what it prints in a split.
---@param args string[]
---@param filetype string
local function show(args, filetype)
  local folder = vim.fn.expand('%:p:h')
  local options = {
    stdin = vim.api.nvim_buf_get_lines(0, 0, -1, true),
    cwd = vim.fn.isdirectory(folder) == 1 and folder or nil,
  }
  run(args, options, function(stdout)
    local buffer = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(stdout, '\n', { trimempty = true }))
    local window = vim.api.nvim_open_win(buffer, true, { split = 'below' })
    vim.bo[buffer].bufhidden = 'wipe'
    vim.bo[buffer].modifiable = false
    vim.bo[buffer].modeline = false
    vim.bo[buffer].filetype = filetype
    vim.wo[window][0].wrap = false
  end)
end

---@param title string
function M.new(title)
  local cwd = vim.fn.getcwd()
  run(vim.list_extend({ 'new', unpack(target_flag()) }, { '--', title }), { cwd = cwd }, function(stdout)
    local path = vim.trim(stdout)
    vim.cmd.edit(vim.fn.fnameescape(vim.startswith(path, '/') and path or vim.fs.joinpath(cwd, path)))
  end)
end

function M.graph()
  show({ 'graph', '-' }, 'text')
end

function M.inventory()
  show({ 'inventory', '--format=markdown', '-', unpack(target_flag()) }, 'markdown')
end

return M
