local plan = require('plan')

plan.open_until('registry-unreachable')
vim.cmd.LoomPlanFixAll()
plan.print_once_clear('registry-unreachable')
