"""tinygrad, from its published package, on offramp's libcuda."""

import os
import unittest
import unittest.mock

os.environ["DEV"] = "CUDA:PTX"

import numpy as np
from tinygrad import Device, Tensor, TinyJit, dtypes
from tinygrad.runtime.graph.cuda import CUDAGraph


def random(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape, dtype=np.float32)


def assert_close(tensor, wanted, tolerance=1e-4):
    assert tensor.device == Device.DEFAULT == "CUDA"
    np.testing.assert_allclose(tensor.numpy(), wanted, rtol=tolerance, atol=tolerance)


class Tensors(unittest.TestCase):
    def test_products_and_reductions(self):
        a, b = random(70, 96), random(96, 33)
        assert_close(Tensor(a) @ Tensor(b), a @ b)
        assert_close(Tensor(a).softmax(), np.exp(a) / np.exp(a).sum(1, keepdims=True))
        assert_close(Tensor(a).argmax(0), a.argmax(0))

    def test_other_types(self):
        a = random(500)
        assert_close(Tensor(a).half().square(), a**2, tolerance=1e-2)
        whole = (a * 1000).astype(np.int64)
        assert_close((Tensor(whole) % 7).cast(dtypes.uint8).cumsum(), (whole % 7).cumsum())

    def test_gradients(self):
        x, w = random(16, 8), random(8, 4)
        weights = Tensor(w)
        (gradient,) = (Tensor(x) @ weights).relu().sum().gradient(weights)
        assert_close(gradient, x.T @ (x @ w > 0))

    def test_a_jit_replays_a_graph_with_new_inputs(self):
        w = random(32, 32)
        weights, launches = Tensor(w).realize(), []
        launch = CUDAGraph.__call__

        def counted(*arguments, **options):
            launches.append(1)
            return launch(*arguments, **options)

        @TinyJit
        def step(x):
            return ((x @ weights).tanh().realize() @ weights).sum(1).realize()

        with unittest.mock.patch.object(CUDAGraph, "__call__", counted):
            for number in range(5):
                x = random(8, 32) * number
                assert_close(step(Tensor(x)), (np.tanh(x @ w) @ w).sum(1), tolerance=1e-3)
        self.assertGreaterEqual(len(launches), 3)
