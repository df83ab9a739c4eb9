"""Datasets, networks, fitting and evaluation. No other package imports torch."""
