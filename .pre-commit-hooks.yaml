- id: launch-check
  name: launch check
  description: Refuse a commit whose dispatch protocol would not reach both the coordinator and the manager.
  language: python
  entry: launch check --staged
  pass_filenames: false
  always_run: true # pre-commit leaves deleted files out of its lists, and a deleted protocol must fail
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"
