"""Times a training step of a small transformer on PyTorch's CUDA and CPU devices, in turns."""

import statistics
import time
from collections.abc import Callable

import torch
from torch import nn

VOCABULARY, ROUNDS, STEPS = 1000, 7, 5
# Width, layers, batch and tokens.
SIZES = [(64, 2, 8, 32), (128, 2, 8, 64), (128, 4, 16, 128), (256, 4, 16, 128)]


def make_step(device: str, width: int, layers: int, batch: int, tokens: int) -> Callable[[], float]:
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(width, 4, 4 * width, 0.0, "gelu", batch_first=True)
    encoder = nn.TransformerEncoder(layer, layers)
    model = nn.Sequential(nn.Embedding(VOCABULARY, width), encoder, nn.Linear(width, VOCABULARY))
    optimiser = torch.optim.AdamW(model.to(device).parameters())
    text, labels = torch.randint(VOCABULARY, (2, batch, tokens)).to(device)

    def step() -> float:
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(text).flatten(0, 1), labels.flatten())
        loss.backward()
        optimiser.step()
        return float(loss.item())

    return step


def main() -> None:
    print("| Width | Layers | Batch | Tokens | CUDA, ms | CPU, ms | Ratio |")
    print("|--:" * 7 + "|")
    for size in SIZES:
        steps = [make_step(device, *size) for device in ("cuda", "cpu")]
        times: list[list[float]] = [[], []]
        for _ in range(ROUNDS):
            losses = []
            for step, taken in zip(steps, times, strict=True):
                start = time.perf_counter()
                losses.append([step() for _ in range(STEPS)])
                taken.append((time.perf_counter() - start) / STEPS * 1000)
            torch.testing.assert_close(*losses, rtol=0.01, atol=0)
        cuda, cpu = map(statistics.median, times)
        print("|", " | ".join(map(str, size)), f"| {cuda:.1f} | {cpu:.1f} | {cuda / cpu:.2f} |")


if __name__ == "__main__":
    main()
