from . import FUNCTIONS, MEMBERS, TYPES

MANIFESTS = {
    "a/pom.xml": "<project><artifactId>a</artifactId></project>\n",
    "b/pom.xml": "<project><artifactId>b</artifactId><dependencies><artifactId>a</artifactId></dependencies></project>\n",
}


def random_file(pick):
    def kind():
        return pick([*TYPES, f"{pick('pq')}.{pick(TYPES)}", f"java.util.List<{pick(TYPES)}>", "T"])

    name, package = pick(TYPES), pick("pq")
    imported = f"{pick('pq')}.{pick(TYPES)}"
    lines = [
        f"package {package};",
        pick(["", f"import {imported};", f"import {pick('pq')}.*;", f"import static {imported}.*;"]),
        f"{pick(['', '@Service '])}{pick(['class', 'interface'])} {name}<T> {pick(['', f'extends {kind()}'])} {{",
        pick([f"@Autowired {kind()} {pick(MEMBERS)};", f"class {pick(TYPES)} {{}}", f"{name}({kind()} x) {{}}"]),
        *(
            f"{pick(['', '@Test', '@BeforeEach', 'private'])} {kind()} {pick(MEMBERS)}({kind()} x) "
            f"{{ return {pick(['x.', '', 'super.', f'{pick(MEMBERS)}.'])}{pick(MEMBERS)}({pick(['x', 'null', 'this'])}); }}"
            for _ in range(2)
        ),
        f"static {kind()} {pick(FUNCTIONS)}({kind()} x) {{ x.forEach(y -> y.{pick(MEMBERS)}(new {pick(TYPES)}(x)));",
        f"return {pick(FUNCTIONS)}(x).{pick(MEMBERS)}(x); }} }}",
    ]
    return f"{pick('ab')}/src/{pick(['main', 'main', 'test'])}/java/{package}/{name}.java", "\n".join(lines) + "\n"
