"""Random files of each language. They share a few names, so that they use each other."""

TYPES, MEMBERS, FUNCTIONS, MODULES = ["A", "B", "C", "D"], ["run", "stop", "part"], ["make", "use", "relay"], "mnop"
