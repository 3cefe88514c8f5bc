from . import FUNCTIONS, MEMBERS, MODULES, TYPES


def random_file(pick):
    def expression():
        start = pick([f"new {pick(TYPES)}()", f"{pick(FUNCTIONS)}(new {pick(TYPES)}())", "x", f"{pick(FUNCTIONS)}(x)"])
        return start + pick(["", f".{pick(MEMBERS)}()", f".{pick(MEMBERS)}().{pick(MEMBERS)}()"])

    lines = [f'import {{ {pick(TYPES)}, {pick(FUNCTIONS)} }} from "./{pick(MODULES)}";' for _ in range(2)]
    lines += [
        f'export * from "./{pick(MODULES)}";',
        f"export interface {pick(TYPES)} {{ {pick(MEMBERS)}(): {pick(TYPES)}; }}",
    ]
    lines += [
        f"export class {pick(TYPES)} {pick(['', f'extends {pick(TYPES)}'])} {{\n  {pick(MEMBERS)}(x?) {{ return {expression()}; }}\n}}",
        f"export function {pick(FUNCTIONS)}(x{pick(['', f': {pick(TYPES)}'])}) {{ return {expression()}; }}",
        f'it("works", () => {expression()});',
    ]
    return pick(MODULES) + pick([".ts", ".ts", ".test.ts", "/index.ts"]), "\n".join(lines) + "\n"
