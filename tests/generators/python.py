from . import FUNCTIONS, MEMBERS, MODULES, TYPES


def random_file(pick):
    def expression():
        start = pick([f"{pick(TYPES)}()", f"{pick(FUNCTIONS)}({pick(TYPES)}())", "x", "x", f"{pick(FUNCTIONS)}(x)"])
        return start + pick(["", f".{pick(MEMBERS)}()", f".{pick(MEMBERS)}().{pick(MEMBERS)}()", ".held"])

    imports = [
        pick([f"from {pick(MODULES)} import {pick(TYPES + FUNCTIONS)}", f"from {pick(MODULES)} import *"])
        for _ in range(4)
    ]
    classes = [
        f"class {pick(TYPES)}({pick(['', pick(TYPES), f'{pick(TYPES)}, {pick(TYPES)}'])}):\n"
        f"    def {pick(MEMBERS)}(self, x=None){pick(['', f' -> {pick(TYPES)}'])}:\n"
        f"        self.held = {expression()}\n"
        f"        return {pick([expression(), 'self', f'self.{pick(MEMBERS)}()', f'super().{pick(MEMBERS)}()'])}"
        for _ in range(2)
    ]
    functions = [
        f"def {pick([*FUNCTIONS, 'test_it'])}(x{pick(['', f': {pick(TYPES)}'])}):\n    return {expression()}"
        for _ in range(2)
    ]
    return f"{pick(['', '', 'tests/test_', 'src/'])}{pick(MODULES)}.py", "\n".join(imports + classes + functions) + "\n"
