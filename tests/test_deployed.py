"""`--fail-on api`, for what would break a client that is deployed already."""

import pytest
from marked import judged

PROTO = 'syntax = "proto3";\npackage a;\nmessage M {{ {} }}\n'
GRAPHQL = "type Query {{ {} }}\ninput In {{ a: Int }}\n"
OPENAPI = 'openapi: 3.0.0\npaths:\n  /a:\n    post: {{ requestBody: {{ content: {{ json: {{ schema: {{ $ref: "#/components/schemas/A" }} }} }} }}{} }}\ncomponents:\n  schemas:\n    A: {{ {} }}\n'
RESPONSE = 'openapi: 3.0.0\npaths:\n  /a:\n    get: {{ responses: {{ "200": {{ content: {{ json: {{ schema: {{ {} }} }} }} }} }} }}\n'
FLASK = 'from flask import Flask\napp = Flask("a")\n@app.{}\ndef _a(**captured): ...\n'
CHANGES = [
    ("a.proto", PROTO.format("«string a = 1;→»"), ["removed"]),
    ("a.proto", PROTO.format("«string a = 1;→reserved 1 to 3;»"), []),
    ("a.proto", PROTO.format("«string a = 1;→string b = 1;»"), ["field-number"]),
    ("a.proto", PROTO.format("string a = «1→2»;"), ["field-number"]),
    ("a.proto", PROTO.format("«reserved 1;→string a = 1;»"), ["field-number", "reservation"]),
    ("a.proto", PROTO.format("«int32→int64» a = 1; «→optional» bool b = 2; «M→.a.M» c = 3; «→bool d = 4;»"), []),
    ("a.proto", PROTO.format("«int32→string» a = 1;"), ["declaration"]),
    ("a.proto", PROTO.format("«→repeated» int32 a = 1;"), ["declaration"]),
    ("a.proto", PROTO.format("«int32 a = 1;→oneof b { int32 a = 1; }»"), ["declaration"]),
    ("a.proto", PROTO.format("enum E { A = 0; «B = 1;→» }"), ["removed"]),
    ("a.proto", PROTO.format("") + "service S { «rpc A(M) returns (M);→» }", ["removed"]),
    ("a.proto", PROTO.format("") + "service S { rpc A(M) returns («→stream» M); }", ["declaration"]),
    ("a.proto", PROTO.format("").replace("package a", "package «a→b»"), ["package"]),
    ("a.graphql", GRAPHQL.format("a: Int «b: Int→»"), ["removed"]),
    ("a.graphql", GRAPHQL.format("a: «[Int]→[Int!]!» b(c: «Int!→Int»«→, d: Int! = 1»): Int"), []),
    ("a.graphql", GRAPHQL.format("a: «Int!→Int»"), ["declaration"]),
    ("a.graphql", GRAPHQL.format("a(b: In«→, c: Int!»): Int"), ["requirement"]),
    ("a.yaml", OPENAPI.format("", "properties: { a: {}«, b: {}→» }"), ["removed"]),
    ("a.yaml", OPENAPI.format("", "properties: { a: {} }«→, required: [a]»"), ["requirement"]),
    ("a.yaml", OPENAPI.format("«→, parameters: [{ name: q, in: query, required: true }]»", ""), ["parameter-required"]),
    ("a.yaml", OPENAPI.format("", "").replace("post", "«post→put»"), ["removed"]),
    ("a.yaml", OPENAPI.format(", operationId: «a→b»", "properties: { a: {}«→, b: {}» }"), []),
    ("a.yaml", OPENAPI.format("", "properties: { a: { type: «string→integer» } }"), ["parameter-type"]),
    ("a.yaml", OPENAPI.format("", "properties: { a: { type: «integer→number» } }"), []),
    ("a.yaml", OPENAPI.format("", "properties: { a: {} }").replace('/A"', '/«A→B»"').replace(" A:", " «A→B»:"), []),
    ("a.yaml", RESPONSE.format("«type: object→type: array»"), ["result-type"]),
    ("a.yaml", RESPONSE.format("properties: { a: {}«, b: {}→» }"), ["removed"]),
    ("a.yaml", RESPONSE.format("«properties: { a: {} }→allOf: [{ properties: { a: {} } }]»"), []),
    ("a.graphql", GRAPHQL.format("a: U") + "type A { a: Int } union U = A «| Query→»", ["declaration"]),
    ("app/api/a/route.ts", "export function GET() {}\n«export function POST() {}→»", ["removed"]),
    ("_a.py", FLASK.format('get("/«a→b»")'), ["removed"]),
    ("_a.py", FLASK.format('route("/a", methods=["GET"«, "POST"→»])'), ["removed"]),
    ("_a.py", FLASK.format('route("/a/<«a→int:b»>", methods=["GET"«→, "POST"»])'), []),
]


@pytest.mark.parametrize(("path", "text", "kinds"), CHANGES)
def test_changes_of_a_contract(project, path, text, kinds):
    diff, _ = judged(project, {path: text}, api=True)
    assert [each.kind for each in diff.api.breaks] == kinds, diff.api.breaks


def test_a_message_may_move_to_another_file(project):
    files = {
        "a.proto": PROTO.format("N n = 1;") + "«message N { int32 a = 1; }→»",
        "b.proto": "«→package a; message N { int32 a = 1; }»",
    }
    diff, _ = judged(project, files, api=True)
    assert (diff.verdict, diff.api.breaks) == ("clean", [])


@pytest.mark.parametrize(("column", "code"), [("a", 1), ("b", 0)])
def test_the_old_code_must_do_without_a_column_that_is_dropped(project, column, code):
    files = {
        "m/1.sql": "CREATE TABLE t (a INT, b INT, c INT);",
        "m/2.sql": f"«→ALTER TABLE t DROP COLUMN {column};»",
        "_a.py": '_A = "SELECT «a→c» FROM t"\n',
    }
    assert judged(project, files)[0].verdict == "clean"
    project.run("diff", "--fail-on", "api", code=code)
