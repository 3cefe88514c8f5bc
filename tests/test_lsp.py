"""`impact lsp`, driven by pygls's client."""

import asyncio
import contextlib
import sys

import pytest
from diffs import TEMPLATED
from lsprotocol import types
from pygls.lsp.client import LanguageClient

CART = "class Cart:\n    def total(self):\n        return 1\n"
CALLS = '    return "🧵é", Cart().total(), sheet.total()'
FILES = {
    "cart.py": CART,
    "order é.py": f"from cart import Cart\n\x0c\nclass Sheet:\n    def total(self): pass\ndef order(sheet: Sheet):\n{CALLS}\n",
    "test_cart.py": "from cart import Cart\ndef test_total():\n    Cart().total()\n",
}


class Editor:
    def __init__(self, project, encoding):
        self.project, self.encoding = project, encoding
        self.client, self.published, self.messages = LanguageClient("test", "1"), asyncio.Queue(), []
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))
        self.client.feature(types.WINDOW_SHOW_MESSAGE)(lambda params: self.messages.append(params.message))

    def uri(self, path):
        return (self.project.root / path).as_uri()

    def document(self, path):
        return types.TextDocumentIdentifier(self.uri(path))

    def units(self, text):
        return len(text.encode("utf-8")) if self.encoding == "utf-8" else len(text.encode("utf-16-le")) // 2

    def span(self, row, before, word="total"):
        return types.Range(*(types.Position(row, self.units(each)) for each in (before, before + word)))

    def open(self, path):
        item = types.TextDocumentItem(self.uri(path), "python", 1, self.project.read(path))
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, path, text):
        changes = [types.TextDocumentContentChangeWholeDocument(text)]
        document = types.VersionedTextDocumentIdentifier(version=2, uri=self.uri(path))
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))

    async def diagnostics(self, path):
        """The next that are published for the file."""
        while (params := await self.published.get()).uri != self.uri(path):
            pass
        return list(params.diagnostics)

    async def lenses(self, path):
        lenses = await self.client.text_document_code_lens_async(types.CodeLensParams(self.document(path)))
        return {each.range.start.line: each.command.title for each in lenses or ()}

    async def hover(self, path, position):
        hover = await self.client.text_document_hover_async(types.HoverParams(self.document(path), position))
        return hover and hover.contents.value


@contextlib.asynccontextmanager
async def editing(project, encoding="utf-16"):
    editor = Editor(project, encoding)
    await editor.client.start_io(sys.executable, "-P", "-m", "impact", "lsp", "--stdio")
    try:
        async with asyncio.timeout(120):
            offered = types.ClientCapabilities(general=types.GeneralClientCapabilities(position_encodings=[encoding]))
            result = await editor.client.initialize_async(
                types.InitializeParams(offered, root_uri=project.root.as_uri())
            )
            assert result.capabilities.position_encoding == encoding
            editor.client.initialized(types.InitializedParams())
            yield editor
            await editor.client.shutdown_async(None)
    finally:
        editor.client.exit(None)
        await editor.client.stop()
    assert editor.client._server.returncode == 0


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8"])
def test_an_unsaved_edit_breaks_a_call_in_another_file_until_it_is_undone(project, encoding):
    async def work():
        async with editing(project.write(FILES), encoding) as editor:
            editor.open("cart.py")
            editor.type("cart.py", CART.replace("self", "self, tax").replace("\n", "\r\n"))
            [found] = await editor.diagnostics("order é.py")
            assert (found.message, found.code) == ("`total()` now needs `tax`", "missing-argument")
            assert found.range == editor.span(5, CALLS.partition("total")[0])
            editor.type("cart.py", CART)
            assert await editor.diagnostics("order é.py") == []
            assert editor.messages == []

    asyncio.run(work())
    assert project.read("cart.py") == CART


def test_an_unverified_place_is_a_warning_that_outlasts_a_syntax_error(project):
    async def work():
        async with editing(project.write(TEMPLATED)) as editor:
            editor.open("parcel.py")
            editor.type("parcel.py", renamed := TEMPLATED["parcel.py"].replace("weight", "mass"))
            [found] = await editor.diagnostics("templates/label.hbs")
            assert found.severity == types.DiagnosticSeverity.Warning
            assert found.range == editor.span(1, "<b>{{ parcel.", "weight")
            editor.type("parcel.py", renamed + "def (")
            [error] = await editor.diagnostics("parcel.py")
            assert "syntax error" in error.message
            assert await editor.diagnostics("templates/label.hbs") == [found]
            editor.type("parcel.py", TEMPLATED["parcel.py"])
            assert await editor.diagnostics("templates/label.hbs") == []

    asyncio.run(work())


def test_a_break_outlasts_a_save_and_goes_when_the_call_is_mended(project):
    async def work():
        async with editing(project.write(FILES)) as editor:
            editor.open("cart.py")
            editor.type("cart.py", changed := CART.replace("self", "self, tax"))
            assert len(await editor.diagnostics("test_cart.py")) == 1
            project.write({"cart.py": changed})
            editor.client.text_document_did_save(types.DidSaveTextDocumentParams(editor.document("cart.py")))
            assert len(await editor.diagnostics("test_cart.py")) == 1
            editor.open("test_cart.py")
            editor.type("test_cart.py", "\n" + FILES["test_cart.py"])
            assert [each.range.start.line for each in await editor.diagnostics("test_cart.py")] == [3]
            editor.type("test_cart.py", FILES["test_cart.py"].replace(".total()", ".total(1)"))
            assert await editor.diagnostics("test_cart.py") == []

    asyncio.run(work())


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8"])
def test_lenses_hover_and_call_hierarchy(project, encoding):
    async def work():
        async with editing(project.write(FILES), encoding) as editor:
            assert await editor.lenses("cart.py") == {0: "2 users, 1 test", 1: "2 users, 1 test"}
            assert await editor.lenses("test_cart.py") == {}
            editor.open("order é.py")
            editor.type("order é.py", "# unsaved\n" + FILES["order é.py"])
            assert (await editor.lenses("order é.py"))[4] == "1 user, no test nearby"
            first, second = editor.span(6, CALLS.partition("total")[0]), editor.span(6, CALLS.rpartition("total")[0])
            assert "`Cart.total`: 2 direct users" in await editor.hover("order é.py", first.start)
            assert "`Sheet.total`" in await editor.hover("order é.py", second.end)
            assert await editor.hover("order é.py", types.Position(0, 3)) is None

            client, position = editor.client, types.Position(1, 10)
            [item] = await client.text_document_prepare_call_hierarchy_async(
                types.CallHierarchyPrepareParams(editor.document("cart.py"), position)
            )
            incoming = await client.call_hierarchy_incoming_calls_async(types.CallHierarchyIncomingCallsParams(item))
            assert [each.from_.name for each in incoming] == ["order", "test_total"]
            assert list(incoming[0].from_ranges) == [first]
            outgoing = await client.call_hierarchy_outgoing_calls_async(
                types.CallHierarchyOutgoingCallsParams(incoming[0].from_)
            )
            assert {each.to.name: list(each.from_ranges) for each in outgoing}["Sheet.total"] == [second]

    asyncio.run(work())


def test_other_files_get_nothing_and_a_failure_is_told_once(project, tmp_path):
    async def work():
        (tmp_path / "library.py").write_text(CART)
        async with editing(project.write({**FILES, "notes.txt": "", ".gitignore": "x.py", "x.py": CART})) as editor:
            for path in ("notes.txt", "x.py", "absent.py", "../library.py"):
                assert await editor.lenses(path) == {}
            assert editor.messages == []
            project.write({"impact.toml": "exclude = ["})
            assert await editor.lenses("cart.py") == await editor.lenses("cart.py") == {}
            assert ["impact.toml" in each for each in editor.messages] == [True]

    asyncio.run(work())
