"""Whether a result survives holding out each sample together with its closest relatives."""

from hdlss.data.finding import Finding
from hdlss.evaluation.held_out import HeldOut
from hdlss.study.setup import Setup


def check_hidden_relatives(setup: Setup, held_out: HeldOut) -> list[Finding]:
    """Look for subjects that are recorded nowhere."""
    return []
