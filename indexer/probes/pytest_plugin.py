"""Loaded into the user's pytest, which catches every exception: a test's failure then stops as an uncaught one."""


def pytest_exception_interact(call) -> None:  # noqa: ANN001  # pyright: ignore[reportMissingParameterType]
    import sys

    # A pytest that the user's tests start in their turn is not under the debugger.
    if (debugpy := sys.modules.get("debugpy")) and call.excinfo:
        debugpy.trigger_exception_handler(call.excinfo.value, as_uncaught=False)
