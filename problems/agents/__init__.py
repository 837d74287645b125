"""Problems in which a controller or a machine is run step by step."""
