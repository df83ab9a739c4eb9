"""Recordings of skeletons and of body-worn sensors."""
