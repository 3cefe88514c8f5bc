"""C# binds arguments by position and by name, and matches an override by the types of its parameters."""

from ...facts import ParameterKind
from ..base.calling import Callee, Calling, Fault, Invocation, lacking, listed, surplus


class CSharpCalling(Calling):
    canary = 'class ImpactCanary { int canary = ""; }'
    awaiters = frozenset(
        {"Wait", "Result", "GetAwaiter", "ConfigureAwait", "ContinueWith", "WhenAll", "WhenAny", "Add"}
    )
    checks_types = True

    def check_call(self, now: Callee, before: Callee, invocation: Invocation) -> Fault | None:
        call, name = invocation.call, f"`{now.name}()`"
        count, keywords = len(call.arguments), [keyword for keyword, _ in call.keywords]
        if count > len(now.positional) and not now.signature.has(ParameterKind.REST):
            return surplus(now, before, count)
        if unknown := [each for each in keywords if all(each != one.name for one in now.parameters)]:
            return Fault("unknown-keyword", f"{name} no longer takes {listed(unknown)}")
        if twice := [each.name for each in now.positional[:count] if each.name in keywords]:
            return Fault("surplus-argument", f"{name} now gets {listed(twice)} twice, by position and by name")
        missing = [each for each in now.parameters[count:] if not each.optional and each.name not in keywords]
        return lacking(now, before, missing) if missing else None


CALLING = CSharpCalling()
