"""An import that looks like the repository's own and leads nowhere is listed, and no other is."""

import pytest

from impact import LostImport
from impact.queries.lost_imports import lost_imports, may_mean

# Each line that is lost says so.
LAYOUTS = {
    "typescript": {
        "package.json": '{"dependencies": {"react": "1", "@scope/a": "1", "jest": "1", "@types/estree": "1"}}',
        "tsconfig.json": '{"compilerOptions": {"paths": {"old/*": ["gone/*"], "*": ["types/*"]}}}',
        "common/pad.ts": "",
        "common/react.ts": "",
        "common/path.ts": "",
        "src/a.css": "",
        "src/data.json": "{}",
        "src/main.ts": """
            import a from "./gone"; // lost
            import b from "@/money"; // lost
            import c from "@lib/fee"; // lost
            import d from "shared/pad"; // lost
            import e from "old/thing"; // lost
            import f from "#internal"; // lost
            import "./b.css"; // lost
            import "./a.css?inline";
            const data = require("./data");
            import "react";
            import "estree";
            import "undeclared";
            import "@scope/b";
            import "@jest/globals";
            import "path";
            import "node:fs";
            import "$app/navigation";
        """,
    },
    "python": {
        "pyproject.toml": '[project]\ndependencies = ["Redis>=5"]\n',
        "shop/__init__.py": "",
        "shop/celery.py": "",
        "shop/lazy/__init__.py": "from . import absent  # lost\ndef __getattr__(name): ...\n",
        "google/notes.py": "",
        "tools/helpers.py": "",
        "tools/redis.py": "",
        "tools/json.py": "",
        "shop/main.py": """
            from .gone import a  # lost
            import shop.generated.api  # lost
            from helpers import b  # lost
            from shop import gone_too  # lost
            from shop import celery as tasks
            from shop.lazy import anything
            from google import auth
            import celery, redis, json, requests
            import google.protobuf
        """,
    },
    "go": {
        "go.mod": "module example.com/app\n\nrequire (\n\texample.com/app/sdk v1.0.0 // indirect\n)\n",
        "main.go": """
            package main

            import (
                "fmt"
                "example.com/app/gen/api" // lost
                "example.com/app/sdk/client"
                "example.com/application"
            )
        """,
    },
    "java": {
        "src/com/acme/shop/Cart.java": "package com.acme.shop;\npublic class Cart {}\n",
        "src/com/acme/shop/web/Page.java": """
            package com.acme.shop.web;
            import com.acme.shop.Cart;
            import com.acme.shop.Gone; // lost
            import com.acme.shop.proto.Order; // lost
            import com.acme.tools.Strings;
            import java.util.List;
            class Page {}
        """,
    },
    "rust": {"src/here.rs": "", "src/lib.rs": "mod here;\nmod gone; // lost\nuse serde::Serialize;\n"},
    "cpp": {
        "include/shop/cart.h": "",
        "include/shop/config.h.in": "",
        "src/main.cpp": """
            #include "shop/cart.h"
            #include "shop/gone.h" // lost
            #include "../gone.h" // lost
            #include "shop/config.h"
            #include "gtest/gtest.h"
            #include <sys/types.h>
        """,
    },
}


@pytest.mark.parametrize("language", LAYOUTS)
def test_which_imports_are_lost(project, language):
    files = LAYOUTS[language]
    status = project.write(files).index().status()
    lines = ((path, at, line) for path in files for at, line in enumerate(project.read(path).split("\n"), 1))
    assert {(each.path, each.line) for each in status.lost_imports} == {
        (path, at) for path, at, line in lines if line.endswith(" lost")
    }


def test_the_names_that_are_taken(project):
    text = """
        import first, { a as b, c } from "./one";
        import d, * as all from "./two";
        export * from "./three";
        all.e();
    """
    lost = project.write({"main.ts": text}).index().status().lost_imports
    assert [(each.module, each.names) for each in lost] == [
        ("./one", ["a", "c", "default"]),
        ("./two", ["*", "default"]),
        ("./three", ["*"]),
    ]


def test_the_list_follows_the_files(project):
    index = project.write({"main.ts": 'import { a } from "./one";\n'}).index()
    lost = [LostImport(path="main.ts", line=1, module="./one", names=["a"])]
    assert index.status().lost_imports == lost
    project.write({"one.ts": "export const a = 1;\n"})
    assert index.status().lost_imports == []
    assert index._ask(lambda snapshot: lost_imports(snapshot, snapshot.version({"one.ts": None}))) == lost


@pytest.mark.parametrize(
    ("module", "path", "expected"),
    [
        ("@lib/money", "src/money.ts", True),
        ("@lib/money.js", "src/money/index.ts", True),
        ("@lib/money", "src/cart.ts", False),
        ("@lib/money", "src/money.py", False),
    ],
)
def test_what_a_lost_import_may_mean(module, path, expected):
    assert may_mean(LostImport(path="main.ts", line=1, module=module, names=["*"]), path) == expected
