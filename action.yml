name: loom-plan
description: Finds what will stop the stages of this repository's loom plans, and annotates it
author: The loom-plan contributors

inputs:
  paths:
    description: Plans or folders of plans, one on each line. By default, the unfinished plans under doc/plans
    default: ""
  args:
    description: Flags for `loom-plan verify`, split at white space
    default: --strict
  sarif-file:
    description: Where to write the findings as SARIF too
    default: ""
  working-directory:
    description: The folder that the other paths count from
    default: .
  version:
    description: The tag of a release to download, or `source`. By default the action's own tag, or a source build if it has none
    default: ""

runs:
  using: composite
  steps:
    - name: Install loom-plan
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" install'
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_VERSION: ${{ inputs.version }}
    - name: Verify the plans
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh" verify'
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
