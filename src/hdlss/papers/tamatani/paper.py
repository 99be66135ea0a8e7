"""The paper and the order of its experiments."""

from hdlss.papers.experiments import Paper
from hdlss.papers.tamatani.comparison import cross_validated_errors
from hdlss.papers.tamatani.worst_case import worst_case

PAPER = Paper(
    title="Tamatani, Koch and Naito (2012), reproduced",
    citation="Journal of Multivariate Analysis 111.",
    summary="With more features than samples, Fisher's rule cannot estimate the covariance it has "
    "to invert. The paper keeps only the variances and derives a rule from canonical correlation. "
    "It has the direction of naive Bayes, but cuts at the mean of all samples and not midway "
    "between the class means. The claims are stated in words; the criteria are ours.",
    experiments=[cross_validated_errors, worst_case],
)
