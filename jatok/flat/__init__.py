"""The flat arrays that stages pass to each other, and the structures that search them."""
