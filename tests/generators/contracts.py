"""Files of every kind that offers or uses a name across languages. The words are few, so that they often meet."""

MANIFESTS = {"go.mod": "module example.com/x\n"}


def random_file(pick):
    def word():
        return pick(["cart", "item"])

    def kind():
        return word().title()

    name, variable = pick("ab"), word().upper()
    return pick(
        [
            (
                f"{name}.proto",
                f'syntax = "proto3";\npackage shop;\nmessage {kind()} {{\n{kind()} {word()} = 1;\n}}\n'
                f"service Shop {{\nrpc Get{kind()}({kind()}) returns ({kind()});\n}}\n",
            ),
            (
                f"{name}/{name}.go",
                'package a\nimport "example.com/x/shoppb"\ntype S struct{ shoppb.UnimplementedShopServer }\n'
                f"func (S) Get{kind()}(c shoppb.ShopClient) {{\n_ = c.Get{kind()}().{kind()}\n"
                f'bus.Publish("{word()}")\nos.Getenv("{variable}")\n}}\n',
            ),
            (f"{name}.graphql", f"type Query {{\n{word()}: {kind()}\n}}\ntype {kind()} {{\n{word()}: Int\n}}\n"),
            (
                f"{name}.yaml",
                f"openapi: 3.0.0\npaths:\n  /{word()}:\n    get: {{operationId: get{kind()}}}\n"
                f"components:\n  schemas:\n    {kind()}:\n      properties: {{{word()}: {{}}}}\n",
            ),
            (
                f"{name}.ts",
                f'import {{ base }} from "./{pick("ab")}";\nexport const base = "/{word()}";\n'
                f"export const a = () => fetch(base) && process.env.{variable};\n"
                f"export const b = gql`{{ {word()} {{ {word()} }} }}`;\n"
                f"export const resolvers = {{ Query: {{ {word()}() {{}} }} }};\n"
                f"export const c = (bus, {word()}) => bus.subscribe('{word()}', a) && {word()}.{word()};\n",
            ),
            (
                f"{name}.py",
                f'@app.get("/{word()}")\ndef a(db):\n    db.execute("SELECT {word()} FROM {word()}")\n'
                f'class {kind()}:\n    __tablename__ = "{word()}"\n    {word()} = Column()\n',
            ),
            (
                f"migrations/{pick('123')}_{name}.sql",
                f"CREATE TABLE {word()} (cart INT, item INT);\nALTER TABLE {word()} DROP COLUMN {word()};\n",
            ),
            (f"{name}.env", f"{variable}=1\n"),
        ]
    )
