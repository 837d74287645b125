"""Methods modelled on animals that search together."""
