"""No refactoring edits a migration that exists."""

import pytest

from impact.queries.migrations import is_migration


@pytest.mark.parametrize(
    "path",
    [
        "shop/migrations/0001_initial.py",
        "alembic/versions/add_due.py",
        "app/db_migrations/versions/ae1027a6acf_add_due.py",
        "db/versions/2024_01_02_1975ea83b712_add_due.py",
        "db/migrate/20240101120000_add_due.rb",
        "store/migration/sqlite/0.22/00__tags.sql",
        "sql/V1_2__add_due.sql",
        "src/main/java/db/V3__Backfill.java",
        "src/Shop.Migrations/20240101120000_AddDue.Designer.cs",
        "src/Data/Migrations/ShopContextModelSnapshot.cs",
        "src/migration/1700000000000-AddDue.ts",
        "src/migrations/Migration20240101120000.ts",
        "prisma/migrations/20240101120000_add_due/migration.sql",
        "schema/000001_add_due.up.sql",
        "drizzle/meta/0000_snapshot.json",
    ],
)
def test_a_migration_is_known_by_its_path(path):
    assert is_migration(path)


@pytest.mark.parametrize(
    "path",
    [
        "shop/migrations/__init__.py",
        "django/db/migrations/executor.py",
        "alembic/env.py",
        "alembic/versions/__init__.py",
        "api/versions/v2.py",
        "store/migrator.go",
        "store/migration/sqlite/LATEST.sql",
        "sql/R__views.sql",
        "immigration/2024.py",
    ],
)
def test_the_code_around_migrations_is_none(path):
    assert not is_migration(path)
