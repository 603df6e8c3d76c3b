"""A small tinygrad script: a few steps of training for a convolutional network."""

from collections.abc import Callable

import numpy as np
from tinygrad import Context, Tensor, nn

BATCH, CLASSES, STEPS = 32, 10, 5


def train() -> None:
    """Fit one random batch, and check that the loss falls."""
    Tensor.manual_seed(0)
    random = np.random.default_rng(0)
    images = Tensor(random.standard_normal((BATCH, 1, 16, 16), dtype=np.float32))
    labels = Tensor(random.integers(CLASSES, size=BATCH, dtype=np.int32))
    layers: list[Callable[[Tensor], Tensor]] = [
        nn.Conv2d(1, 8, 3),
        Tensor.relu,
        nn.BatchNorm(8),
        Tensor.max_pool2d,
        nn.Conv2d(8, 16, 3),
        Tensor.relu,
        lambda features: features.flatten(1),
        nn.Linear(400, CLASSES),
    ]
    optimiser = nn.optim.Adam(nn.state.get_parameters(layers))
    losses = []
    with Context(TRAINING=1):
        for _ in range(STEPS):
            optimiser.zero_grad()
            loss = images.sequential(layers).sparse_categorical_crossentropy(labels).backward()
            loss.realize(*optimiser.schedule_step())
            losses.append(loss.item())
    if not losses[-1] < losses[0]:
        raise SystemExit(f"the loss did not fall: {losses}")
