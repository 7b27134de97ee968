version: "2"
run:
  tests: true
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - nilerr
    - rowserrcheck
    - unconvert
    - unparam
