- id: workban-check
  name: workban check
  description: Fails if a file that workban manages has drifted
  entry: workban check
  # The installed workban, which is also the one that repairs.
  language: system
  pass_filenames: false
  always_run: true
