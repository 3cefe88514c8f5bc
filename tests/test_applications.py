"""Templates, models, routes, settings, data and packages, in one small Django project."""

import pytest
from marked import CSHARP, cases, check
from support import Project

from impact.indexer.sources.extraction import extract

SITE = {
    "manage.py": "",
    "requirements.txt": "django==5.2\nrequests==2.31\n",
    "shop/__init__.py": "",
    "shop/settings.py": 'ROOT_URLCONF = "shop.urls"\nTEMPLATES = [{"DIRS": ["templates"]}]\nPAGE_SIZE = 9\n',
    "shop/models.py": """
        from django.contrib.auth.models import User
        from django.db import models
        class Order(models.Model):
            owner = models.ForeignKey(User, models.CASCADE, related_name="orders")
            due = models.DateField()
            def total(self): return 1
        class Bill(models.Model):
            due = models.DateField()
            def total(self): return 2
        def late():
            return User.objects.filter(orders__due__lt=1)
    """,
    "shop/views.py": """
        from django.conf import settings
        from django.shortcuts import render
        from .models import Order
        def listing(request):
            return render(request, "shop/list.html", {"orders": Order.objects.all()[: settings.PAGE_SIZE]})
        def mail(request, kind):
            return render(request, f"mail/{kind}.txt")
    """,
    "shop/rates.py": "import requests\ndef latest(): return requests.get('')\n",
    "shop/api.py": """
        from django.urls import path
        from . import views
        urlpatterns = [path("orders/", views.listing, name="listing"), path("mail/<kind>/", views.mail)]
    """,
    "shop/urls.py": """
        from django.urls import include, path
        urlpatterns = [path("api/v1/", include("shop.api"))]
    """,
    "shop/templatetags/money.py": """
        from django import template
        register = template.Library()
        @register.filter
        def euros(value): return value
    """,
    "templates/shop/list.html": """
        {% load money %}<a href="{% url 'listing' %}">Café, total</a>
        {% for order in orders %}é {{ order.total|euros }} {{ order.due }}{% endfor %}
    """,
    "templates/mail/bill.txt": "Dear customer",
    "tests/test_site.py": """
        from django.template import Template
        def test_listing(client, version=1): client.get(f"/api/v{version}/orders/")
        def test_mail(client): client.get("/api/v1/mail/bill/")
        def test_filter(): Template("{% load money %}{{ 3|euros }}")
        def test_request(rf, url): rf.get(url)
    """,
    "tests/test_rates.py": "from shop.rates import latest\ndef test_rates(): latest()\n",
}


@pytest.fixture
def site(project):
    project.write(SITE).commit()
    return project


def selected(project):
    diff = project.index().diff()
    assert diff.scope == "some"
    return {test.id.rpartition("::")[2] for test in diff.tests}


def places(project, symbol):
    return {(use.site.path, use.site.line) for use in project.index().callers(symbol).uses}


def test_each_kind_of_change_selects_its_own_tests(site):
    changes = [
        ("templates/shop/list.html", "Café", "Shop", {"test_listing"}),
        ("templates/mail/bill.txt", "Dear", "Hello", {"test_mail"}),
        ("shop/templatetags/money.py", "return value", "return 0", {"test_listing", "test_filter"}),
        ("shop/settings.py", "9", "10", {"test_listing"}),
        ("requirements.txt", "2.31", "2.32", {"test_rates"}),
    ]
    for path, old, new, expected in changes:
        site.replace(path, old, new)
        assert selected(site) == expected, path
        site.git("checkout", ".")


def test_a_lookup_is_followed_through_a_model_from_outside(site):
    assert ("shop/models.py", 11) in places(site, "Order.due")
    assert places(site, "Bill.due") == set()


def test_a_computed_name_is_less_sure_than_a_written_one(site):
    index = site.index()
    [computed], [written] = (index.callers(f"templates/{each}").uses for each in ("mail/bill.txt", "shop/list.html"))
    assert 0.5 <= computed.confidence < written.confidence


def test_a_template_that_does_not_parse_is_named_and_its_mentions_are_unverified(site):
    site.write({"templates/shop/bad.html": "{% if %\n{{ bill.total"}).commit()
    assert [each.path for each in site.index().status().problems] == ["templates/shop/bad.html"]
    site.replace("shop/models.py", "def total(self): return 2", "def amount(self): return 2")
    diff = site.index().diff()
    assert diff.verdict == "unverified" and [each.path for each in diff.unverified] == ["templates/shop/bad.html"]


@pytest.mark.parametrize(("start", "newline"), [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n")], ids=["plain", "windows"])
def test_a_rename_edits_only_the_name_in_a_template(site, start, newline):
    file = site.root / "templates/shop/list.html"
    file.write_bytes(before := start + file.read_bytes().replace(b"\n", newline))
    site.commit()
    index = site.index()
    index.apply(index.rename("Order.total", "amount"))
    assert file.read_bytes() == before.replace(b"order.total", b"order.amount")


def test_an_update_equals_a_clean_build(site, tmp_path):
    edits = [
        {"shop/urls.py": SITE["shop/urls.py"].replace("api/v1", "api/v2/shop")},
        {"templates/mail/note.txt": "{{ order.total }}", "templates/mail/bill.txt": None},
        {"shop/views.py": SITE["shop/views.py"].replace("Order", "Bill")},
        {"shop/models.py": SITE["shop/models.py"].replace('"orders"', '"purchases"')},
        {"requirements.txt": "django==5.2\n", "shop/templatetags/money.py": None},
    ]
    files, tables = dict(SITE), ("symbols", "edges", "unresolved", "summaries")
    before = site.tables(*tables)
    for number, edit in enumerate(edits):
        files = {path: text for path, text in (files | edit).items() if text is not None}
        after = site.write(edit).tables(*tables)
        assert before != after == Project(tmp_path / f"clean{number}").write(files).tables(*tables), edit
        before = after


def test_a_page_does_not_hold_the_text_of_data(project):
    project.write({"load.py": 'def load(): return open("keys.json")\n', "keys.json": '{"key": "hunter2"}'})
    picture = repr(project.index().view("keys.json"))
    assert "def load" in picture and "hunter2" not in picture


def test_fixtures_that_a_base_uses_are_inherited(project):
    project.write(
        {
            "conftest.py": "import pytest\n@pytest.fixture\ndef app(): return 1\n",
            "base.py": 'import pytest\n@pytest.mark.usefixtures("app")\nclass Base: ...\n',
            "test_a.py": "from base import Base\nclass TestA(Base):\n    def test_a(self): ...\ndef test_b(): ...\n",
        }
    )
    assert [test.id for test in project.index().tests("app").tests] == ["test_a.py::TestA::test_a"]


def test_an_import_that_falls_idle_changes_only_its_last_user(project):
    library = "from os import sep\ndef one(): return sep\ndef two(): return 2\n"
    project.write({"lib.py": library, "test_a.py": "import lib\ndef test_1(): lib.one()\ndef test_2(): lib.two()\n"})
    project.commit()
    project.replace("lib.py", "return sep", "return 1")
    assert selected(project) == {"test_1"}


def test_a_table_of_classes_selects_the_tests_that_write_the_key(project):
    kinds = ("mail", "sms", "chat")
    code = "".join(f"class {each.title()}(Base):\n    def send(self): return '{each}!'\n" for each in kinds)
    table = {each: f"shop.lib.{each.title()}" for each in kinds}
    code = f"from pkgutil import resolve_name\nclass Base:\n    def send(self): ...\n{code}KINDS = {table}\n"
    code += "def make(kind) -> Base: return resolve_name(KINDS[kind])()\n"
    code += "def notify(kind): return make(kind).send() if kind != 'sms' else 0\n"
    tests = "".join(f"def test_{number}(): notify('{each}')\n" for number, each in enumerate(kinds))
    project.write({"shop/lib.py": code, "test_a.py": f"from shop.lib import notify\n{tests}"}).commit()
    project.replace("shop/lib.py", "sms!", "sms?")
    assert selected(project) == {"test_1"}


def test_a_member_that_is_gone_breaks_though_another_class_has_its_name(project):
    files = {
        "Cart.cs": "class Cart { public int «Total→Sum»() => 1; }\nclass Bill { public int Total() => 2; }\n",
        "Use.cs": "class Use { int Of(Cart cart) => cart.Total(); } !!\n",
    }
    check(project, CSHARP | files)


def test_the_names_of_a_template_follow_its_move(site):
    index = site.index()
    index.apply(index.rename("templates/shop/list.html", "templates/orders/all.html"))
    assert 'render(request, "orders/all.html",' in site.read("shop/views.py")


def test_without_a_lock_file_any_package_may_depend_on_a_bumped_one(project):
    tests = {f"test_{each}.py": f"import {each}\ndef test_{each}(): ...\n" for each in ("flask", "werkzeug", "os")}
    project.write({"requirements.txt": "flask==3.0\nwerkzeug==3.0\n", **tests}).commit()
    project.replace("requirements.txt", "werkzeug==3.0", "werkzeug @ https://me:hunter2@example.com/w.zip")
    assert selected(project) == {"test_flask", "test_werkzeug"}
    assert "hunter2" not in repr(project.index().diff())


@pytest.mark.parametrize("path", ["templates/a.html", "a.component.html", "resources/templates/a.html", "a.cshtml"])
def test_tags_that_never_end_are_read_in_one_pass(path):
    """At this size, a search that is quadratic does not end."""
    starts = ("{{ {% ", "{# ", "{% comment %}", "[[ ", "@* ", "@let a = ")
    assert all(extract(path, (each * 40_000).encode()).places.keys() == {""} for each in starts)


MODEL = "from django.db import models\nclass «Book→Tome»(models.Model):\n    title = models.TextField()\n"
VIEW = "from django.views.generic import DetailView\nfrom .models import {0}\nclass Page(DetailView):{1}\n    model = {0}\n"
CHANGES = {
    "a variable of Angular hides a member only in its own element or block": {
        "a.component.ts": """
            import { Component } from "@angular/core";
            @Component({ templateUrl: "./a.component.html" })
            export class A { «item = 1;→» list = [1]; }
        """,
        "a.component.html": """
            <i *ngFor="let item of list">{{ item }}</i>
            <ng-template let-item>{{ item }}</ng-template>
            @for (item of list; track item) { <b>{{ item }}</b> }
            <h1>{{ item }}</h1> !!
        """,
    },
    "names that are derived from a model": {
        "shop/models.py": MODEL,
        "shop/views.py": VIEW.format("«Book→Tome»", " ?!"),
        "shop/templates/shop/book_detail.html": "{{ book.title }} ?!\n<p>book</p>\n",
        "shop/fixtures/all.json": '[{"model": "shop.book"}] ?!\n',
    },
    "the template that a generic view finds by itself": {
        "shop/models.py": MODEL.replace("«Book→Tome»", "Book"),
        "shop/views.py": VIEW.format("Book", " !!"),
        "shop/templates/shop/book_detail.html": "«Hello→»",
    },
    "a further capture of a named route": {
        "urls.py": 'from django.urls import path\nfrom views import Page\npath("<pk>/«→<slug>/»", Page.as_view(), name="page")\n',
        "views.py": "from django.views import View\nclass Page(View): ...\n",
        "templates/a.html": "{% url 'page' 1 %} ?!\n{% url 'page' 1«→ 2» %}\n",
    },
    "a filter of the engine in the place of one of ours": {
        "templatetags/money.py": SITE["shop/templatetags/money.py"],
        "templates/a.html": "{{ price|«euros→floatformat» }}\n",
    },
    "a macro": {
        "a.py": "",
        "templates/m.html": "{% macro «card→tile»() %}{% endmacro %}\n",
        "templates/a.html": '{% from "m.html" import card %} ?!\n<p>card</p>\n',
    },
    "a fixture": {"fixtures/first.json": "«[]→»", "test_a.py": 'class TestA:\n    fixtures = ["first"] ?!\n'},
}


@cases(CHANGES)
def test_what_a_framework_ties_together_is_judged(project, files):
    check(project, files)
