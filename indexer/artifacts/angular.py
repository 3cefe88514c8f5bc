"""The template of an Angular component, in a file of its own."""

from ..channels import templates
from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from ..languages.base.page import Page
from ..languages.typescript.frameworks.angular_templates import COMPONENT, AngularTemplate


def read(name: str, text: str) -> FileFacts:
    builder = FactsBuilder()
    AngularTemplate(Page(builder, text), templates.variable(builder, COMPONENT)).read_all()
    return builder.finish()
