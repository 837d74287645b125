"""Composing, validating and planning an experiment. Hydra and OmegaConf stay here."""
