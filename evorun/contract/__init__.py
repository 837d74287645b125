"""What every algorithm must do. The test suite and `evorun check-plugin` both run it."""
