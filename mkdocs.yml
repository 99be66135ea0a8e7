site_name: hdlss
site_description: Classification when features far outnumber samples
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
nav:
  - Start:
      - index.md
      - tutorial.md
      - migrating.md
      - planning.md
  - Bring your data:
      - file-formats.md
      - preparation.md
      - several-tables.md
      - objects.md
  - Find out whether the classes differ:
      - verdict.md
      - report.md
      - subjects.md
      - recorded.md
  - Put a model to use:
      - models.md
      - clinic.md
      - other-labs.md
  - Use the classifiers in your code:
      - default-classifier.md
      - rules.md
      - resampling.md
      - api.md
  - Look up:
      - limits.md
      - speed.md
      - cluster.md
      - papers.md
      - mathematics.md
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
