"""NVIDIA's Python bindings, from their published package, on offramp's libcuda."""

import ctypes
import re
import unittest
from pathlib import Path

import numpy as np
from cuda.bindings import driver as cu

PTX = Path(__file__).with_name("scale.ptx").read_bytes() + b"\0"
HEADER = Path(__file__).parents[2] / "crates/offramp-toolchain/include/cuda.h"
TYPES = (None, ctypes.c_float, ctypes.c_uint)


def check(outcome):
    status, *results = outcome
    assert status == cu.CUresult.CUDA_SUCCESS, cu.cuGetErrorName(status)
    return results[0] if len(results) == 1 else results


class Bindings(unittest.TestCase):
    def setUp(self):
        check(cu.cuInit(0))
        context = check(cu.cuCtxCreate(0, check(cu.cuDeviceGet(0))))
        self.addCleanup(lambda: check(cu.cuCtxDestroy(context)))
        self.stream = check(cu.cuStreamCreate(0))
        self.values = np.arange(1000, dtype=np.float32)
        self.memory = check(cu.cuMemAllocAsync(self.values.nbytes, self.stream))
        check(cu.cuMemcpyHtoDAsync(self.memory, self.values, self.values.nbytes, self.stream))

    def scale(self, function, factor):
        arguments = ((self.memory, factor, len(self.values)), TYPES)
        check(cu.cuLaunchKernel(function, 4, 1, 1, 256, 1, 1, 0, self.stream, arguments, 0))

    def assert_scaled_by(self, factor):
        result = np.empty_like(self.values)
        check(cu.cuMemcpyDtoH(result, self.memory, result.nbytes))
        np.testing.assert_array_equal(result, self.values * factor)

    def test_a_linked_module(self):
        link = check(cu.cuLinkCreate(0, [], []))
        kind = cu.CUjitInputType.CU_JIT_INPUT_PTX
        check(cu.cuLinkAddData(link, kind, PTX, len(PTX), b"scale.ptx", 0, [], []))
        image, _ = check(cu.cuLinkComplete(link))
        module = check(cu.cuModuleLoadData(image))
        check(cu.cuLinkDestroy(link))
        self.scale(check(cu.cuModuleGetFunction(module, b"scale")), 3.0)
        self.assert_scaled_by(3)

    def test_a_library_in_a_captured_graph(self):
        library = check(cu.cuLibraryLoadData(PTX, [], [], 0, [], [], 0))
        kernel = check(cu.cuLibraryGetKernel(library, b"scale"))
        mode = cu.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL
        check(cu.cuStreamBeginCapture(self.stream, mode))
        self.scale(check(cu.cuKernelGetFunction(kernel)), 2.0)
        graph = check(cu.cuStreamEndCapture(self.stream))
        (node,), _ = check(cu.cuGraphGetNodes(graph, 1))
        self.assertEqual(check(cu.cuGraphKernelNodeGetParams(node)).blockDimX, 256)
        executable = check(cu.cuGraphInstantiate(graph, 0))
        for _ in range(3):
            check(cu.cuGraphLaunch(executable, self.stream))
        self.assert_scaled_by(8)

    def test_malformed_ptx_fills_the_log(self):
        log = bytearray(200)
        options = [
            cu.CUjit_option.CU_JIT_ERROR_LOG_BUFFER,
            cu.CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
        ]
        broken = PTX.replace(b".reg .pred", b".reg .predicate")
        status, _ = cu.cuModuleLoadDataEx(broken, 2, options, [log, len(log)])
        self.assertEqual(status, cu.CUresult.CUDA_ERROR_INVALID_PTX)
        self.assertTrue(log.startswith(b"module:7: "), log)


class Header(unittest.TestCase):
    def test_every_enumeration_has_the_numbers_that_the_bindings_have(self):
        enumerations = re.findall(r"typedef enum (\w+) \{(.*?)\}", HEADER.read_text(), re.DOTALL)
        self.assertGreater(len(enumerations), 40)
        for name, members in enumerations:
            for member, number in re.findall(r"(\w+) = (-?\d+)", members):
                self.assertEqual(getattr(getattr(cu, name), member), int(number), member)
