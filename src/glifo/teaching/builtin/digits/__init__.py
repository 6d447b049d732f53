"""Build the built-in `digits` model: `python -m glifo.teaching.builtin.digits MNIST_TRAINING_IMAGES`."""
