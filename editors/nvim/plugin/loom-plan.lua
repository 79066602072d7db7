local injections = require('loom-plan.injections')

vim.treesitter.query.add_predicate('loom-plan-command?', injections.is_command, { force = true })
vim.treesitter.query.add_directive('loom-plan-content!', injections.keep_content, { force = true })

vim.api.nvim_create_user_command('LoomPlanFixAll', function()
  vim.lsp.buf.code_action({
    context = { only = { 'source.fixAll.loom-plan' }, diagnostics = {} },
    apply = true,
  })
end, { desc = 'Apply every safe loom-plan fix to this buffer' })

vim.api.nvim_create_user_command('LoomPlanNew', function(command)
  require('loom-plan.commands').new(command.args)
end, { nargs = 1, desc = 'Start a loom plan with this title' })

vim.api.nvim_create_user_command('LoomPlanGraph', function()
  require('loom-plan.commands').graph()
end, { desc = "Show which of this plan's stages wait for which" })

vim.api.nvim_create_user_command('LoomPlanInventory', function()
  require('loom-plan.commands').inventory()
end, { desc = "Show what this plan's stages need" })
