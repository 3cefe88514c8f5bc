from . import FUNCTIONS, MEMBERS, MODULES, TYPES

MANIFESTS = {
    "a/A.csproj": '<Project><ItemGroup><Using Include="Q" /></ItemGroup></Project>',
    "b/B.csproj": "<Project/>",
}


def random_file(pick):
    def kind():
        return pick([pick(TYPES), pick(TYPES), f"{pick('PQ')}.{pick(TYPES)}", f"List<{pick(TYPES)}>"])

    def member():
        name, use = pick(MEMBERS), pick([*MEMBERS, *FUNCTIONS])
        return pick(
            [
                f"public virtual {kind()} {name}({kind()} x) => x.{use}(this).{pick(MEMBERS)}({use}(x));",
                f"public override {kind()} {name}({kind()} x) => new {kind()}().{use}(x);",
                f"{kind()} {pick(TYPES)}.{name}({kind()} x) => x.Select(y => y.{use}(y)).First();",
                f"[{pick(['Fact', 'SetUp'])}] public void {name}() {{ {use}(new {pick(TYPES)}()); }}",
                f"public {kind()} {name} {{ get; }} = new();",
                f"public class {pick(TYPES)} {{ }}",
            ]
        )

    lines = [
        pick(["", f"using {pick('PQ')};", f"global using {pick('PQ')};", f"global using static {pick('PQ')}.Tools;"]),
        pick(["", "namespace P;", "namespace Q;", "namespace P.Q;"]),
        f"{pick(['class', 'partial class', 'interface'])} {pick(TYPES)} {pick(['', f': {kind()}'])} {{",
        *(member() for _ in range(3)),
        "}",
        f"static partial class Tools {{ public static {kind()} {pick(FUNCTIONS)}"
        f"({pick(['', f'this {kind()} it, '])}{kind()} x) => x.{pick(MEMBERS)}(x); }}",
    ]
    return f"{pick('ab')}/{pick(MODULES)}{pick(['', '', 'Tests'])}.cs", "\n".join(lines) + "\n"
