# These run the `temperament` on PATH. pre-commit's own Rust support would install the package at
# the top of this repository, and that is a workspace.
- id: temperament-check
  name: temperament check
  description: Find errors and warnings in NPC behaviour.
  entry: temperament check --deny-warnings
  language: system
  always_run: true
  # A changed or deleted file may break files that did not change.
  pass_filenames: false
- id: temperament-test
  name: temperament test
  description: Run the tests written in .npc files.
  entry: temperament test
  language: system
  always_run: true
  pass_filenames: false
- id: temperament-fmt
  name: temperament fmt
  description: Lay .npc files out in the one style.
  entry: temperament fmt
  language: system
  files: \.npc$
