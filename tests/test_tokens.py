"""An edit that changes what code does is a change of the symbol that holds it. Formatting is none."""

import re

import pytest
from support import CASES, unpack

from impact.indexer.pipeline.versions.tokens import Tokens
from impact.indexer.sources.extraction import extract, parsing_of
from impact.indexer.sources.kinds import is_embedded, is_source

_MARK = re.compile("«([^«»→]*)→([^«»]*)»")
FILE = None  # the file's own code

# Each has a suffix, code with `«old→new»`, and the symbols that change.
EDITS = [
    # Literals
    ("py", 'def f(): return "a« →»"', "f"),
    ("py", 'def f(): return f"{a}« →  »{b}"', "f"),
    ("py", 'def f(): return f"{a:« →»>5}"', "f"),
    ("py", 'def f(): return «→b»"a"', "f"),
    ("py", r'def f(): return «→r»"\n"', "f"),
    ("py", '''def f(): return """a«'→"»b"""''', "f"),
    ("py", 'def f():\n    return """a\n« →  »b"""', "f"),
    ("ts", "function f() { return `${a}« →  »${b}` }", "f"),
    ("ts", "function f() { return /a« →  »b/ }", "f"),
    ("ts", "type T = `a« →»${B}`", "T"),
    ("tsx", "function f() { return <p>a« →»<b/></p> }", "f"),
    ("jsx", "function f() { return <p>{a}« →\n»{b}</p> }", "f"),
    ("jsx", "function f() { return <p>a« →  »b</p> }", "f"),
    ("jsx", 'function f() { return <p a="b« →»"/> }', "f"),
    ("go", "package p\nfunc f() { g(`a« →»`) }", "f"),
    ("go", "package p\nfunc f() { g('« →\t»') }", "f"),
    ("java", "class A { char f() { return '« →\t»'; } }", "A.f"),
    ("java", 'class A { String f() { return """\n  a« →  »b"""; } }', "A.f"),
    ("cs", 'class A { string f() => @"a« →»"; }', "A.f"),
    ("cs", 'class A { string f() => $"{a}« →»{b}"; }', "A.f"),
    ("cs", 'class A { string f() => $"{a:d« →»M}"; }', "A.f"),
    ("cs", 'class A { string f() => """a« →»"""; }', "A.f"),
    ("rs", 'fn f() { println!("a« →»"); }', "f"),
    ("rs", 'fn f() { g(r#"a« →»"#); }', "f"),
    ("rs", 'fn f() { g(«→b»"a"); }', "f"),
    ("c", 'int f() { return g("a« →»"); }', "f"),
    ("c", '#define A g("a« →  »b")\n', "A"),
    ("cpp", 'int f() { return g(R"(a« →»)"); }', "f"),
    # Punctuation
    ("py", "def f(): return (1«,→»)", "f"),
    ("py", "def f(): return a[1«,→»]", "f"),
    ("py", "def f(): (a«,→») = b", "f"),
    ("py", "def f(): return «()→»", "f"),
    ("py", "def f(): return «(a + b)→a + b» * c", "f"),
    ("py", "def f():\n    if a:\n        b()\n    «    →»c()", "f"),
    ("js", "function f() { const [«,→» a] = b }", "f"),
    ("js", "function f() { for («a;;→;a;») b() }", "f"),
    ("ts", "type T = [A« |→,» B]", "T"),
    ("ts", "class A { constructor(private «readonly →»a) {} }", "A.constructor A.a"),
    ("go", "package p\nfunc f() { for «a();;→;a();» {} }", "f"),
    ("java", "class A { void f() { for («a();;→;;a()») {} } }", "A.f"),
    ("c", "void f() { for («a;;→;a;») {} }", "f"),
    ("rs", "fn f() { g([0«;→,» 5]) }", "f"),
    ("rs", "fn f() { g(vec![0«;→,» 5]) }", "f"),
    ("rs", "fn f() { g(«()→») }", "f"),
    ("rs", "fn f() { g()«;→» }", "f"),
    # One line
    ("js", "exports.f = (a) => a * «2→3»;", "f"),
    ("js", "module.exports.f = function () { return «2→3» };", "f"),
    ("js", "function A() {}\nA.prototype.f = function () { return «2→3» };", "A.f"),
    ("js", "exports.rate = «2→3»;", FILE),
    ("js", "const a = 1, b = «2→3»;", "b"),
    ("js", "const { a, b: c } = g(«2→3»);", "a c"),
    ("test.js", 'it.only("a", () => { g(«2→3») });', "a"),
    ("py", "a = b = «2→3»", "a b"),
    ("py", "a, b = g(«2→3»)", "a b"),
    ("c", "int *f(void) { return g(«2→3»); } int h(void) { return 1; }", "f"),
    ("cpp", "struct A { int f(); };\nint A::f() { return «2→3»; }", "A.f"),
    ("py", "class A:\n    def __init__(self):\n        self.a = «2→3»", "A.__init__"),
    # What stands around a symbol
    ("py", "«→@cache\n»def f(): pass", "f"),
    ("ts", "class A { @Get(«2→3») f() {} }", "A.f"),
    ("ts", "class A {\n  @Get(«2→3»)\n  f() {}\n}", "A.f"),
    ("rs", "«#[cfg(a)]\n→»fn f() {}\n«→#[cfg(a)]\n»fn g() {}", "f g"),
    ("ts", "«export →»function f() {}\n«→export »function g() {}", "f g"),
    ("java", "class A { «int→long» a, b; }", "A A.a A.b"),
    ("py", "class A:\n    «a→b»: int\n    «b→a»: int", "A"),
    ("py", "«→print(a)\n»a = 1\n«print(a)\n→»", FILE),
    ("c", "enum E {\n  A = «1→2»,\n  B,\n  C = 9\n};", "E.A E.B"),
    ("go", "package p\nconst (\n\tA = iota\n«→\t_\n»\tB\n)", "B _"),
    # Comments that are read
    ("go", "package p\n\n//go:embed «a→b».txt\nvar page string", "page"),
    ("go", "//go:build «linux→windows»\n\npackage p\nfunc f() {}", FILE),
    ("go", "package p\nfunc Example() {\n\t// Output:\n\t// «2→3»\n}", "Example"),
    ("go", 'package p\n\n// int a() { return «2→3»; }\nimport "C"', FILE),
    ("py", 'def f():\n    """\n    >>> f()\n    «2→3»\n    """', "f"),
    ("rs", "/// ```\n/// assert_eq!(f(), «2→3»);\n/// ```\n/// More.\n#[inline]\nfn f() {}", "<doctest>"),
    ("rs", "/**\n```\nassert_eq!(f(), «2→3»);\n```\n*/\nfn f() {}", "f"),
    ("ts", "// @vitest-environment «node→jsdom»\n\nfunction f() {}", FILE),
    # What the grammar is not shown
    ("cs", "class A { void f() {\n#if A\na();\n#elif «B→C»\nb();\n#endif\n} }", "A.f"),
    ("vue", "<template><p>«Yes→No»</p></template>\n<script>function f() {}</script>", FILE),
    # Imports
    ("ts", '«import "./polyfill";\n→»function f() {}', FILE),
    ("ts", 'import "./«a→b»";\nimport "./«b→a»";', FILE),
    ("ts", 'import * as a from "«a→b»";\nfunction f() { a.g() }\nfunction h() { h.a() }', "f", FILE),
    ("py", "«from . import signals\n→»def f(): pass", FILE),
    ("py", "«→from __future__ import annotations\n»def f(): pass", FILE),
    ("py", "from .«a→b» import *", FILE),
    ("py", "«→from gzip import open\n»def f(): open()\ndef g(): pass", "f"),
    ("py", "«→if TYPE_CHECKING: »import a\ndef f(): a.b()", "f", FILE),
    ("py", "def f():\n    «import a→pass»", "f"),
    ("go", 'package p\nimport (\n\t"os"\n«\t_ "image/png"\n→»)\nfunc f() { os.Exit(1) }', FILE),
    ("go", 'package p\nimport "«math→crypto»/rand"\nfunc f() { rand.Read(a) }\nfunc g() {}', "f", FILE),
    ("java", "import java.«util→sql».Date;\nclass A { void f() { new Date(1); } }", "A.f", FILE),
    ("rs", "use a::{b, «c→e»::D};\nfn f() { D::new(); }\nfn g() { b(); }", "f", FILE),
    ("py", "import a\n«import a.b\n→»def f(): a.b.c()", FILE),
    ("java", "import a.«b→c».*;\nclass A { int b, c; }", FILE),
    ("cs", "using «A→B»;\nclass C {}", FILE),
    ("c", '#include "«a→b».h"\nint f(void) { return h; }', FILE),
    # No change
    ("py", r"""def f(): return «'it\'s'→"it's"», «F'{a}'→f"{ a }"», a[1, 2«→,»]""", ""),
    ("py", "def f(): return a + «\\\n    →»b", ""),
    ("py", "from a import «b, c→(\n    c,\n    b,\n)»\ndef f(): b(c)", ""),
    ("py", "«→from a import b\n»def f(): «pass→b.c()»\ndef g(): pass", "f"),
    ("ts", 'import { «a, b→b, a» } from «\'c\'→"c";»\nconst d = [a, b«→,»]', ""),
    ("test.ts", 'it("a", () => {\n  b()\n})«→;»\nconst c = 1«→;»', ""),
    ("ts", "type T = «→\n  | »A | B\ninterface I { a: A«,→;\n» b: B }", ""),
    ("ts", "enum E {« →\n»A,« →\n»B«→,\n»}", ""),
    ("jsx", "function f() { return <p>«→\n  »a« →\n  »b«→\n»</p> }", ""),
    ("go", 'package p\nimport «"os"→(\n\t"os"\n)»\nfunc f() { os.Exit(1) }', ""),
    ("go", 'package p\n«→import "gopkg.in/yaml.v3"\n»func f() { «→yaml.Marshal(1)» }', "f"),
    ("c", "int f(void)« { →\n{\n  /* one */\n  »return 1;« →\n»}", ""),
    ("c", "#define A(b) g(b,« → \\\n  »1)\n", ""),
    ("cs", "class A {« →\n  /// <summary/>\n  »int f() { return 1;« →\n»} }", ""),
    ("java", "class A {« →\n  /** One. */\n  »int a = 1;« →\n»}", ""),
    ("rs", "«→/// One.\n»fn f() { g(a«→,»); h!(a, b«→,») }", ""),
]  # fmt: skip


def test_what_each_edit_changes(project):
    paths = [f"e{number}/a.{suffix}" for number, (suffix, *_) in enumerate(EDITS)]
    project.write({path: _MARK.sub(r"\1", edit[1]) + "\n" for path, edit in zip(paths, EDITS, strict=True)}).commit()
    project.write({path: _MARK.sub(r"\2", edit[1]) + "\n" for path, edit in zip(paths, EDITS, strict=True)})
    changes = project.index().diff().changes
    found = {path: {each.id.partition("::")[2] for each in changes if each.path == path} for path in paths}
    expected = [{name for part in parts for name in ([""] if part is FILE else part.split())} for _, _, *parts in EDITS]
    wrong = [
        (edit, found[path]) for path, edit, names in zip(paths, EDITS, expected, strict=True) if found[path] != names
    ]
    assert not wrong, "\n".join(map(str, wrong))


def mutations(path, code):
    """Each word of the code with another in its place, and each literal with one more blank."""
    parsing, todo = parsing_of(path), [parsing_of(path).parse(code)]
    while todo:
        node = todo.pop()
        (start, end), is_text = node.byte_range, re.search("content|fragment|literal|regex", node.type)
        if parsing.is_comment(node):
            continue
        todo += node.children
        if not node.child_count and code[start:end].isalnum():
            yield code[:start] + (b"7" if code[start:end].isdigit() else b"other") + code[start:]
        if not node.child_count and is_text and end - start > 2 and not code[start:end].isdigit():
            yield code[: start + 2] + b" " + code[start + 2 :]


@pytest.mark.parametrize("language", sorted({case.parent.name for case in CASES}))
def test_no_edit_of_one_token_goes_unseen(language):
    files = [each for case in CASES if case.parent.name == language for each in unpack(case).items()]
    edits = [
        (path, text, edited)
        for path, text in files[::3]
        if is_source(path) and not is_embedded(path)
        for edited in mutations(path, text.encode())
    ]
    assert len(edits) > 100
    unseen = []
    for path, text, edited in edits[:: max(1, len(edits) // 200)]:
        old, new = extract(path, text.encode()), extract(path, edited)
        before = Tokens(path, parsing_of(path).syntax_tree(text.encode()), old)
        after = Tokens(path, parsing_of(path).syntax_tree(edited), new)
        is_same = old.places.keys() == new.places.keys() and before.imports == after.imports
        if is_same and not any(before.differ(after, name) for name in old.places):
            unseen.append((path, set(edited.split(b"\n")) - set(text.encode().split(b"\n"))))
    assert unseen == []
