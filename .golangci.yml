version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, revive, unconvert, usetesting]
  settings:
    errcheck:
      # Printing to the terminal has nowhere to report its own failure.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [color] # the standard library's package
    usetesting:
      os-mkdir-temp: false
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
