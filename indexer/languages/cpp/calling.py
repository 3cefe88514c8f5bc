"""C and C++ count a call's arguments, and match an override by the types of its parameters."""

from __future__ import annotations

import re

from ..base.calling import Calling, check_count, check_erased_types

CALLING = Calling(check_count, check_erased_types, lambda name: False, re.compile("(?!)"), infers_results=True)
