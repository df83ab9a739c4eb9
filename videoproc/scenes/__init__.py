"""What the camera shows: cuts, camera motion, view class and the court."""
