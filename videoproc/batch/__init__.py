"""Running the stages over many videos. No other package imports Dask."""
