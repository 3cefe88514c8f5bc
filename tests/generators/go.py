from . import FUNCTIONS, MEMBERS, MODULES, TYPES

MANIFESTS = {"go.mod": "module example.com/x\n"}


def random_file(pick):
    def kind():
        return pick([pick(TYPES), f"other.{pick(TYPES)}"])

    lines = [
        f'package {pick(["a", "a", "b"])}\nimport other "example.com/x/{pick("ab")}"',
        pick(
            [
                f"type {pick(TYPES)} struct {{ {kind()} }}",
                f"type {pick(TYPES)} interface {{ {pick(MEMBERS)}() {kind()} }}",
            ]
        ),
        *(f"func (x {pick(TYPES)}) {pick(MEMBERS)}() {kind()} {{ return x.{pick(MEMBERS)}() }}" for _ in range(2)),
        f"func {pick([*FUNCTIONS, 'TestIt'])}(x {kind()}) {kind()} {{ return {pick(FUNCTIONS)}(x).{pick(MEMBERS)}() }}",
    ]
    return f"{pick('ab')}/{pick(MODULES)}{pick(['', '', '_test'])}.go", "\n".join(lines) + "\n"
