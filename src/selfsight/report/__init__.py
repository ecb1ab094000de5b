"""The report. Each experiment publishes a section, and the last stage binds them into one page."""

from selfsight.report.charts import interval_chart, line_chart, matrix_chart, reliability_chart
from selfsight.report.figures import Chart, Figure
from selfsight.report.section import Section, publish

__all__ = [
    "Chart",
    "Figure",
    "Section",
    "interval_chart",
    "line_chart",
    "matrix_chart",
    "publish",
    "reliability_chart",
]
