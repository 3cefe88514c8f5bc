"""What a change of type or shape leaves unverified without a server. `marked.py` explains the marks."""

from marked import CSHARP, GO, RUST, cases, check, judged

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


@cases(TYPES)
def test_a_change_of_type_is_unverified_where_it_may_matter(project, files):
    check(project, files)


@cases(SHAPES)
def test_a_change_of_shape_is_a_break_or_else_unverified(project, files):
    check(project, files)


def test_a_doubt_names_both_types(project):
    diff, _ = judged(project, {"a.ts": "export let size: «string→number»;\nsize.length;\n"})
    assert "(`string` is now `number`)" in diff.unverified[0].reason
