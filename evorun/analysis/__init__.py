"""Schema statistics, plots and the report."""
