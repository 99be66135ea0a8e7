"""How each rule is drawn in this paper's figures."""

from typing import Any

from hdlss.papers.horikawa.trials import DISSIMILARITY, PLAIN, RULES, SKIP_SELF
from hdlss.report.charts.look import INK, MUTED, colour

BAYES, LINEAR = "Bayes rule", "linear rule"
LOOKS: dict[str, dict[str, Any]] = {
    RULES[PLAIN]: {"color": colour(5), "linestyle": "--"},
    RULES[DISSIMILARITY]: {"color": colour(0), "linestyle": "-"},
    RULES[SKIP_SELF]: {"color": colour(2), "linestyle": "-."},
    BAYES: {"color": INK, "linestyle": ":", "linewidth": 1.2},
    LINEAR: {"color": MUTED, "linestyle": "-", "linewidth": 0.8},
}
CLASS_LOOKS: dict[str, dict[str, Any]] = {
    "C1": {"color": MUTED, "marker": "o", "markerfacecolor": "none", "linestyle": "none"},
    "C2": {"color": INK, "marker": "^", "linestyle": "none"},
}
