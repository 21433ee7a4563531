"""A support vector machine that can start from its last solution, and share a kernel with others."""
