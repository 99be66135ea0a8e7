site_name: hdlss
site_description: Classification when features far outnumber samples
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
nav:
  - index.md
  - tutorial.md
  - Analysing a study:
      - file-formats.md
      - preparation.md
      - verdict.md
      - subjects.md
      - recorded.md
      - report.md
      - models.md
      - other-labs.md
      - objects.md
      - planning.md
      - cluster.md
  - The classifiers:
      - default-classifier.md
      - rules.md
      - resampling.md
      - migrating.md
      - papers.md
  - Reference:
      - api.md
      - mathematics.md
      - speed.md
      - limits.md
      - architecture.md
markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            heading_level: 3
            merge_init_into_class: true
            show_bases: false
            show_root_full_path: true
            show_root_heading: true
            show_source: false
