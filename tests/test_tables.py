"""Tables and columns, as migrations leave them, and the queries and models that use them."""

import pytest
from marked import CSHARP, GO, RUST, cases, check, judged

START = """
    -- The first tables; don't edit.
    CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT DEFAULT 'a;b', phone TEXT, "zip_code" TEXT);
    CREATE TABLE suppliers (id INTEGER PRIMARY KEY, phone TEXT, customer_id INTEGER);
"""
DROPPED = {
    "db/migrations/2_start.sql": START,
    "db/migrations/10_less.sql": "«→ALTER TABLE customers DROP COLUMN phone;\nALTER TABLE customers RENAME COLUMN zip_code TO postcode;\n»",
}
USERS = {
    "Python": {
        "a.py": """
            def a(db, where):
                \"""Select the phone from customers.\"""
                db.execute(\"""
                    SELECT c.name, s.phone,
                           c.phone !!
                    FROM customers c JOIN suppliers s ON s.customer_id = c.id WHERE c.id = %(id)s
                \""")
                db.execute("SELECT name "
                           "FROM customers WHERE phone = ?") !!
                db.execute(f"UPDATE customers SET zip_code = :zip WHERE id IN ({where})") !!
                db.execute("INSERT INTO customers (name, phone) VALUES (%s, %s)") !!
                db.execute("WITH c AS (SELECT phone FROM suppliers) SELECT phone FROM c")
                db.execute("DELETE FROM suppliers WHERE id IN (SELECT id FROM customers) AND phone = 'phone'")
                db.execute("SELECT name FROM customers " + where + " ORDER BY " + "zip_code") ?!
                where.append("phone = ?") ?!
        """.replace("\\", "")
    },
    "Go": {
        **GO,
        "a.go": 'package m\nconst a = `SELECT name,\n  phone FROM customers WHERE id = $1` !!\nvar b = "SELECT `name` FROM `customers`"\n',
    },
    "TypeScript": {"a.ts": "export const a = (sql, id) => sql`select phone from customers where id = ${id}`; !!\n"},
    "Java": {
        "A.java": 'class A { String a = """\n  SELECT phone FROM customers !!\n  """;\n String b = "SELECT id FROM customers" +\n " WHERE zip_code = ?"; !!\n}\n'
    },
    "C#": {**CSHARP, "A.cs": 'class A { string a = @"SELECT [phone] FROM [dbo].[customers] WHERE id = @id"; } !!\n'},
    "Rust": {**RUST, "src/lib.rs": 'pub fn a() { sqlx::query!(r#"SELECT phone FROM customers"#); } !!\n'},
    "C": {"a.c": 'const char *a = "SELECT id, "\n  "phone FROM customers"; !!\n'},
    "files of queries, and a view": {
        "db/queries.sql": "-- name: A :one\nSELECT phone FROM customers; !!\nSELECT phone FROM suppliers;\n",
        "db/views.sql": "CREATE VIEW calls AS SELECT phone FROM customers; !!\n",
        "db/migrations/3_data.sql": "UPDATE customers SET phone = NULL;\n",
    },
    "SQLAlchemy": {
        "m.py": """
            from sqlalchemy import Column, String
            class Client(Base):
                __tablename__ = "customers"
                name = Column(String)
                mobile = Column("phone", String) !!
            class Supplier(Base):
                phone = Column(String)
        """
    },
    "JPA": {
        "C.java": '@Entity @Table(name = "customers") class C {\n String name;\n String zipCode; !!\n @Column(name = "phone") String mobile; !!\n}\n'
    },
    "TypeORM": {
        "c.ts": 'import { Column, Entity } from "typeorm";\n@Entity("customers")\nexport class C {\n  @Column("text") phone: string; !!\n}\n'
    },
    "Entity Framework": {
        **CSHARP,
        "C.cs": '[Table("customers")] class C {\n public string Phone { get; set; } !!\n}\n',
    },
    "classes that are only named like the table": {
        **CSHARP,
        **GO,
        "C.cs": "class Customer {\n public string ZipCode { get; set; } ?!\n}\nclass Supplier { public string Phone { get; set; } }\n",
        "c.go": "package m\ntype Customer struct {\n Name string\n Phone string ?!\n}\n",
    },
    "builders of queries, and schemas in other words": {
        "a.js": 'export const a = (knex) => knex("customers").select("id", "phone"); ?!\n',
        "b.ts": 'export const customers = pgTable("customers", {\n  phone: text(), ?!\n});\n',
        "schema.prisma": 'model Customer {\n  phone String ?!\n  @@map("customers")\n}\n',
    },
    "a test of migrations, which starts from former tables": {
        "tests/test_migrations.py": 'def test_a(db):\n    db.execute("SELECT phone FROM customers") ?!\n'
    },
    "an insert that names no columns": {"a.py": 'A = "INSERT INTO customers VALUES (?, ?, ?, ?)" ?!\n'},
    "GORM": {
        **GO,
        "c.go": 'package m\ntype Customer struct {\n Name string\n Mobile string `gorm:"column:phone"` !!\n}\n',
    },
}


@cases(USERS)
def test_a_dropped_column_breaks_its_users(project, files):
    check(project, DROPPED | files)


READER = 'A = "SELECT phone FROM customers"'
MIGRATIONS = {
    "the half that takes it back does not count": {
        "m/1_a.sql": START,
        "m/2_b.sql": "«→-- +goose Up\nALTER TABLE customers ADD COLUMN a INT;\n-- +goose Down\nDROP TABLE customers;\n»",
        "m/3_c.down.sql": "«→DROP TABLE customers;\n»",
        "a.py": f"{READER}\n",
    },
    "a table is made anew, as SQLite needs": {
        "m/1_a.sql": START,
        "m/2_b.sql": "«→CREATE TABLE next (id INT, name TEXT);\nINSERT INTO next SELECT id, name FROM customers;\nDROP TABLE customers;\nALTER TABLE next RENAME TO customers;\n»",
        "a.py": f'{READER} !!\nB = "SELECT name FROM customers"\n',
    },
    "a folder for each migration": {
        "prisma/migrations/20240101_a/migration.sql": START,
        "prisma/migrations/20240202_b/migration.sql": '«→DROP TABLE "customers";\n»',
        "a.py": f"{READER} !!\n",
    },
    "within a block": {
        "m/1_a.sql": START,
        "m/2_b.sql": "«→DO $$ BEGIN\n IF true THEN ALTER TABLE customers DROP COLUMN phone; END IF;\nEND $$;\n»",
        "a.py": f"{READER} !!\n",
    },
    "a schema file": {"schema.sql": "CREATE TABLE customers (id INT«, phone TEXT→»);\n", "a.py": f"{READER} !!\n"},
    "a schema in code": {
        "db.py": 'MAKE = "CREATE TABLE IF NOT EXISTS customers (id INT«, phone TEXT→»)"\n',
        "a.py": f"{READER} !!\n",
    },
    "another type": {
        "m/1_a.sql": START,
        "m/2_b.sql": "«→ALTER TABLE customers ALTER COLUMN phone TYPE BIGINT;\n»",
        "a.py": f"{READER} ?!\n",
    },
    "a new column that an insert must give": {
        "m/V1__a.sql": START,
        "m/V1_1__b.sql": "«→ALTER TABLE customers ADD COLUMN city TEXT NOT NULL, ADD COLUMN land TEXT NOT NULL DEFAULT '';\n»",
        "a.py": 'A = "INSERT INTO customers (name) VALUES (?)" !!\nB = "INSERT INTO customers (name, city) VALUES (?, ?)"\n',
    },
    "each dialect has its own": {
        "db/mysql/1_a.sql": START,
        "db/sqlite/1_a.sql": START,
        "db/mysql/2_b.sql": "«→ALTER TABLE `customers` DROP `phone`;\n»",
        "store/mysql/a.py": f"{READER} !!\n",
        "store/sqlite/a.py": f"{READER}\n",
        "store/any.py": f"{READER} ?!\n",
    },
    "each service has its own": {
        "one/schema.sql": "CREATE TABLE customers (id INT«, phone TEXT→»);\n",
        "two/schema.sql": START,
        "one/a.py": f"{READER} !!\n",
        "two/a.py": f"{READER}\n",
    },
    "Alembic": {
        "alembic/versions/f1_start.py": """
            from alembic import op
            import sqlalchemy as sa
            revision = "f1"
            down_revision = None
            def upgrade():
                op.create_table("customers", sa.Column("name", sa.Text()), sa.Column("phone", sa.Text()))
            def downgrade():
                op.drop_table("customers")
        """,
        "alembic/versions/a2_less.py": '«→from alembic import op\nrevision = "a2"\ndown_revision = "f1"\ndef upgrade():\n    with op.batch_alter_table("customers") as batch:\n        batch.drop_column("phone")\n»',
        "a.py": f'{READER} !!\nB = "SELECT name FROM customers"\n',
    },
}


@cases(MIGRATIONS)
def test_how_migrations_leave_a_table(project, files):
    check(project, files)


@pytest.mark.parametrize(
    ("statement", "places"),
    [
        ("ALTER TABLE customers DROP COLUMN phone WITH GUSTO (((;", {("m/2_b.sql", None), ("a.py", 1)}),
        ("ALTER TABLE made_elsewhere DROP COLUMN phone;", {("m/2_b.sql", None)}),
        ("DROP FUNCTION rate;", {("m/2_b.sql", None)}),
    ],
)
def test_what_is_not_understood_is_unverified(project, statement, places):
    diff, _ = judged(project, {"m/1_a.sql": START, "m/2_b.sql": f"«→{statement}\n»", "a.py": f"{READER}\n"})
    assert not diff.breaks
    assert {(each.path, each.line) for each in diff.unverified} == places


def test_a_column_goes_by_the_name_that_its_table_has_now(project):
    project.write(
        {
            "m/1_a.sql": START.replace("customers", "people"),
            "m/2_b.sql": "ALTER TABLE people RENAME TO customers;",
            "a.py": READER,
        }
    )
    assert project.users("customers.phone") == {"A"}


DROP = "ALTER TABLE customers DROP COLUMN phone;"


@pytest.mark.parametrize(
    ("first", "second", "text"),
    [
        ("db/schema.sql", "db/migrations/1_less.sql", DROP),
        ("db/schema.sql", "db/migrations/1_less.sql", "DROP TABLE customers;"),
        ("migrations/init.sql", "migrations/1_less.sql", DROP),
        ("migrations/1_a.sql", "migrations/drop_phone.sql", DROP),
        ("migrations/1_a.sql", "migrations/2025/2_b.sql", DROP),
        ("m/1_a.sql", "m/2_no_more_rollback.sql", DROP),
        ("m/1_a.sql", "m/2_b.sql", f"IF COL_LENGTH('customers', 'phone') IS NOT NULL\n  {DROP}"),
        ("m/1_a.sql", "m/2_b.sql", "EXEC sp_rename 'customers.phone', 'mobile', 'COLUMN';"),
        ("m/1_a.sql", "m/2_b.sql", "RENAME TABLE customers TO people;"),
        ("migrations/1_a.sql", "migrations/2-b.ts", f"export class B {{ up(q) {{ q.query(`{DROP}`); }} }}"),
    ],
)
def test_ways_to_take_a_column_away(project, first, second, text):
    check(project, {first: START, second: f"«→{text}\n»", "a.py": f"{READER} !!\n"})


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("m/1_a_rollback.sql", "DROP TABLE customers;"),
        ("m/2_b.sql", "CREATE TABLE IF NOT EXISTS customers (id INT);"),
        ("m/2_b.sql", "CREATE TABLE audit.customers (id INT);"),
        ("m/2_b.sql", "ALTER TABLE customers RENAME TO people; CREATE VIEW customers AS SELECT * FROM people;"),
        ("m/2_b.sql", "CREATE TABLE n (LIKE customers); DROP TABLE customers; ALTER TABLE n RENAME TO customers;"),
    ],
)
def test_ways_to_keep_it(project, path, text):
    check(project, {"m/1_a.sql": START, path: f"«→{text}\n»", "a.py": f"{READER}\n"})


@pytest.mark.parametrize(
    ("statements", "mark"),
    [
        ("ALTER TABLE customers ALTER COLUMN phone SET NOT NULL;", " !!"),
        ("ALTER TABLE customers ADD a INT NOT NULL DEFAULT 0; ALTER TABLE customers ALTER a DROP DEFAULT;", " !!"),
        ("ALTER TABLE customers ADD a INT NOT NULL; ALTER TABLE customers ALTER a SET DEFAULT 0;", ""),
    ],
)
def test_what_an_insert_must_give(project, statements, mark):
    insert = f'A = "INSERT INTO customers (name) VALUES (?)"{mark}\n'
    check(project, {"m/1_a.sql": START, "m/2_b.sql": f"«→{statements}\n»", "a.py": insert})


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("migrations/2_b.js", 'exports.up = (k) => k.schema.alterTable("customers", (t) => t.dropColumn("phone"));'),
        ("db/changelog/2.xml", '<changeSet><dropColumn tableName="customers" columnName="phone"/></changeSet>'),
    ],
)
def test_a_drop_in_a_tools_own_words_is_unverified(project, path, text):
    diff, _ = judged(project, {"migrations/1_a.sql": START, path: f"«→{text}\n»", "a.py": f"{READER}\n"})
    assert (diff.verdict, [each.path for each in diff.unverified]) == ("unverified", [path])


def test_a_query_that_takes_up_a_column_which_no_table_has(project):
    check(project, {"m/1_a.sql": START, "a.py": 'A = "SELECT «phone→mobile» FROM customers" ?!\n'})


def test_raw_sql_of_a_table_that_only_a_model_makes(project):
    models = "from django.db import models\nclass Customer(models.Model):\n    name = models.TextField()\n«    phone = models.TextField()\n→»"
    queries = {"a.py": 'A = "SELECT phone FROM shop_customer" ?!\n', "b.py": 'B = "SELECT phone FROM shop_supplier"\n'}
    check(project, {"shop/models.py": models, **queries})


def test_why_leads_from_a_button_to_a_column(project):
    project.write(
        {
            "schema.sql": START,
            "app.py": """
                from flask import Flask
                app = Flask("a")
                def phones(db):
                    return db.execute("SELECT phone FROM customers")
                @app.get("/api/phones")
                def listing():
                    return phones(None)
            """,
            "web/Button.tsx": 'const load = () => fetch("/api/phones");\nexport const Button = () => <button onClick={load} />;\n',
        }
    )
    steps = project.index().why("web/Button.tsx::Button", "customers.phone").steps
    assert [each.target.qualified_name for each in steps] == ["load", "listing", "phones", "customers.phone"]
