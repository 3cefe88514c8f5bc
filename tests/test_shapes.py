"""Breaks of shape, which need no server. `marked.py` explains the marks."""

from marked import CSHARP, GO, RUST, cases, check

STRICT = {"tsconfig.json": '{"compilerOptions": {"strict": true}}'}

PYTHON = {
    "models": {
        "models.py": """
            from pydantic import BaseModel, Field
            class Person(BaseModel):
                name: str
                «admin: bool = False→age: int = Field(gt=0)»
                «pass→mood: str = Field("calm")»
            class Loose(BaseModel):
                model_config = {"extra": "allow"}
                «size: int = 0→pass»
        """,
        "staff.py": "from models import Person\nclass Clerk(Person):\n    desk: int = 0\n",
        "use.py": """
            from models import Loose, Person
            from staff import Clerk
            def use(person: Person):
                Clerk(name="a", desk=1) !!
                Person(name="a", admin=True) !!
                Clerk(name="a", age=1)
                return person.admin !!
            def other(loose: Loose):
                return loose.size ?!
        """,
    },
    "an attribute that a base declares": {
        "base.py": "class Codec: ...\nclass Job:\n    retries: «int→str»\n    codec: «type→Codec»\n",
        "use.py": """
            from base import Codec, Job
            class Nightly(Job):
                retries = 3 !!
                codec = Codec !!
        """,
    },
    "a typed dictionary": {
        "options.py": """
            from typing import TypedDict
            class Options(TypedDict):
                host: str
                «user: str→port: int»
            class More(Options, total=False):
                «pass→debug: bool»
            def connect(options: Options): ...
        """,
        "use.py": """
            from options import More, Options, connect
            def local() -> More:
                return {"host": "a", "user": "b"} !!
            def pass_on(base: Options):
                connect({**base, "host": "a"})
                many: list[Options] = [{"host": "a", "user": "b"}] !!
                return base["user"] !!
        """,
    },
    "the cases before assert_never": {
        "light.py": "from enum import Enum\nclass Light(Enum):\n    RED = 1\n    GREEN = 2\n«→    AMBER = 3\n»",
        "use.py": """
            from typing import assert_never
            from light import Light
            def wait(light: Light):
                match light: !!
                    case Light.RED | Light.GREEN: return 1
                    case _: assert_never(light)
            def stop(light: Light):
                if light is Light.RED: return 1 !!
                elif light is Light.GREEN: return 0
                else: assert_never(light)
        """,
    },
    "sure types": {
        "lib.py": """
            def name() -> «str→list[str]»: ...
            def pad(width: «int | str→int»): ...
            def pair() -> tuple[int, int«→, int»]: ...
            def find() -> int«→ | None»: ...
        """,
        "use.py": """
            from lib import find, name, pad, pair
            def use(text: str):
                name().upper() !!
                pad("wide") !!
                pad(width=text) !!
                a, b = pair() !!
                pad(find()) !!
            def tested(width: int | str):
                if width != "auto":
                    pad(width) ?!
        """,
    },
    "a method that is now data": {
        "lib.py": "class App:\n    «def skips(self): return False→skips = None»\n",
        "use.py": "from lib import App\nApp().skips() !!\n",
    },
    "a module that computes only some names": {
        "lib.py": """
            «old = 1→kept = 2»
            «lost = [3]→pass»
            def __getattr__(name):
                if name == "old":
                    return 1
                raise AttributeError(name)
        """,
        "use.py": "from lib import old ?!\nfrom lib import lost !!\n",
    },
    "an alias that is no longer generic": {
        "lib.py": 'from typing import Callable, TypeVar\nT = TypeVar("T")\nHandler = Callable[[«T→int»], None]\n',
        "use.py": "from lib import Handler\nfirst: Handler[int] !!\n",
    },
    "the options of a command": {
        "cli.py": """
            import click
            @click.command()
            @click.option("-n", "--dry-run", is_flag=True) !!
            @click.argument("SOURCE")
            @click.pass_context
            def copy(context, «dry_run→preview», source): ...
            @click.command()
            @click.option("--fast/--slow")
            def move(fast«→, target»): ... !!
        """,
    },
}

TYPESCRIPT = {
    "literals": {
        "lib.ts": """
            interface Base { id: number }
            export interface Row extends Base { «note?: string→size: number» }
            export type Table = { rows: Row[] };
            export function save(row: Row, part?: Partial<Row>) {}
        """,
        "use.ts": """
            import { type Row, type Table, save } from "./lib";
            export const first: Row = { id: 1 }; !!
            export const table: Table = { rows: [{ id: 1 }] }; !!
            export async function make(): Promise<Row> { return { id: 1 }; } !!
            export function copy(row: Row) {
              save({ ...row, id: 2 }, { id: 2 });
              save(row, { note: "a" }); !!
            }
        """,
    },
    "elements": {
        "Badge.tsx": """
            import { type FC, memo } from "react";
            type Props = { label: string; children: string«→; tone: string» };
            export const Badge: FC<Props> = () => null;
            export const Chip = memo(({ label }: Omit<Props, "children">) => null);
        """,
        "Page.tsx": """
            import { Badge, Chip } from "./Badge";
            export const A = () => <Badge label="a" key="k">text</Badge>; !!
            export const B = () => <Chip label="a" data-id="1" />; !!
            export const C = (own: { label: string }) => <Chip {...own} />; !!
            export const D = (own: any) => <Chip {...own} />;
        """,
    },
    "every member of an enum or a union": {
        "lib.ts": 'export enum Light { Red, Green«→, Amber» }\nexport type Size = "s" | "m"«→ | "l"»;\n',
        "use.ts": """
            import { Light, type Size } from "./lib";
            export const waits: Record<Light, number> = { [Light.Red]: 9, [Light.Green]: 0 }; !!
            export const widths: Record<Size, number> = { s: 1, m: 2 }; !!
            function unreachable(value: never) {}
            export function wait(light: Light) {
              switch (light) { case Light.Red: case Light.Green: return 1; default: unreachable(light); } !!
            }
        """,
    },
    "values of a sure type": {
        **STRICT,
        "lib.ts": """
            export function pad(size: "s"« | "m"→», label«?→»: string) {}
        """,
        "use.ts": """
            import { pad } from "./lib";
            export function use(own: { label?: string }) {
              pad("m", "a"); !!
              pad("s", own.label); !!
              if (own.label)
                pad("s", own.label); ?!
            }
        """,
    },
    "null without strict checks": {
        "lib.ts": "export function pad(label: string« | null→») {}\n",
        "use.ts": 'import { pad } from "./lib";\npad(null); ?!\n',
    },
    "a constant object": {
        "lib.ts": "function sign() {}\nfunction verify() {}\nexport const Jwt = { sign«, verify→» };\n",
        "use.ts": 'import { Jwt } from "./lib";\nJwt.sign();\nJwt.verify(); !!\n',
    },
    "a member under a symbol": {
        "lib.ts": "export const key = Symbol();\nexport class Box { size = 1; «[key]() { return 1; }→» }\n",
        "use.ts": 'import { type Box, key } from "./lib";\nexport const open = (box: Box) => box[key](); !!\n',
    },
    "type arguments": {
        "lib.ts": "export type Client<T«→, P»> = T[];\nexport type Lenient<T«→, P = string»> = T[];\n",
        "use.ts": 'import type { Client, Lenient } from "./lib";\nlet a: Client<1>; !!\nlet b: Lenient<1>;\n',
    },
    "visibility": {
        "lib.ts": "export class Box { «→protected »open() {} }\n",
        "use.ts": """
            import { Box } from "./lib";
            export class Crate extends Box { peek() { this.open(); } }
            new Box().open(); !!
        """,
    },
}

COMPILED = {
    "Go: literals and types": {
        **GO,
        "lib.go": """
            package m
            type Point struct { X, Y«→, Z» int }
            type Hook struct { Run func(a string«→, b int») error }
            func Count() «int→int64» { return 1 }
        """,
        "use.go": """
            package m
            var corners = []*Point{{1, 2}} !!
            var named = Point{X: 1}
            func run(name string) error { return nil }
            var hook = Hook{Run: run} !!
            func Left() int { return Count() } !!
        """,
    },
    "Rust: patterns, matches and types": {
        **RUST,
        "src/lib.rs": "pub mod kinds;\npub mod user;\n",
        "src/kinds.rs": """
            pub enum Light { Red, Blink(u8«→, u8»)«→, Amber» }
            pub fn count() -> «u32→bool» { todo!() }
        """,
        "src/user.rs": """
            use crate::kinds::{count, Light};
            pub fn wait(light: &Light) -> u8 {
                match light { Light::Red | Light::Blink(..) => 1 } !!
            }
            pub fn left() -> u32 { count() } !!
            pub fn rate(light: &Light) {
                if let Light::Blink(_) = light {} !!
            }
        """,
    },
    "Rust: a wildcard takes the new variant": {
        **RUST,
        "src/lib.rs": """
            pub enum Light { Red, Green«→, Amber» }
            pub fn wait(light: Light) -> u8 { match light { Light::Red => 1, Light::Green => 2, _ => 0 } }
        """,
    },
    "Rust: visibility": {
        **RUST,
        "src/lib.rs": "pub mod store;\npub mod user;\n",
        "src/store.rs": "pub mod inner;\npub struct Store { «pub →»size: u8 }\n",
        "src/store/inner.rs": "pub fn size(store: super::Store) -> u8 { store.size }\n",
        "src/user.rs": "pub fn size(store: crate::store::Store) -> u8 { store.size } !!\n",
    },
    "Java: switches and results": {
        "Light.java": "enum Light { RED, GREEN«→, AMBER»; static «int→long» count() { return 1; } }\n",
        "User.java": """
            class User {
              int pause(Light light) { return switch (light) { case RED -> 1; case GREEN -> 0; }; } !!
              int go(Light light) { return switch (light) { case RED -> 1; case GREEN -> 0; default -> 2; }; }
              void show(Light light) { switch (light) { case RED: break; case GREEN: break; } }
              int left() { return Light.count(); } !!
            }
        """,
    },
    "Java: visibility": {
        "a/Engine.java": "package a;\npublic class Engine { «public→protected» void start() {} }\n",
        "a/Near.java": "package a;\nclass Near { void go(Engine engine) { engine.start(); } }\n",
        "b/Turbo.java": "package b;\nclass Turbo extends a.Engine { void go() { start(); } }\n",
        "b/Far.java": "package b;\nimport a.Engine;\nclass Far { void go(Engine engine) { engine.start(); } } !!\n",
    },
    "C#: required members, results and visibility": {
        **CSHARP,
        "Order.cs": """
            public partial class Order {
                public int Id { get; set; }
                «→public required string Note { get; set; }»
                «public→private» void Ship() {}
                public «int→string» Count() { return default; }
            }
        """,
        "Part.cs": "public partial class Order { void Go() { Ship(); } }\n",
        "User.cs": """
            class User {
                object Make() => new Order { Id = 1 }; !!
                void Send(Order order) { order.Ship(); } !!
                int Left(Order order) { return order.Count(); } !!
            }
        """,
    },
    "C++: a section becomes private": {
        "box.h": "class Box {\n«public→private»:\n  int size() { return 1; }\n};\n",
        "use.cpp": '#include "box.h"\nint use(Box box) { return box.size(); } !!\n',
    },
    "C++: a friend may still see it": {
        "box.h": "class Box {\n  friend int use(Box);\n«public→private»:\n  int size() { return 1; }\n};\n",
        "use.cpp": '#include "box.h"\nint use(Box box) { return box.size(); } ?!\n',
    },
}


@cases(PYTHON | TYPESCRIPT | COMPILED)
def test_shapes(project, files):
    check(project, files)


def test_a_misfit_that_was_there_before_is_no_break(project):
    files = {
        "lib.ts": "export interface Row { id: number; size: number; note: string }\n",
        "use.ts": 'import type { Row } from "./lib";\nexport const row: Row = { id: "1", note: "a" };\n',
    }
    project.write(files).commit()
    project.replace("lib.ts", "note:", "note?:")
    assert project.index().diff().breaks == []
