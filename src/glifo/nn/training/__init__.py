"""How a chain of layers learns: backpropagation, optimizers, schedules, and the `trainer` that joins them."""
