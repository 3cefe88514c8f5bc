from . import FUNCTIONS, MEMBERS, MODULES, TYPES


def random_file(pick):
    def kind():
        return pick(["", "", "a::"]) + pick(TYPES)

    def parameters():
        return pick(["", f"{kind()}* x", f"{kind()}* x, int y"])

    def body():
        return f"{{ return {pick([*FUNCTIONS, *MEMBERS])}(x)->{pick(MEMBERS)}(); }}"

    declarations = [
        f"struct {pick(TYPES)} : {kind()} {{ {pick(['', 'virtual '])}{kind()}* {pick(MEMBERS)}({parameters()}); }};",
        f"struct {pick(TYPES)} {{ {kind()}* {pick(MEMBERS)}({parameters()}) {body()} }};",
        f"{kind()}* {pick(TYPES)}::{pick(MEMBERS)}({parameters()}) {body()}",
        f"{kind()}* {pick(FUNCTIONS)}({parameters()});",
        f"{pick(['', 'static '])}{kind()}* {pick(FUNCTIONS)}({parameters()}) {body()}",
        f"#define {pick(FUNCTIONS)}(x) {pick(FUNCTIONS)}(x)",
        f"typedef {kind()} {pick(TYPES)};",
        f"using a::{pick(FUNCTIONS)};",
        f"void {pick(FUNCTIONS)}({kind()}* x) {{ x->{pick(MEMBERS)} = {pick(FUNCTIONS)}; *x == *x; }}",
        f"struct {pick(TYPES)} {{ void (*{pick(MEMBERS)})(int); }} table = {{ {pick(FUNCTIONS)} }};",
        f"bool operator==({kind()}& x, {kind()}& y) {body()}",
        f"TEST_F({pick(TYPES)}, Works) {body()}",
    ]
    lines = [
        *(f'#include "{pick(["", "a/", "b/"])}{pick(MODULES)}.h"' for _ in range(2)),
        pick(["", "using namespace a;"]),
        pick(['extern "C" {', 'extern "C" {', "namespace a {", "namespace {"]),
        *(pick(declarations) for _ in range(5)),
        "}",
    ]
    return f"{pick('ab')}/{pick(MODULES)}{pick(['.h', '.h', '.cc', '_test.cc'])}", "\n".join(lines) + "\n"
