"""Reading corpora, and working through them on one machine or many."""
