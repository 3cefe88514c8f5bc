"""Diffs made by hand, for the tests of what formats and posts them."""

import msgspec

import impact

BASE, HEAD = "b" * 40, "a" * 40
TOTAL = "shop/cart.py::Cart.total"


def change(**fields):
    usual = {"id": TOTAL, "name": "Cart.total", "change": "signature", "kind": "method", "path": "shop/cart.py", "line": 2}  # fmt: skip
    usual |= {"signature": "total(self, currency)", "previous_id": None, "previous_signature": "total(self)"}
    return impact.Change(**usual | fields)


def broken(**fields):
    usual = {"path": "shop/checkout.py", "line": 5, "symbol": TOTAL, "source": "shop/checkout.py::place_order"}
    usual |= {"rule": "missing-argument", "reason": "`total()` now needs `currency`", "confidence": 0.99}
    return impact.Break(**usual | {"text": "amount = cart.total()"} | fields)


def doubted(**fields):
    usual = {"path": "templates/order.html", "line": 3, "reason": "`total` is named in a template", "symbol": TOTAL}
    return impact.Unverified(**usual | {"text": "{{ cart.total }}"} | fields)


def dependent(**fields):
    usual = {"id": "shop/mail.py::send", "name": "send", "path": "shop/mail.py", "line": 1, "kind": "call", "depth": 1}
    usual |= {"site": impact.Site(path="shop/mail.py", line=3), "confidence": 0.9, "score": 0.9, "via": []}
    return impact.Affected(**usual | {"through": None, "entry_point": None, "text": "", "cause": TOTAL} | fields)


def found_test(name="test_total", path="tests/test_cart.py"):
    return impact.Test(id=f"{path}::{name}", symbol=f"{path}::{name}", path=path, line=4, score=1.0)


def empty(**fields):
    lists = {each.name: [] for each in msgspec.structs.fields(impact.Diff)}
    return impact.Diff(**lists | {"scope": "some", "base": BASE, "head": HEAD, "omitted": 0, "api": None} | fields)


def breaking(**fields):
    via = [TOTAL, "shop/checkout.py::place_order"]
    entry = impact.EntryPoint(id="shop/api.py::create", name="POST /orders", path="shop/api.py", line=10, score=1, via=via)  # fmt: skip
    usual = {"changes": [change()], "breaks": [broken()], "dependents": [dependent()], "entry_points": [entry]}
    usual |= {"tests": [found_test()], "owners": [impact.Owner(name="@acme/web", paths=["shop/api.py"])]}
    return empty(**usual | fields)


def filled_with(text):
    """Every field of every list holds the text."""
    site, other = impact.Site(path=text, line=1), f"{text}::{text}2"
    use = broken(path=text, symbol=text, source=other, rule=text, reason=f"`{text}` now needs {text}", text=text)
    names = ("id", "name", "change", "kind", "path", "signature", "previous_id", "previous_signature")
    return empty(
        changes=[change(**dict.fromkeys(names, text))],
        breaks=[use, broken(reason=text)],
        uncertain=[use],
        unverified=[
            doubted(path=text, line=use.line, reason=use.reason, symbol=text, text=text),
            *(doubted(path=f"{text}{n}", line=None, reason=text, symbol=None, text="") for n in range(4)),
        ],
        widened=[impact.Widening(path=text, reason=text)] * 4,
        dependents=[dependent(id=f"{text}3", name=text, path=text, site=site, via=[other], cause=text)],
        entry_points=[impact.EntryPoint(id=f"{text}4", name=text, path=text, line=1, score=1, via=[text])] * 4,
        tests=[found_test(text, text)],
        untested=[text],
        not_analysed=[impact.Problem(path=text, reason=text)],
        owners=[impact.Owner(name=text, paths=[text])],
        notes=[text],
    )


# Renaming `weight` breaks nothing that can be told, but the template may use it.
TEMPLATED = {
    "parcel.py": "class Parcel:\n    def weight(self):\n        return 1\n",
    "templates/label.hbs": "<h1>Label</h1>\n<b>{{ parcel.weight }}</b>\n",
}
