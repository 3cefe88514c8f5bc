"""Changing files. A format or a refactoring fills a `Workspace`; that gives a plan, which one writer carries out."""
