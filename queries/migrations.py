"""Which files are migrations of a database. One that exists may have run, so it must stay as it is."""

import re

# A tool orders its migrations by a version in their paths. Files beside them that have none are ordinary code.
_MIGRATION = re.compile(
    r"""(?ix) (?:.*/)? (?:
        # shop/migrations/0001_initial.py, db/migrate/20240101_add.rb, prisma/migrations/20240101_add/migration.sql
          (?: (?:[^/]*[-_.])? migrat(?:e|ions?) (?:[-_][^/]*)? | drizzle | db/changelog ) /
              (?:.*/)? (?:v|m|migration|version|changelog)? [-_]? \d .*
        | (?:[^/]*[-_])? (?:migrations?|alembic) (?:[-_][^/]*)? / (?:.*/)? versions / (?:.*/)? (?!__init__\.) [^/]+\.py
        | versions / (?:.*[-_/])? [0-9a-f]{12} _ [^/]*\.py  # Alembic, in a folder of any name
        | migrations / (?:.*/)? [^/]*ModelSnapshot\.cs  # EF Core makes the next migration by comparing with this
        | (?-i:[VU]) \d [\d._]* __ [^/]+ \.(?:sql|java|kt)  # Flyway
        | \d [^/]* \.(?:up|down)\.sql
    )"""
)


def is_migration(path: str) -> bool:
    return bool(_MIGRATION.fullmatch(path))
