"""From pixels to tracks: players, their poses and the shuttle."""
