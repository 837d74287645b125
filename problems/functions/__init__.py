"""The thirteen test functions of Yao, Liu and Lin (1999), in their boxes. Each has the minimum 0."""
