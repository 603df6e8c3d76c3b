NVCC := $(CUDA_PATH)/bin/nvcc
NVCCFLAGS := -ccbin g++ -m64 -O2 -gencode arch=compute_35,code=sm_35 -Xptxas -v -DGRAVITY=10

simulate: main.o bodies.o link.o libforces.a libsquare.so
	g++ -o $@ main.o bodies.o link.o -L. -lforces -lsquare -Wl,-rpath,'$$ORIGIN' \
		-L$(CUDA_PATH)/lib64 -lcudadevrt -lcudart

main.o: main.cpp
	g++ -Wall -Wextra -Werror -I$(CUDA_HOME)/include -c $<

%.o: %.cu
	nvcc $(NVCCFLAGS) -MMD -MP -dc $<

link.o: bodies.o libforces.a
	$(NVCC) $(NVCCFLAGS) -dlink $^ -o $@

libforces.a: forces.o
	$(NVCC) -lib $^ -o $@

libsquare.so: square.cu
	$(NVCC) $(NVCCFLAGS) -shared -Xcompiler -fPIC $< -o $@

# Written for a toolkit in its usual place.
devices: devices.cpp
	g++ -I/usr/local/cuda/include $< -L/usr/local/cuda/lib64 -lcuda -lcudart_static -o $@

-include *.d
