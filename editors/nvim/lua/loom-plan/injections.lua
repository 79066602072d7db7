--- The handlers that queries/yaml/injections.scm calls.
local M = {}

--- Where a plan holds shell text. `-` stands for an item of a list.
local COMMAND_PATHS = {
  'loom.provision.-.command',
  'loom.stages.-.setup.-',
  'loom.stages.-.acceptance.-',
  'loom.stages.-.acceptance.-.command',
  'loom.stages.-.before_stage.-.command',
  'loom.stages.-.after_stage.-.command',
  'loom.stages.-.wiring_tests.-.command',
  'loom.stages.-.dead_code_check.command',
}

---@param node TSNode
---@param source integer|string
---@return string? step the key or list item that `node` adds to a path
local function step_of(node, source)
  local key = node:field('key')[1]
  if key then
    return (vim.treesitter.get_node_text(key, source):gsub('^(["\'])(.*)%1$', '%2'))
  end
  return vim.endswith(node:type(), '_sequence') and '-' or nil
end

---@param scalar TSNode
---@param source integer|string
---@return string
local function path_of(scalar, source)
  local steps = {} ---@type string[]
  local node = scalar:tree():root() ---@type TSNode?
  while node do
    steps[#steps + 1] = step_of(node, source)
    node = node:child_with_descendant(scalar)
  end
  return table.concat(steps, '.')
end

---@param scalar TSNode
---@return Range4
local function content_of(scalar)
  local start_row, start_col, end_row, end_col = scalar:range()
  if scalar:type() == 'plain_scalar' then
    return { start_row, start_col, end_row, end_col }
  elseif scalar:type() ~= 'block_scalar' then
    return { start_row, start_col + 1, end_row, end_col - 1 }
  elseif start_row < end_row then
    return { start_row + 1, 0, end_row, end_col }
  end
  return { end_row, end_col, end_row, end_col }
end

---@param match table<integer, TSNode[]>
---@param source integer|string
---@param predicate [string, integer]
---@return boolean
function M.is_command(match, _, source, predicate)
  return vim.list_contains(COMMAND_PATHS, path_of(match[predicate[2]][1], source))
end

---@param match table<integer, TSNode[]>
---@param directive [string, integer]
---@param metadata vim.treesitter.query.TSMetadata
function M.keep_content(match, _, _, directive, metadata)
  local capture = directive[2]
  metadata[capture] = { range = content_of(match[capture][1]) }
end

return M
