"""No refactoring edits a migration that exists."""

import json

import pytest

from impact import EditRefused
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


SHOP = {
    "shop/__init__.py": "",
    "shop/models.py": """
        from django.db import models

        def week(days): return days

        class Order(models.Model):
            due_date = models.IntegerField()  # due_date is in days
    """,
    "shop/migrations/0001_initial.py": """
        import shop.models
        FIELDS = {"Order": [("due_date", shop.models.week(7))]}
        def fill(apps):
            print(apps.get_model("shop", "Order").objects.first().due_date)
    """,
    "shop/views.py": "print(1)\n",
}


def test_a_renamed_field_needs_a_new_migration_and_leaves_the_old(project):
    preview = project.write(SHOP).index().rename("Order.due_date", "deadline", mentions=True, guesses=True)
    assert [each.path for each in preview.files] == ["shop/models.py"]
    assert "a new migration is needed" in {each.line: each.reason for each in preview.unverified}[6]


def test_a_saved_plan_keeps_its_verdict(project):
    saved = project.write(SHOP).run("rename", "Order.due_date", "deadline", "--json").stdout
    with pytest.raises(EditRefused, match="a new migration is needed"):
        project.index().apply(saved, fail_on_unverified=True)
    released = json.loads(saved)
    del released["plan"]["unverified"], released["unverified"], released["verdict"]
    assert project.index().apply(json.dumps(released)).applied


@pytest.mark.parametrize(
    "refactor",
    [
        lambda index: index.rename("week", "period"),
        lambda index: index.signature("week", add=[("unit", "1")]),
        lambda index: index.rename("shop/models.py", "shop/tables.py"),
        lambda index: index.rename("fill", "backfill"),
        lambda index: index.rename("shop/migrations/0001_initial.py", "shop/migrations/0002_initial.py"),
    ],
)
def test_what_would_change_a_migration_is_refused(project, refactor):
    with pytest.raises(EditRefused, match="a migration that exists is never edited") as refusal:
        refactor(project.write(SHOP).index())
    assert {each.path for each in refusal.value.places} == {"shop/migrations/0001_initial.py"}


def test_a_rewrite_passes_over_migrations(project):
    preview = project.write(SHOP).index().rewrite("print($X)", "repr($X)")
    assert [each.path for each in preview.files] == ["shop/views.py"]
    assert [(each.line, each.kind) for each in preview.review] == [(4, "migration")]
