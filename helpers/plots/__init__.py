"""Chart plumbing, kept out of the lessons."""
