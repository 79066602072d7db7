-- Writes the given file with « and » around what Neovim parses as bash on each line.
vim.cmd.edit(arg[1])
local parser = assert(vim.treesitter.get_parser())
parser:parse(true)

local ranges = {}
parser:for_each_tree(function(tree, language_tree)
  if language_tree:lang() == 'bash' then
    vim.list_extend(ranges, tree:included_ranges(false))
  end
end)
table.sort(ranges, function(a, b)
  return a[2] > b[2]
end)

local lines = vim.api.nvim_buf_get_lines(0, 0, -1, true)
for _, range in ipairs(ranges) do
  local first_row, first_col, last_row, last_col = unpack(range)
  for row = first_row, math.min(last_row, #lines - 1) do
    local line = lines[row + 1]
    local from, to = row == first_row and first_col or 0, row == last_row and last_col or #line
    lines[row + 1] = line:sub(1, from) .. line:sub(from + 1, to):gsub('%S.*', '«%0»') .. line:sub(to + 1)
  end
end
io.write(table.concat(lines, '\n'), '\n')
