"""Times jatok beside transformers and other libraries. See docs/performance.md."""
