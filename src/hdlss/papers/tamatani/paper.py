"""The paper and the order of its experiments."""

from hdlss.papers.experiments import Paper
from hdlss.papers.tamatani.comparison import cross_validated_errors
from hdlss.papers.tamatani.worst_case import worst_case

PAPER = Paper(
    title="Tamatani, Koch and Naito: the claims of their abstract, tested",
    citation="Our source is a short conference abstract, in Japanese. Their article (2012, Journal "
    "of Multivariate Analysis 111:350-367) is a later, longer work, which we have not read.",
    summary="With more features than samples, Fisher's rule cannot estimate the covariance it has "
    "to invert. The abstract keeps only the variances and derives a rule from canonical "
    "correlation. It has the direction of naive Bayes, but cuts at the mean of all samples and "
    "not midway between the class means. Its claims are in words, so the settings and the "
    "criteria are ours.",
    experiments=[cross_validated_errors, worst_case],
)
