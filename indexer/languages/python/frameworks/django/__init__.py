"""Django, and Django REST framework. Each module is a framework of its own."""

from . import commands, forms, lookups, models, settings, signals, urls, views

FRAMEWORKS = [each.FRAMEWORK for each in (urls, models, lookups, forms, views, settings, signals, commands)]
