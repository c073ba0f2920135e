"""Training, calibration and export. Needs the `train` extra."""
