"""Ferzana (arXiv:2609.05593): training weighted by what a failure would cost."""

from navrisk_monitor.studies.consequence.experiments import run
from navrisk_monitor.studies.consequence.summary import plot, report

__all__ = ['plot', 'report', 'run']
