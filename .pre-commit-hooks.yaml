- id: derive-check
  name: derive check
  description: Find the wrong step in the equations of notes, papers and notebooks.
  entry: derive check
  language: python
  files: '(?i)\.(md|markdown|qmd|rmd|txt|tex|ipynb)$'
  require_serial: true
