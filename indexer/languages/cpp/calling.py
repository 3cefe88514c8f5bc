"""C and C++ count a call's arguments, and match an override by the types of its parameters."""

from ..base.calling import Calling


class CppCalling(Calling):
    infers_results = True


CALLING = CppCalling()
