"""`impact lsp`: a language server that runs beside a language's own."""
