"""The failures that a user can understand and act on."""


class ImpactError(Exception):
    """Something went wrong, and the message says what."""


class SettingsError(ImpactError):
    """A setting is wrong. The message names it and its file."""


class StoreError(ImpactError):
    """DuckDB failed. If the file is the cause, a rebuild mends it."""
