local injections = require('loom-plan.injections')

vim.treesitter.query.add_predicate('loom-plan-command?', injections.is_command, { force = true })
vim.treesitter.query.add_directive('loom-plan-content!', injections.keep_content, { force = true })

vim.api.nvim_create_user_command('LoomPlanFixAll', function()
  vim.lsp.buf.code_action({
    context = { only = { 'source.fixAll.loom-plan' }, diagnostics = {} },
    apply = true,
  })
end, { desc = 'Apply every safe loom-plan fix to this buffer' })
