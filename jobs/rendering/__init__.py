"""The parts of the rendered sample broadcast."""
