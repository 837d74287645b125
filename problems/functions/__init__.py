"""The thirteen test functions of Yao, Liu and Lin (1999), each with the minimum 0."""
