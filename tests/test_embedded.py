"""Code inside other files: Vue, Svelte and notebooks."""

import json

import pytest
from refactored import check

CART = "export function total() {}\nexport function other() {}\n"
VUE = """<template>
  <p title="total() é" :a="«total→sum»()">é {{ «total→sum»() }}</p>
  <!-- <script>total()</script> -->
  <Price v-for="each in «total→sum»()" @click="other" />
</template>
<script setup lang="ts" generic="T extends Record<string, any>">
import { «total→sum», other } from './cart'
import Price from './Price.vue'
const n: number = «total→sum»()
</script>
<style>p { color: red }</style>
"""
SVELTE = """<script>import { «total→sum» } from '$lib/cart'</script>
{#if «total→sum»()}
  {#each «total→sum»() as { a }, i}<b on:click={() => { «total→sum»() }}>{a}</b>{/each}
{/if}
<style>b { top: 0 }</style>
"""


def notebook(*cells, **metadata):
    made = [
        {"cell_type": kind, "metadata": {}, "outputs": [{"source": ["total()"]}], "source": text.splitlines(True)}
        for kind, text in cells
    ]
    return json.dumps({"cells": made, "metadata": metadata, "nbformat": 4}, indent=1, ensure_ascii=False) + "\n"


def sites(project, symbol):
    return sorted({(use.site.path, use.site.line) for use in project.index().callers(symbol).uses})


def unmarked(text):
    return text.replace("«total→sum»", "total")


def test_vue_scripts_and_markup_have_their_own_lines(project):
    project.write({"cart.ts": CART, "App.vue": unmarked(VUE), "Price.vue": "<template><b/></template>\n"})
    assert sites(project, "total") == [("App.vue", line) for line in (2, 4, 7, 9)]
    assert ("App.vue", 8) in sites(project, "Price.vue")
    assert not project.index().status().problems


def test_svelte_scripts_and_markup_have_their_own_lines(project):
    project.write({"src/lib/cart.ts": CART, "src/App.svelte": unmarked(SVELTE)})
    assert sites(project, "total") == [("src/App.svelte", line) for line in (1, 2, 3)]
    assert not project.index().status().problems


def test_a_rename_reaches_into_components(project):
    files = {"src/lib/cart.ts": CART.replace("total", "«total→sum»"), "src/lib/App.vue": VUE, "src/B.svelte": SVELTE}
    check(project, files, lambda index: index.rename("total", "sum"), ["a string or a template"])


def test_a_change_breaks_a_call_in_a_component(project):
    project.write({"cart.ts": CART, "App.vue": unmarked(VUE)}).commit()
    project.replace("cart.ts", "total()", "total(a: number)")
    assert [each.line for each in project.index().diff().breaks] == [2, 4, 9]


CELLS = [
    ("markdown", "total()\n"),
    (
        "code",
        '%matplotlib inline\n!ls\nfrom cart import «total→sum»\n\ndef f():\n\t"""Say "é".\n\t"""\n\treturn «total→sum»()',
    ),
    ("code", "%%bash\ntotal()"),
    ("code", 'x = "a\\n" + f"{«total→sum»()}" + \\\n    «total→sum»()  # it\'s "so"\nif x:\n    y = !pwd\nf()\n'),
]


def test_a_notebook_has_the_lines_and_columns_of_its_file(project):
    text = notebook(*CELLS)
    project.write({"cart.py": "def total(): ...\n", "a.ipynb": unmarked(text)})
    expected = [("a.ipynb", number) for number, line in enumerate(text.split("\n"), 1) if "«" in line]
    assert sites(project, "total") == expected
    assert project.users("a.ipynb::f") == {"a.ipynb"}
    assert not project.index().status().problems
    files = {"cart.py": "def «total→sum»(): ...\n", "a.ipynb": text}
    check(project, files, lambda index: index.rename("total", "sum"))


def test_an_edit_that_would_spoil_the_json_is_refused(project):
    project.write({"cart.py": "def total(): ...\n", "a.ipynb": notebook(("code", "import cart\ncart.total()"))})
    project.run("signature", "total", "--add", "a", "--value", '"x"', "--apply", code=5)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("{", "no notebook"),
        (notebook(("code", "x <- 1"), kernelspec={"language": "R"}), "not Python"),
        (json.dumps(json.loads(notebook(("code", "a = 1\nb = 2")))), "a line of JSON for each line"),
    ],
)
def test_a_notebook_that_cannot_be_read_says_why(project, text, reason):
    [skipped] = project.write({"a.ipynb": text}).index().status().skipped
    assert reason in skipped.reason
