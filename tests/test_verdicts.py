"""Which places a change leaves unverified, and which it does not. `marked.py` explains the marks."""

import pytest
from marked import CSHARP, GO, RUST, cases, check, judged

from impact.queries.comparison import changes
from impact.queries.diff import breaks, reach

TYPES = {
    "the type of one key makes no object": {
        "a.ts": "export interface State { title: string«→; size: number» }\n",
        "b.ts": """
            import type { State } from "./a";
            export const draft = { title: "a" as State["title"] };
            export const state: State = { title: "a" }; !!
        """,
    },
    "a result matters where it is used": {
        **GO,
        "a.go": 'package m\nfunc Count() «int { return 1 }→string { return "" }»\n',
        "b.go": """
            package m
            func Left() int { return Count() } !!
            func Touch() { Count() }
            var counter = Count ?!
        """,
    },
    "a parameter matters where it is passed": {
        "a.ts": "export function key(id: string, size: «string | →»number = 1) { return 1; }\n",
        "b.ts": """
            import { key } from "./a";
            key("a");
            key("a", "b"); !!
            key("a", «"b"→2»);
        """,
    },
    "a parameter that must be given no longer takes undefined": {
        "a.ts": "export function key(size«?→»: number) { return 1; }\n",
        "b.ts": 'import { key } from "./a";\nexport const go = (size?: number) => key(size); ?!\n',
    },
    "a rest parameter that becomes a list": {
        "a.ts": "export function sum(«...→»sizes: number[]) { return 1; }\n",
        "b.ts": 'import { sum } from "./a";\nexport const total: (...all: number[]) => number = sum; ?!\n',
    },
    "a call signature is part of its type": {
        "a.ts": """
            export type View = { (): string« → | null»; title?: string };
            export interface Sizes { [name: string]: «number→string» }
            export interface Pick { (at: number): string«→; (at: string): string» }
        """,
        "b.ts": """
            import type { Pick, Sizes, View } from "./a";
            export const show = (view: View): string => view(); ?!
            export const size = (sizes: Sizes): number => sizes.a; ?!
            export const first = (pick: Pick): string => pick(0);
        """,
    },
    "a key that must be given is checked beside a spread": {
        "a.ts": "export type How = { kind«?→»: string; size?: number };\nexport function make(how: How) {}\n",
        "b.ts": 'import { make } from "./a";\nexport const go = (rest: {}, kind?: string) => make({ kind, ...rest }); ?!\n',
    },
    "a wider parameter and a narrower result break nothing": {
        "a.ts": """
            export function key(id: string«→ | number», how: { a: string«→; b?: number» }): string« | null→» { return ""; }
        """,
        "b.ts": 'import { key } from "./a";\nexport const k = key("a", { a: "" });\n',
    },
    "a respelled or a first annotation is the same type": {
        "a.py": """
            import typing as t
            def find(names: «t.List[str]→list[str]», limit«→: int») -> «t.Optional["int"]→int | None»: ...
        """,
        "b.py": "from a import find\nprint(find([], 1))\n",
    },
    "a use that the change adds is new code": {
        "a.py": "def name() -> «str→list[str]»: ...\n",
        "b.py": "from a import name\ndef old():\n    return name() ?!\n«→def new():\n    return name()\n»",
    },
    "what is returned counts where no result is declared": {
        "a.ts": """
            export function size(n: number) { return «n * 2→String(n)»; }
            export function twice(n: number) { return «n * 2→n + n»; }
            export function pair() { const a = «1→2»; return { a«→, b: 1» }; }
            export function lone() { return { a: 1«, b: 1→» }; }
        """,
        "b.ts": """
            import { size, twice, pair, lone } from "./a";
            export const a = size(1); ?!
            export const b = twice(1) + pair().a;
            export const c = lone(); ?!
        """,
    },
    "without types, only what is plainly of another kind": {
        "a.py": """
            def split(text):
                return text, 1«→, 2»
            def other(text):
                return «text.lower()→text.split()[0]»
        """,
        "b.py": 'from a import other, split\na, b = split("") ?!\nc = other("")\n',
    },
    "an alias reaches the callers of functions over it": {
        "a.ts": 'export type Size = "s"« | "l"→»;\nexport function box(size: Size): void {} ?!\n',
        "b.ts": 'import { box } from "./a";\nbox("l"); !!\n',
    },
    "a constant object loses a key": {
        "a.ts": 'export const PATHS = { HOME: "/«→home»",« CART: "/cart",→» } as const;\n',
        "b.ts": 'import { PATHS } from "./a";\nPATHS.CART; !!\nPATHS.HOME;\n',
    },
    "the literals of a constant matter where a type is made of them": {
        "a.ts": 'export const SIZES = ["s"«, "l"→»] as const;\nexport const STYLES = { link: "«a→b»" } as const;\n',
        "b.ts": 'import { SIZES, STYLES } from "./a";\ntype Size = (typeof SIZES)[number]; ?!\nconsole.log(SIZES, STYLES.link);\n',
    },
    "a union of objects is compared as a whole": {
        "a.ts": 'export type Action = «→{ kind: "a"; size: number } | »{ kind: "b"; size: string };\n',
        "b.ts": 'import { Action } from "./a";\nlet action: Action; ?!\naction = { kind: "b", size: "" };\n',
    },
    "a constant of another value keeps its type": {
        "a.ts": 'export const LIMITS = { size: «1→2»«→, depth: 3» };\nexport const NAME = "«a→b»";\n',
        "b.ts": 'import { LIMITS, NAME } from "./a";\nconsole.log(LIMITS, NAME);\n',
    },
    "a field of another type": {
        **CSHARP,
        "A.cs": "public class Book { public «int→string» Pages { get; set; } public int Year { get;« set;→» } }\n",
        "B.cs": """
            public class Shop {
              int Size(Book book) => book.Pages; ?!
              void Age(Book book) { book.Year = 1; } ?!
            }
        """,
    },
    "a result in C": {
        "a.c": "char «→*»name(void) { return 0; }\n",
        "b.c": "int size(void) { return name(); } ?!\n",
    },
    "a checked exception": {
        "A.java": "class A { «→@Deprecated »int go(«→final »int a) «→throws Exception »{ return 1; } int stay(«→final »int a) { return 1; } }\n",
        "B.java": "class B {\n  void run(A a) { a.go(1); } ?!\n  int rest(A a) { return a.stay(1); }\n}\n",
    },
    "a trait that is no longer derived": {
        **RUST,
        "src/lib.rs": "#[derive(Debug«, Clone→»)]\npub struct A;\n#[derive(Debug«→, Clone»)]\npub struct B;\nfn f(a: A) {} ?!\nfn g(b: B) {}\n",
    },
    "a base that is gone, and one that is new": {
        "a.py": "class Mixin: ...\nclass A«(Mixin)→»: ...\nclass B«→(Mixin)»: ...\n",
        "b.py": "from a import A, B\nA() ?!\nB()\n",
    },
    "a renamed type changes no signature": {
        "a.ts": "export interface «Row→Line» { id: string }\nexport function load(row: «Row→Line»): «Row→Line» { return row; }\n",
        "b.ts": 'import { load } from "./a";\nexport const row = load({ id: "" });\n',
    },
}

SHAPES = {
    "a field that becomes final matters where it is written": {
        "A.java": "class A { «→final »int size; A() { size = 1; } }\n",
        "B.java": "class B {\n  int read(A a) { return a.size; }\n  void write(A a) { a.size = 2; } ?!\n}\n",
    },
    "a class that becomes final matters where it is extended": {
        "A.java": "«→final »class A {}\n",
        "B.java": "class B extends A {} ?!\nclass C { A a; }\n",
    },
    "a method that is no longer virtual": {
        "a.hpp": "class A { public: «virtual →»int go() { return 1; } };\n",
        "b.cpp": '#include "a.hpp"\nclass B : public A { int go() override { return 2; } }; ?!\nclass C : public A {};\n',
    },
    "a dataclass that freezes": {
        "a.py": "from dataclasses import dataclass\n@dataclass«→(frozen=True)»\nclass A:\n    size: int\n",
        "b.py": "from a import A\na = A(1)\nprint(a.size == 1)\na.size = 2 ?!\n",
    },
    "a decorator that decides how a function is called": {
        "a.py": "from vendor import cache, contextmanager\n«@contextmanager\n→»def f(): ...\n«@cache\n→»def g(): ...\n",
        "b.py": "from a import f, g\nwith f(): ... ?!\ng()\n",
    },
    "a task that is called later": {
        "a.py": "from celery import shared_task\n@shared_task\ndef send(a«→, b»): ...\n",
        "b.py": "from a import send\nsend.delay(1) ?!\nprint(send.name)\n",
    },
    "what a macro expands to": {**RUST, "src/lib.rs": "macro_rules! m { () => { «1→2» }; }\nfn f() { m!(); }\n"},
    "a receiver that must be mutable": {
        **RUST,
        "src/lib.rs": "struct A;\nimpl A { fn go(&«→mut »self) {} }\nfn f(a: &A) { a.go(); } ?!\n",
    },
    "a reference that may now be null in C#": {
        **CSHARP,
        "A.cs": "class A { public string«→?» Name; public int«→?» Size; }\n",
        "B.cs": "class B {\n  string F(A a) => a.Name;\n  int G(A a) => a.Size; ?!\n}\n",
    },
    "the props of a Vue component": {
        "BookCard.vue": '<script setup lang="ts">\ndefineProps<{ «bookTitle?: string→size: number; tone?: string» }>()\n</script>\n',
        "Shelf.vue": """
            <template>
              <BookCard book-title="a" :size="1" /> ?!
              <book-card /> ?!
              <BookCard
                :size="1" />
            </template>
        """,
    },
    "a method becomes private": {
        "A.java": "public class A { «public→private» void go() {} «→public »void stay() { go(); } }\n",
        "B.java": "class B {\n  void run(A a) { a.go(); } !!\n  void rest(A a) { a.stay(); }\n}\n",
    },
    "a class is no longer public": {
        "p/A.java": "package p;\n«public →»class A {}\n",
        "p/B.java": "package p;\nclass B { A a; }\n",
        "q/C.java": "package q;\nimport p.A; !!\nclass C {}\n",
    },
    "a required prop": {
        "a.tsx": """
            interface Props { label: string;«→ tone: string; size?: number;» }
            export const Badge = ({ label }: Props) => <b>{label}</b>;
        """,
        "b.tsx": """
            import { Badge } from "./a";
            export const A = () => <Badge label="a" />; !!
            export const B = () => <Badge label="a"«→ tone="red"» />;
        """,
    },
    "a removed prop": {
        "a.tsx": "type Props = { label: string;« tone?: string;→» };\nexport const Badge = (props: Props) => <b />;\n",
        "b.tsx": 'import { Badge } from "./a";\n<Badge label="a" tone="red" />; !!\n<Badge label="a" />;\n',
    },
    "a required field of a model": {
        "a.py": """
            from pydantic import BaseModel
            class Signup(BaseModel):
                name: str«→
                tenant: str»
            class Login(BaseModel):
                user: str«→
                remember: bool = False»
        """,
        "b.py": 'from a import Login, Signup\nSignup(name="a") !!\nLogin(user="a")\n',
    },
    "a copy has the new field, and a hint on a table is no field": {
        "a.ts": "export interface State { a: number;«→ b: number;» }\nexport const next = (state: State): State => ({ ...state, a: 1 });\n",
        "a.py": "from vendor import Model, Text\nclass Order(Model):\n    name = Text()\n«→    status: str\n»Order(name=1)\n",
    },
    "a call behind an import that leads nowhere": {
        "lib/fee.ts": "export function fee(a: number«→, b: number») {}\n",
        "use.ts": 'import { fee } from "@lib/fee"; ?!\nfee(1);\n',
    },
    "a new variant, for a match that lists them all": {
        **RUST,
        "src/lib.rs": """
            pub enum Light { Red, Green«→, Amber» }
            fn wait(light: Light) -> u8 { match light { Light::Red => 1, Light::Green => 0 } } !!
            fn go(light: Light) -> u8 { match light { Light::Green => 1, _ => 0 } }
        """,
    },
    "a new field, for a literal without keys": {
        **GO,
        "a.go": "package m\ntype Point struct {\n\tX int\n«→\tY int\n»}\n",
        "b.go": "package m\nvar a = Point{1} !!\nvar b = Point{X: 1}\n",
    },
    "a function that is handed on": {
        "a.py": "def key(item«→, order»): ...\ndef other(item«→, order=1»): ...\n",
        "b.py": "from a import key, other\nsorted([], key=key) ?!\nsorted([], key=other)\n",
    },
    "a method that an object must now have": {
        "a.ts": "export interface Store { load(): void;«→ save(): void;» }\n",
        "b.ts": 'import { Store } from "./a";\nexport const store: Store = { load() {} }; !!\n',
    },
    "a key that was optional": {
        "a.ts": "type How = { size«?→»: number };\nexport function load(how: How): void {}\n",
        "b.ts": 'import { load } from "./a";\nload({ size: undefined }); ?!\n',
    },
    "a method that the language calls": {
        "a.py": "class Shelf:\n    size = 1\n«    def __iter__(self): ...\n    def __repr__(self): ...\n→»",
        "b.py": "from a import Shelf\nlist(Shelf()) ?!\n",
    },
    "an impl of a trait from outside": {
        **RUST,
        "src/lib.rs": """
            pub struct A;
            «impl std::fmt::Display for A { fn fmt(&self, f: &mut Formatter) -> Result { todo!() } }→»
            fn show(a: A) -> String { a.to_string() } ?!
        """,
    },
    "a lambda for an interface": {
        "A.java": "interface A { void go(int a«→, int b»); }\n",
        "B.java": "class B {\n  A a = one -> {}; ?!\n  A none;\n}\n",
    },
    "a new overload before the others": {
        "A.java": "class A {\n«→  int go(String a, int b) { return 1; }\n»  int go(int a) { return 1; }\n  long go() { return 1; }\n}\n",
        "B.java": "class B { long run(A a) { return a.go(1) + a.go(); } }\n",
    },
    "a member moves among the private ones": {
        "a.h": "class A {\n«public→private»:\n  int size;\n};\n",
        "b/b.cpp": '#include "../a.h"\nint f(A a) { return a.size; } !!\n',
    },
    "a field on one line": {
        "A.java": "class A { «int→long» size = 1; }\n",
        "B.java": "class B { int run(A a) { return a.size; } } ?!\n",
    },
    "a decorator that names a parameter": {
        "a.py": """
            import click
            @click.command()
            @click.option("--dry-run") !!
            @click.option("--size")
            def paint(«dry_run→dry», size): ...
        """,
    },
    "a method that a base from outside may call": {
        "a.py": "from vendor import View\nclass Page(View):\n    def get(self, request«→, size»): ... ?!\n",
    },
    "calls on a value of unknown type": {
        "a.py": "\n".join(f"class {name}:\n    def ship(self, a): ..." for name in ("A", "B"))
        + "\nclass Order:\n    def ship(self, a«→, b»): ...\n",
        "b.py": "def go(things):\n    things[0].ship(1) ?!\n    things[0].ship(1, 2, 3)\n",
    },
    "a template calls a method that needs more": {
        "a.py": "class Order:\n    def is_late(self«→, now»): ...\n",
        "order.html": "{{ order.is_late }} ?!\n",
        "NOTES.md": "`order.is_late`\n",
    },
}

NAMES = {
    "the name of a package is no use of a field": {
        **GO,
        "a.go": "package m\ntype Authorizer struct { «store int→» }\n",
        "authorizer.proto": "package shop.store;\n",
    },
    "a type that is not exported gets no keys from a stranger": {
        "item.tsx": """
            interface MenuItemProps { label: string; «onPick: () => void→» }
            export const Item = (props: MenuItemProps) => <b>{props.label}</b>;
        """,
        "near.tsx": """
            import { Item } from "./item";
            export const item = <Item label="a" onPick={() => {}} />; !!
        """,
        "far.tsx": """
            import { Base } from "ui";
            const MenuItem = ({ inset, ...props }: Base.Props & { inset?: boolean }) => <Base {...props} />;
            export const item = <MenuItem onPick={() => {}} />;
        """,
    },
    "a template that is named without its suffix": {
        "templates/books/list.html": "«<p></p>→»",
        "Books.java": 'class Books {\n  String all() { return "books/list"; } ?!\n  String word = "list";\n}\n',
    },
    "a name that is no template's": {
        "templates/books/list.html": "<p></p>",
        "templates/books/all.html": "<p></p>",
        "a.py": 'def a(r):\n    r("books/«list→lits».html") ?!\ndef b(r):\n    r("books/«list→all».html")\n',
    },
    "a key that a template still reads": {
        "templates/shelf.html": "{% for book in books %} ?!\n{{ shop.books }} books\n",
        "a.py": 'def show(render):\n    return render("shelf.html", {"«books→titles»": [], "shop": 1})\n',
    },
    "a field in a derived query": {
        "Book.java": "@Entity class Book { String «title→name»; }\n",
        "Film.java": "@Entity class Film { String title; }\n",
        "Books.java": "interface Books extends JpaRepository<Book, Long> { Book findByTitle(String a); } ?!\n",
        "Films.java": "interface Films extends JpaRepository<Film, Long> { Film findByTitle(String a); }\n",
    },
    "an override of a base from outside": {
        "A.java": """
            class A implements vendor.Check {
              @Override public void «run→start»() {} ?!
              private void «help→assist»() { int a; }
            }
        """,
        "a.py": """
            from vendor import View
            class Page(View):
                def «post→submit»(self): ... ?!
                def «label→title»(self): return 1
        """,
    },
    "a method in a component's own template": {
        "A.vue": '<script>\nexport default { methods: { «save→store»() {} } }\n</script>\n<template><a @click="save" /></template> ?!\n',
    },
    "a class that is renamed with its file": {
        "Cart.java": "«class Cart { int size; }→»",
        "Basket.java": "«→class Basket { int size; }»",
        "Shop.java": "class Shop { «Cart→Basket» held; int size() { return held.size; } }\n",
    },
    "a parameter that a route captures": {
        **CSHARP,
        "A.cs": """
            class A {
              [HttpGet("a/{num}")] int Show(int «num→number») => 1; ?!
              [HttpGet("b/{num}")] int Hide(«int num→») => 2;
            }
        """,
    },
    "a view and a setting of Flask": {
        "app.py": """
            from flask import Flask
            app = Flask(__name__)
            class Config:
                «MAX_ITEMS→LIMIT» = 1
            @app.get("/")
            def «index→home»():
                return app.config["MAX_ITEMS"] ?!
        """,
        "templates/a.html": "{{ url_for('index') }} ?!\n<p>index</p>\n",
    },
    "a capture that an annotation still names": {
        "A.java": """
            import org.springframework.web.bind.annotation.*;
            @RestController class A {
              @GetMapping("/books/{«bookId→id»}")
              String show(@PathVariable("bookId") int id) { return "" + id; } ?!
            }
        """,
    },
    "a field of a model in lookups, lists and templates": {
        "models.py": """
            from django.db import models
            class Order(models.Model):
                «due→deadline» = models.DateField()
            class Bill(models.Model):
                due = models.DateField(null=True)
        """,
        "use.py": """
            from models import Bill, Order
            Order.objects.filter(due=1) ?!
            Order.objects.order_by("-due") ?!
            Item.objects.filter(order__due__lt=1) ?!
            Bill.objects.filter(due=1)
            print("it is due soon")  # due
        """,
        "order.html": "{{ order.due }} ?!\n{{ bill.due }}\n<p>due</p>\n",
        "migrations/0001_initial.py": 'fields = [("due", "Order")]\n',
    },
    "a getter that a template reads as a property": {
        "Cart.java": "public class Cart { «public int getItemCount() { return 1; }→» }\n",
        "cart.html": '<p th:text="${cart.itemCount}"></p> ?!\n',
    },
    "a function that configuration names": {
        "shop/wsgi.py": "def «make→create»(): ...\n",
        "Procfile": "web: gunicorn shop.wsgi:make ?!\nbuild: make all\n",
    },
    "a filter of templates": {
        "tags.py": "from vendor import register\n@register.filter\ndef «money→price»(value): ...\n",
        "a.html": "{{ total|money }} ?!\n<p>money</p>\n",
    },
    "an example in a docstring": {
        "a.py": 'def «add_up→total»(a):\n    """Was add_up.\n\n    >>> add_up(1) ?!\n    """\n',
    },
    "a language that is not read": {
        "Cart.java": "public class Cart { public int «total→sum»() { return 1; } }\n",
        "Shop.kt": "fun size(cart: Cart) = cart.total() ?!\n",
    },
    "an import through an alias that leads nowhere": {
        "common/pad.js": "export function «padCell→padBox»(s) {}\n",
        "main.js": 'import { padCell } from "shared/pad"; ?!\n',
    },
    "a module that loses what its types still declare": {
        "pad.js": "export function «pad→fill»(s) {}\n",
        "pad.d.ts": "export function pad(s: string): void;\n",
        "use.ts": 'import { pad } from "./pad"; ?!\n',
    },
    "a property that is a common word": {
        "A.java": "class A { «boolean isStatic() { return true; }→» }\n",
        "rules.conf": "public static values();\n",
    },
    "a complete rename, beside namesakes": {
        "a.py": """
            class Cart:
                def «total→amount»(self): ...
            class Sheet:
                def total(self): ...
            def use(cart: Cart, sheet, other: Sheet, total):
                return cart.«total→amount»(), sheet.total(), other.total(), total, {"total": 1}
        """,
    },
    "a removed template": {
        "templates/mail/bill.txt": "«Total→»",
        "templates/page/bill.txt": "Total",
        "a.py": 'render("mail/bill.txt") ?!\nrender("page/bill.txt")\n',
    },
    "the address of a route": {
        "app.py": """
            from flask import Flask
            app = Flask(__name__)
            @app.get("/«books→titles»/<id>")
            def book(id): ...
        """,
        "test_app.py": 'def test_book(client):\n    client.get("/books/1") ?!\n    client.get("/shelves/1")\n',
        "web/load.js": "fetch(`/books/${id}`); ?!\nfetch(`/books/${id}/pages`);\n",
    },
    "the prefix of a router": {
        "app.py": 'from fastapi import FastAPI\nfrom books import router\nFastAPI().include_router(router, prefix="/«shop→store»")\n',
        "books.py": "from fastapi import APIRouter\nrouter = APIRouter()\n",
        "load.js": 'fetch("/shop/books"); ?!\nfetch("/shopping");\n',
    },
    "what a route captures": {
        "urls.py": 'from django.urls import path\nfrom views import show\npath("a/<int:«num→pk»>/", show) ?!\n',
        "views.py": "def show(request, num): ...\n",
    },
    "a command": {
        "shop/management/commands/prune.py": "«class Command:\n    def handle(self): ...\n→»",
        "test_prune.py": 'from django.core.management import call_command\ndef test_it():\n    call_command("prune") ?!\n',
    },
    "the name of a route": {
        "urls.py": 'from django.urls import path\nurlpatterns = [path("orders/", print, name="«order-list→orders»")]\n',
        "a.html": "<a href=\"{% url 'shop:order-list' %}\"> ?!\n",
    },
}

BREAKS = {
    **{
        f"a parameter or a variable that is renamed in part, in {path}": {**manifest, path: f"{text} !!\n"}
        for manifest, path, text in [
            ({}, "a.js", "export function f() { const «total→sum» = 1; return total; }"),
            ({}, "A.java", "class A { int f(int «total→sum») { return total; } }"),
            (GO, "a.go", "package m\nfunc F() int { «total→sum» := 1; return total }"),
            (RUST, "src/lib.rs", "fn f(«total→sum»: u8) -> u8 { total }"),
        ]
    },
    "a new call of what stays as it is": {
        "a.py": "def go(a): ...\nclass A:\n    def run(self): ...\n",
        "b.py": "from a import A, go\ngo(1«→, 2») !!\ngo(«1→2», 3, 4)\nA().«run→walk»() ?!\n",
    },
    "a new call of a function whose variable has a type": {
        "a.ts": "export const set: (a?: number) => void = (a) => {};\n«→set();»\n",
    },
    "an import that Go does not use": {
        **GO,
        "a.go": 'package m\nimport (\n\t_ "embed"\n\t"strconv" !!\n)\nvar a = «strconv.Itoa(1)→""»\n',
        "b.go": "package m\nfunc _() {}\n",
        "c.go": "package m\nfunc F() { «→_ = 1» }\n",
    },
    "an import of the standard library in Rust": {
        **RUST,
        "src/lib.rs": "«use std::collections::HashSet;\nuse std::vec::Vec;→»\nfn f(a: HashSet<u8>) {} !!\nfn g(a: Vec<u8>) {}\n",
    },
    "a default export that becomes a named one": {
        "a.js": "export «default →»function pad() {}\n",
        "b.js": 'import pad from "./a.js"; !!\n',
    },
    "names that are bound in ways that are easy to miss": {
        **RUST,
        "src/lib.rs": "mod a;\nmod b;\n«→#[derive(Debug)]»\nstruct A;\n",
        "src/a.rs": "pub struct Debug;\npub fn dir() {}\n",
        "src/b.rs": "macro_rules! m { () => { «→let dir = 1; drop(dir);» }; }\n"
        'fn f() { «→format!("{dir}", dir = 1);» }\n',
        "a.py": "import threading\n",
        "b.py": "from a import *\n«→threading.Lock()»\n",
        "c.py": 'def f():\n    class B:\n        def make(self)«→ -> "A"»: ...\n    class A: ...\n',
        "d.py": "class D:\n    def sign(op): ...\n«→    less = sign(1)»\n",
    },
    "a name that a browser has too": {
        "a.ts": "export interface Location { city: string }\n",
        "b.ts": "export let here: «string→Location»; ?!\n",
    },
    "a module that git ignores": {
        ".gitignore": "shop/local.py\n",
        "shop/__init__.py": "size = 1\n",
        "a.py": "from shop import «size→local» ?!\n",
    },
    "well-known names of standard libraries": {
        **GO,
        **RUST,
        "a.go": "package m\nfunc F() { «→fmt.Println()» } !!\n",
        "A.java": "class A { «int→List<String>» a; } !!\n",
        "src/lib.rs": "fn f(a: «u8→HashMap<u8, u8>») {} !!\n",
    },
    "a package of the repository in Go": {
        **GO,
        "text/a.go": "package text\nfunc Tidy() {}\n",
        "b.go": "package m\nfunc F() { «→text.Tidy()» } !!\n",
    },
    "a getter that Lombok wrote": {
        "A.java": "@lombok.Data class A { private int «size→count»; }\n",
        "B.java": "class B { int f(A a) { return a.getSize(); } } !!\n",
    },
    "a dotted path that leads nowhere": {
        "shop/auth.py": "class Mail: ...\n",
        "settings.py": 'import django\nAUTHENTICATION_BACKENDS = ["shop.auth.«Mail→Post»"] ?!\n',
    },
    "an imported type in a class that has a base": {
        "q/I.java": "package q;\ninterface I {}\n",
        "q/A.java": "package q;\nimport o.Conf;\nclass A { Conf conf; }\n",
        "q/B.java": "package q;\n«→import o.Conf;»\nclass B implements I { «→Conf conf;» }\n",
    },
    "a name of the standard library": {"a.py": "«import os\n→»def here():\n    return os.getcwd() !!\n"},
    "a name that nothing defines": {"a.py": "def here():\n    return «__file__→plaec» !!\n"},
    "a global that other files use too": {"a.py": 'print(_("a"))\n', "b.py": 'print(«"b"→_("b")»)\n'},
    "a name that other files import": {
        "a.ts": 'import { useState } from "react";\nuseState(1);\n',
        "b.ts": "«1→useState(1)»; !!\n«1→navigator.language»;\n",
    },
    "a type of another package in Java": {
        "p/A.java": "package p;\npublic class A {}\n",
        "q/B.java": "package q;\nclass B { «int→A» a; } !!\nclass C { «int→StringBuffer» a; }\n",
    },
    "a type of another namespace in C#": {
        **CSHARP,
        "A.cs": "namespace P { public class Cart {} }\n",
        "B.cs": "namespace Q { class B { «int→Cart» a; } } !!\n",
    },
    "a function of another module in Rust": {
        **RUST,
        "src/lib.rs": "mod a;\nfn f() -> u8 { «1→size()» } !!\n",
        "src/a.rs": "pub fn size() -> u8 { 1 }\n",
    },
    "a package in Go": {
        **GO,
        "a.go": 'package m\nimport "strings"\nvar a = strings.ToLower("")\n',
        "b.go": 'package m\nvar b = «""→strings.ToLower("")» !!\n',
    },
    "an import of a name that is not there": {"a.py": "def tidy(): ...\n", "b.py": "from a import «tidy→tidyy» !!\n"},
    "an import of a file that is not there": {
        "a.ts": "export const a = 1;\n",
        "b.ts": 'import { a } from "./«a→b2»"; ?!\n',
    },
    "a wrong indentation": {"a.py": "def f():\n    a = 1\n«    →      »b = 2 !!\n"},
    "a syntax error in TypeScript": {"a.ts": "export const a = [1«]→ 2]»; !!\n"},
    "a syntax error in a manifest": {"package.json": '{"name": "a"«→,»} !!\n'},
    "a file that is wrong on purpose": {"testdata/a.json5": "", "testdata/a.toml": "a = «1→»\n"},
}


@cases(TYPES)
def test_a_change_of_type_is_unverified_where_it_may_matter(project, files):
    check(project, files)


@cases(SHAPES)
def test_a_change_of_shape_is_a_break_or_else_unverified(project, files):
    check(project, files)


@cases(NAMES)
def test_a_name_that_is_gone_and_still_spelled_is_unverified(project, files):
    check(project, files)


@cases(BREAKS)
def test_what_can_be_known_is_a_break(project, files):
    check(project, files)


def test_a_doubt_names_both_types(project):
    diff, _ = judged(project, {"a.ts": "export let size: «string→number»;\nsize.length;\n"})
    assert "(`string` is now `number`)" in diff.unverified[0].reason


def test_an_import_for_its_effect_is_a_change_beside_a_member_of_its_name(project):
    diff, _ = judged(project, {"signals.py": "a = 1\n", "a.py": "«→import signals»\ndef f(o):\n    return o.signals\n"})
    assert [each.id for each in diff.changes] == ["a.py"]


def test_breaks_between_two_states_sees_files_that_are_not_parsed(project):
    project.write({"a.css": "a {}\n", "b.ts": 'import "./a.css";\n'}).commit()
    assert project.index().breaks({}, {"a.css": None}).verdict == "unverified"


def test_a_break_says_when_it_may_be_the_grammar(project):
    diff, _ = judged(project, {"a.ts": "const a = «1→1 2»;\n", "b.py": "a = «1→1 2»\n"})
    assert ["does not know" in each.reason for each in diff.breaks] == [True, False]


def test_coloured_output_under_the_name_of_a_source_file_is_no_break(project):
    diff, _ = judged(project, {"a.py": "", "b.py": "b = 1\n", "out/a.py": "«→\x1b[31mimport\x1b[0m os»\n"})
    assert diff.verdict == "unverified"


def test_valid_code_that_the_grammar_cannot_read_is_unverified(project):
    diff, _ = judged(project, {"a.py": "def f(a):\n    return «a→*(x for x in a), a»\n"})
    assert (diff.verdict, diff.unverified[0].path) == ("unverified", "a.py")


@pytest.mark.parametrize(
    ("path", "text", "verdict"),
    [
        ("Shop.kt", "fun size(«→a: Int») = 1\n", "unverified"),
        ("shop.proto", "message A {\n«  int32 size = 1;\n→»}\n", "unverified"),
        ("shop.proto", "message A {\n«→  int32 size = 1;\n»}\n", "clean"),
        ("migrations/0002_size.sql", "«→alter table a drop column size;»", "unverified"),
        ("migrations/0002_size.sql", "«→alter table a add column size int;»", "clean"),
        ("schema.sql", "«DROP TABLE a IF EXISTS;\nGRANT ALL ON a TO b;\n→»CREATE TABLE a (size int);\n", "clean"),
        ("schema.sql", "CREATE TABLE a (\n«size int,\n→»name text);\n", "unverified"),
        ("page.html", "<p>«a→b»</p>\n", "clean"),
    ],
)
def test_a_file_that_is_not_parsed_is_doubted_if_others_rely_on_it(project, path, text, verdict):
    assert judged(project, {path: text, "a.py": "a = 1\n"})[0].verdict == verdict


def test_the_likeliest_place_comes_first_and_tests_last(project):
    files = {
        "m.py": "class Order:\n    def «late→overdue»(self): ...\n",
        "a_test.py": 'getattr(Order, "late")\n',
        "b.html": "{{ thing.late }}\n",
        "c.html": "{{ order.late }}\n",
    }
    diff, _ = judged(project, files)
    assert [each.path for each in diff.unverified] == ["c.html", "b.html", "a_test.py"]


TWO_CHANGES = {
    "a.py": "def a(«→x»): ...\n",
    "b.py": "def b(«→x»): ...\n",
    "use_a.py": "from a import a\na()\n",
    "use_b.py": "from b import b\nb()\n",
}


@pytest.mark.parametrize(
    ("home", "name", "is_hit", "costs"),
    [
        (changes, "_edited", lambda old, new, was, *_: was.path == "a.py", "a.py"),
        (breaks, "check_use", lambda now, *_: now.file.path == "use_a.py", "use_a.py"),
    ],
)
def test_a_fault_of_ours_costs_one_file(project, monkeypatch, home, name, is_hit, costs):
    real = getattr(home, name)
    monkeypatch.setattr(home, name, lambda *given: {}["fault"] if is_hit(*given) else real(*given))
    with pytest.raises(KeyError):  # in our own tests
        judged(project, TWO_CHANGES)
    monkeypatch.delenv("IMPACT_DEBUG")
    diff = project.index().diff()
    assert [each.path for each in diff.breaks] == ["use_b.py"]
    assert [(each.path, each.line) for each in diff.unverified] == [(costs, None)]
    assert "KeyError" in diff.unverified[0].reason


def test_a_fault_in_the_selection_runs_every_test(project, monkeypatch):
    monkeypatch.delenv("IMPACT_DEBUG")
    monkeypatch.setattr(reach.Reach, "selection", lambda self: {}["fault"])
    diff, _ = judged(project, {"a.py": "a = «1→2»\n"})
    assert (diff.verdict, diff.scope) == ("unverified", "all")
