"""Failures that the engine tells apart."""

from selfsight.errors import SelfsightError

# EX_TEMPFAIL, by which a stage tells the flow that ran it.
PASSING_STATUS = 75


class PassingFault(SelfsightError):
    pass


class ToolsRefused(SelfsightError):
    """The experiment that offered the tools can say how to do without them."""


class CapReached(SelfsightError):
    pass
