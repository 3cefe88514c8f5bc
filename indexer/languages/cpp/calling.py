"""C and C++ count a call's arguments, and match an override by the types of its parameters."""

import re

from ..base.calling import Calling


class CppCalling(Calling):
    canary = "typedef char impact_canary[-1];"
    infers_results = True
    grants_access = re.compile(r"\bfriend\b|FRIEND")


CALLING = CppCalling()
