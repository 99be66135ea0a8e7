"""Exact errors, published bounds, simulators and sample sizes."""

from hdlss.theory.bounds import bickel_levina_bound, fan_fan_error, worst_case_error
from hdlss.theory.gaussian import GaussianClasses
from hdlss.theory.planning import Plan, plan, plan_from_pilot
from hdlss.theory.spherical import SphericalClasses, sample_uniform

__all__ = [
    "GaussianClasses",
    "Plan",
    "SphericalClasses",
    "bickel_levina_bound",
    "fan_fan_error",
    "plan",
    "plan_from_pilot",
    "sample_uniform",
    "worst_case_error",
]
