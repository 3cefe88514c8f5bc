"""C and C++ count a call's arguments, and match an override by the types of its parameters."""

from ..base.calling import Calling


class CppCalling(Calling):
    canary = "typedef char impact_canary[-1];"
    infers_results = True


CALLING = CppCalling()
