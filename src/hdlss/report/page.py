"""Self-contained HTML pages, and the figures and tables that go on them."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hdlss import __version__
from hdlss.errors import counted
from hdlss.report import names, text
from hdlss.wording import numbers


@dataclass(frozen=True)
class Exhibit:
    """A figure on a page; `name` is also that of its SVG file."""

    name: str
    title: str
    caption: str
    svg: str
    wide: bool = False


def render(template: str, package: str = __package__, **values: Any) -> str:
    """Fill a template from the ``templates`` folder of `package`; all values are escaped.

    A template may extend ``base.html`` and import ``parts.html``.
    """
    return _environment(package).get_template(template).render(version=__version__, **values)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else text.visible(value),
    )
    formats = (numbers.percent, numbers.percent_range, numbers.decimal, numbers.p_equals, counted)
    environment.filters.update({format_.__name__: format_ for format_ in formats})
    environment.filters.update(last_rank=names.last_rank, visible=text.visible)
    return environment
