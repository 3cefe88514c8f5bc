"""Loaded into the user's pytest, which catches every exception: a test's failure then stops as an uncaught one."""


def pytest_exception_interact(call) -> None:  # noqa: ANN001  # pyright: ignore[reportMissingParameterType]
    import sys

    # A pytest that the user's tests start in their turn is not under the debugger.
    if (debugpy := sys.modules.get("debugpy")) and call.excinfo:
        error = call.excinfo.value
        cause = error.__cause__ if call.when == "collect" else None  # pytest wraps a failed import
        debugpy.trigger_exception_handler(cause or error, as_uncaught=False)
