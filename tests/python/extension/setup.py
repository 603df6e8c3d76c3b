from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="swish",
    ext_modules=[CUDAExtension("swish", ["swish.cu"])],
    cmdclass={"build_ext": BuildExtension},
)
