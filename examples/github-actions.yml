# Save as .github/workflows/launch.yml. Set the variable LAUNCH_SOURCE to launch's git URL
# (git+https://...@TAG), and the secret ANTHROPIC_API_KEY.
name: launch
on:
  pull_request:
  workflow_dispatch:
    inputs:
      goal:
        description: What the batch should achieve
        required: true

env:
  LAUNCH_SOURCE: ${{ vars.LAUNCH_SOURCE }}

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the check also looks for copies of the protocol as it was one commit ago
      - run: pipx install "git-launch @ $LAUNCH_SOURCE"
      - run: launch check --rev HEAD

  batch:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - name: Install the sandbox and launch
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap socat
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          pipx install "git-launch[client] @ $LAUNCH_SOURCE"
      # Install the project's own dependencies here: workers have no network.
      - name: Run the batch, and push its result if it is DONE
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GOAL: ${{ inputs.goal }}
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git switch -c "launch/$GITHUB_RUN_ID"
          echo "$GOAL" | launch manager --batch --max-usd 10 --land
          git push origin HEAD
