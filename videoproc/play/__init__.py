"""From tracks to badminton: hits, stroke types, rallies and highlights."""
