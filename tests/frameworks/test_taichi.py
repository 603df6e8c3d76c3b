"""Taichi, from its published package, on offramp's libcuda."""

import os
import tempfile
import unittest

os.environ["TI_SKIP_VERSION_CHECK"] = "ON"

import numpy as np
import taichi as ti


def start(**options):
    ti.init(arch=ti.cuda, enable_fallback=False, offline_cache=False, log_level=ti.ERROR, **options)
    assert ti.lang.impl.current_cfg().arch == ti.cuda


class Fields(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        start()

    def test_dense_fields_and_reductions(self):
        field = ti.field(ti.f32, shape=(300, 200))

        @ti.kernel
        def fill():
            for i, j in field:
                field[i, j] = ti.sin(i * 0.01) * ti.sqrt(j)

        @ti.kernel
        def count_positive() -> ti.i32:
            count = 0
            for i, j in field:
                count += 1 if field[i, j] > 0 else 0
            return count

        fill()
        wanted = np.outer(np.sin(np.arange(300) * 0.01), np.sqrt(np.arange(200)))
        np.testing.assert_allclose(field.to_numpy(), wanted, atol=1e-4)
        self.assertEqual(count_positive(), 299 * 199)

    def test_arrays_of_the_host_and_of_the_device(self):
        @ti.kernel
        def square(values: ti.types.ndarray()):
            for i in values:
                values[i] *= values[i]

        host = np.arange(1000, dtype=np.int32)
        device = ti.ndarray(ti.i32, 1000)
        device.from_numpy(host)
        square(host)
        square(device)
        np.testing.assert_array_equal(host, np.arange(1000) ** 2)
        np.testing.assert_array_equal(device.to_numpy(), host)

    def test_print(self):
        @ti.kernel
        def speak(n: ti.i32):
            for i in range(3):
                print("line", i, n * 0.5)

        with tempfile.TemporaryFile() as capture:
            saved = os.dup(1)
            os.dup2(capture.fileno(), 1)
            try:
                speak(5)
                ti.sync()
            finally:
                os.dup2(saved, 1)
                os.close(saved)
            capture.seek(0)
            lines = sorted(capture.read().decode().splitlines())
        self.assertEqual(lines, [f"line {i} 2.500000" for i in range(3)])


class Sparse(unittest.TestCase):
    def test_lanes_contend_to_activate_cells_and_to_append(self):
        start()
        cells, items = ti.field(ti.i32), ti.field(ti.i32)
        blocks = ti.root.pointer(ti.i, 64)
        blocks.bitmasked(ti.i, 16).place(cells)
        ti.root.dynamic(ti.i, 4096, chunk_size=32).place(items)

        @ti.kernel
        def scatter():
            for i in range(1000):
                cells[i % 10 * 100] += 1
                items.append(i)

        @ti.kernel
        def census() -> ti.i32:
            active = 0
            for _ in cells:
                active += 1
            return active

        scatter()
        self.assertEqual(census(), 10)
        self.assertEqual(list(cells.to_numpy()[:1000:100]), [100] * 10)
        self.assertEqual(sorted(items.to_numpy()[:1000]), list(range(1000)))
        blocks.deactivate_all()
        self.assertEqual(census(), 0)


class Assertions(unittest.TestCase):
    def test_a_failure_reaches_python_and_the_device_goes_on(self):
        start(debug=True)

        @ti.kernel
        def all_below(limit: ti.i32) -> ti.i32:
            total = 0
            for i in range(100):
                assert i < limit, f"{i} is too large"
                total += i
            return total

        with self.assertRaisesRegex(ti.TaichiAssertionError, "99 is too large"):
            all_below(99)
        self.assertEqual(all_below(100), 4950)
