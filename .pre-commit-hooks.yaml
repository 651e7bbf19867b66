- id: glyph-hf-proofread
  name: glyph-hf proofread
  description: List the likely typos in Chinese prose.
  entry: glyph-hf proofread
  language: python
  # The whole project is the evidence for each file, so the changed files are not passed alone.
  args: ["."]
  pass_filenames: false
  files: (?i)(\.(md|markdown|mdx|txt|text)|\.proofread\.toml)$
