"""Where imports lead in projects that are laid out or saved in less usual ways."""

import json

import pytest
from refactored import check

PAD = "export function pad() {}\n"


def callers(project, files, symbol="pad"):
    return {each.site.path for each in project.write(files).index().export() if _is_sure_call(each, symbol)}


def _is_sure_call(edge, symbol):
    is_meant = symbol in (edge.target.name, edge.target.id)
    return is_meant and edge.kind == "call" and edge.confidence > 0.8


@pytest.mark.parametrize(
    ("path", "text", "module"),
    [
        ("vite.config.ts", 'export default { resolve: { alias: { "@": "/common" } } };', "@/pad"),
        (
            "vite.config.ts",
            "const alias = { x: `${__dirname}/common` };\nexport default { resolve: { alias } };",
            "x/pad",
        ),
        ("vitest.config.mts", 'export default { alias: [{ find: /^~(.+)/, replacement: r("./common/$1") }] };', "~pad"),
        ("rollup.config.js", 'alias({ alias: [{ find: "x", replacement: "./common" }] });', "x/pad"),
        (
            "webpack.config.js",
            'const lib = path.resolve(__dirname, "common");\nmodule.exports = { alias: { Pad$: lib + "/pad.js" } };',
            "Pad",
        ),
        ("build/webpack.base.js", 'module.exports = { resolve: { alias: { x: fromRoot("common") } } };', "x/pad"),
        ("config/webpack.js", 'c.resolve.alias = { x: path.join(__dirname, "..", "common") };', "x/pad"),
        ("svelte.config.js", 'export default { kit: { alias: { "$x/*": "common/*" } } };', "$x/pad"),
        (
            "jest.config.js",
            r'module.exports = { moduleNameMapper: { "^x/(.*)\\.js$": "<rootDir>/common/$1" } };',
            "x/pad.js",
        ),
        ("jest.config.json", '{"rootDir": "common", "moduleNameMapper": {"^x/(.*)": ["<rootDir>/$1"]}}', "x/pad"),
        ("package.json", '{"_moduleAliases": {"@x": "common"}}', "@x/pad"),
        ("package.json", '{"imports": {"#x/*": {"types": "./none/*.d.ts", "default": "./common/*.js"}}}', "#x/pad"),
        ("package.json", '{"dependencies": {"x": "link:./common"}}', "x/pad"),
        ("deno.jsonc", '{\n  // ours\n  "imports": {"x/": "./common/"}\n}', "x/pad.js"),
    ],
)
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_an_alias(project, path, text, module, saved):
    main = f'import {{ pad }} from "{module}";\npad();\n'
    files = {path: saved(text + "\n"), "common/pad.js": PAD, "old/pad.js": PAD, "src/main.js": main}
    assert callers(project, files, "common/pad.js::pad") == {"src/main.js"}


def test_an_alias_counts_only_in_a_configuration_of_the_same_package(project):
    main = 'import { pad } from "x/pad";\npad();\n'
    aliases = 'export default { alias: { x: "../common" } };\n'
    files = {"common/pad.js": PAD, "a/vite.config.js": aliases, "b/options.js": aliases}
    files |= {f"{name}/{file}": text for name in "ab" for file, text in (("package.json", "{}"), ("main.js", main))}
    assert callers(project, files) == {"a/main.js"}
    assert callers(project, {"a/vite.config.js": aliases.replace("x:", "y:")}) == set()


def test_a_mapper_that_backtracks_without_end_costs_only_itself(project):
    mappers = {"^(a|a|aa)+$": "<rootDir>/none", "[": "<rootDir>/none", "^a+!/(.*)": "<rootDir>/common/$1"}
    main = f'import {{ pad }} from "{"a" * 80}!/pad";\npad();\n'
    files = {"package.json": json.dumps({"jest": {"moduleNameMapper": mappers}}), "common/pad.js": PAD, "main.js": main}
    assert callers(project, files) == {"main.js"}


def test_a_member_of_a_pnpm_workspace_beats_its_namesake(project):
    files = {
        "pnpm-workspace.yaml": "packages:\n  # ours\n  - 'packages/*'\n  - '!packages/demo'\ncatalog:\n  - example\n",
        "main.ts": 'import { pad } from "text";\npad();\n',
    }
    for folder in ("example", "packages/demo", "packages/text"):
        files |= {f"{folder}/package.json": '{"name": "text"}', f"{folder}/index.ts": PAD}
    assert callers(project, files, "packages/text/index.ts::pad") == {"main.ts"}


@pytest.mark.parametrize("files", [("pad.js", "pad.d.ts"), ("pad.ios.ts", "pad.android.ts")])
def test_a_specifier_leads_to_each_file_that_may_be_meant(project, files):
    project.write({path: "export declare function pad(): void;\n" if ".d." in path else PAD for path in files})
    index = project.write({"main.ts": 'import { pad } from "./pad";\npad();\n'}).index()
    assert {each.target.path for each in index.export() if each.kind == "call" and each.confidence >= 0.5} == set(files)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("setup.py", 'setup(package_dir={"text": "code/text"})\n'),
        ("setup.cfg", "[options]\npackage_dir =\n    text = code/text\n"),
        ("pyproject.toml", '[tool.hatch.build]\nsources = ["code"]\n'),
        ("pyproject.toml", '[tool.scikit-build.wheel.packages]\ntext = "code/text"\n'),
        (".pytest.toml", '[pytest]\npythonpath = ["code"]\n'),
        (".pytest.ini", "[pytest]\npythonpath = code\n"),
    ],
)
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_root_of_python(project, path, text, saved):
    files = {f"{folder}/text/__init__.py": "def pad(): ...\n" for folder in ("code", "old")}
    files |= {path: saved(text), "main.py": "from text import pad\npad()\n"}
    assert callers(project, files, "code/text/__init__.py::pad") == {"main.py"}


def test_a_replacement_in_a_workspace_of_go(project):
    files = {
        "go.work": b"go 1.22\r\nuse ./app\r\nreplace (\r\n\texample.org/text v1.0.0 => ./fork // patched\r\n)\r\n",
        "app/go.mod": "module example.com/app\n",
        "app/main.go": 'package main\nimport "example.org/text"\nfunc main() { text.Pad() }\n',
        "fork/go.mod": "module example.com/fork\n",
        "fork/text.go": "package text\nfunc Pad() {}\n",
    }
    assert callers(project, files, "Pad") == {"app/main.go"}


def test_suffixes_in_upper_case(project):
    files = {
        "PAD.H": "namespace text { inline void pad() {} }\n",
        "MAIN.C": '#include "PAD.H"\nint main() { text::pad(); }\n',
        "Pad.TS": PAD,
        "Main.Tsx": 'import { pad } from "./Pad.TS";\nconst a = <b>{pad()}</b>;\n',
        "PadTests.CS": "class PadTests { void pad() {} [Fact] void Pads() { pad(); } }\n",
    }
    assert callers(project, files) == {"MAIN.C", "Main.Tsx", "PadTests.CS"}
    assert project.index().status().problems == []
    assert [each.path for each in project.index().tests("PadTests.pad").tests] == ["PadTests.CS"]


def test_the_type_of_a_module_as_a_type_argument(project):
    main = """
        declare function load<T>(path: string): Promise<T>;
        const text = await load<typeof import("./pad")>("./pad");
        text.pad();
    """
    assert callers(project, {"pad.ts": PAD, "main.ts": main}) == callers(project, {}, "load") == {"main.ts"}


def test_renaming_follows_the_names_in_format_strings_of_rust(project):
    text = """
        const «WIDE→N»: usize = 8;
        fn show(digits: usize) {
            println!("{0:>«WIDE→N»$.digits$} {:.«WIDE→N»$}", 1.0);
            log::info!(target: "app", "{«WIDE→N»}");
        }
    """
    check(project, {"src/main.rs": text}, lambda index: index.rename("WIDE", "N"))


def test_renaming_a_parameter_follows_it_into_a_precision(project):
    text = 'fn show(«digits→n»: usize) { println!("{:.«digits→n»$}", 1.0); }\n'
    check(project, {"src/main.rs": text}, lambda index: index.signature("show", rename={"digits": "n"}))
