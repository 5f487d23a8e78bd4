version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  exclusions:
    presets:
      - std-error-handling
  settings:
    staticcheck:
      # ST1005 would forbid messages that end with a command or a full sentence.
      checks: [all, -ST1005]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
