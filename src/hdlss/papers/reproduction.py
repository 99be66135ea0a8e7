"""Run a paper's experiments and write them up."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hdlss.io.output import write_csv
from hdlss.papers.experiments import Claim, Experiment, Paper
from hdlss.papers.runs import Effort
from hdlss.report.page import Exhibit, render
from hdlss.report.style import to_svg


@dataclass(frozen=True)
class Reproduction:
    """Everything found for one paper."""

    paper: Paper
    quick: bool
    findings: Sequence[Experiment]

    @property
    def claims(self) -> list[Claim]:
        """All claims, in the order of the experiments."""
        return [claim for finding in self.findings for claim in finding.claims]

    @property
    def tally(self) -> str:
        """How many claims held, as a sentence."""
        theirs = [claim.held for claim in self.claims if claim.source == "paper"]
        ours = [claim.held for claim in self.claims if claim.source == "ours"]
        return (
            f"Claims that held: {sum(theirs)} of {len(theirs)} from the paper, "
            f"{sum(ours)} of {len(ours)} added by us."
        )

    def write(self, folder: Path) -> None:
        """Write the page, the claims, and each experiment's table and figures."""
        exhibits = {}
        for finding in self.findings:
            write_csv(folder / f"{finding.name}.csv", finding.table)
            for plot in finding.plots:
                svg = to_svg(plot.figure, plot.name)
                (folder / f"{plot.name}.svg").write_text(svg, encoding="utf-8")
                exhibits[plot.name] = Exhibit(plot.name, plot.title, plot.caption, svg, wide=True)
        fields = ["statement", "source", "verdict", "criterion", "measured"]
        write_csv(
            folder / "claims.csv",
            {name: [getattr(claim, name) for claim in self.claims] for name in fields},
        )
        page = render("reproduction.html", __package__, result=self, exhibits=exhibits)
        (folder / "report.html").write_text(page, encoding="utf-8")


def reproduce(paper: Paper, effort: Effort) -> Reproduction:
    """Run every experiment of `paper`."""
    return Reproduction(paper, effort.quick, [run(effort) for run in paper.experiments])
