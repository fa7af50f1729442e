"""Trees of rigid bodies: the model, and one algorithm a file."""
