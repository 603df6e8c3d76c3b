// cuFFT agrees with the defining sums, over ranks, sizes, batches and layouts, in place and not.
// run: -O1 -std=c++17 -lcufft -lcublas
#include <cufft.h>

#include "reference.h"

using Sizes = std::vector<int>;
int product(const Sizes &sizes) { return std::accumulate(sizes.begin(), sizes.end(), 1, std::multiplies<>()); }

struct Side {
  Sizes sizes, embedding = sizes;
  int stride = 1, distance = product(embedding);

  void scatter() {
    for (int &it : embedding) it += between(0, 2);
    stride = between(1, 3), distance = stride * product(embedding) + between(0, 3);
  }
  // `index` counts the elements of a plain array that has these `sizes`.
  int place(int batch, int index) const {
    int at = 0;
    for (int axis = sizes.size() - 1, step = stride; axis >= 0; index /= sizes[axis], step *= embedding[axis--]) at += index % sizes[axis] * step;
    return batch * distance + at;
  }
};

std::vector<Number> transformed(std::vector<Number> data, const Sizes &sizes, int sign) {
  for (int axis = sizes.size() - 1, step = 1; axis >= 0; step *= sizes[axis--]) {
    std::vector<Number> old = data;
    for (int i = 0, n = sizes[axis]; i < int(data.size()); i++) {
      int own = i / step % n;
      data[i] = sum_of(n, [&](int j) { return old[i + (j - own) * step] * std::polar(1.0, sign * 2 * M_PI * (own * j % n) / n); });
    }
  }
  return data;
}

template <class R, class C> void transform() {
  constexpr bool is_double = sizeof(R) == 8;
  enum { C2C, R2C, C2R } kind = decltype(kind)(between(0, 2));
  Sizes sizes(between(1, 3));
  for (int &it : sizes) it = 1 + any_size(sizes.size() == 1 ? 300 : sizes.size() == 2 ? 70 : 20);
  Sizes halved = sizes;
  if (kind != C2C) halved.back() = sizes.back() / 2 + 1;
  int batch = between(1, 3), layout = between(0, 2), in_place = between(0, 1), count = product(sizes);
  int sign = kind == C2C ? 2 * between(0, 1) - 1 : kind == R2C ? -1 : 1;
  Side whole{sizes}, half{halved};
  if (layout == 0 && in_place && kind != C2C) whole.embedding.back() = 2 * halved.back(), whole.distance = product(whole.embedding);
  if (layout == 1) whole.scatter(), half.scatter();
  if (layout == 2) whole.stride = half.stride = batch, whole.distance = half.distance = 1;
  Side &from = kind == C2R ? half : whole, &to = kind == C2R ? whole : half;
  int from_parts = kind == R2C ? 1 : 2, to_parts = kind == C2R ? 1 : 2;
  int from_size = from_parts * (from.place(batch - 1, product(from.sizes) - 1) + 1), to_size = to_parts * (to.place(batch - 1, product(to.sizes) - 1) + 1);
  Array<R> input(in_place ? std::max(from_size, to_size) : from_size), other(to_size);
  Array<R> &output = in_place ? input : other;

  std::vector<std::vector<Number>> wanted;
  auto full_index = [&](const Side &side, int i) { return i / side.sizes.back() * sizes.back() + i % side.sizes.back(); };
  for (int s = 0; s < batch; s++) {
    std::vector<Number> data(count);
    for (Number &it : data) it = kind == C2C ? any_number<C>() : any_number<R>();
    if (kind == C2R) data = transformed(data, sizes, -1);
    for (int i = 0; i < product(from.sizes); i++) {
      input.host[from_parts * from.place(s, i)] = data[full_index(from, i)].real();
      if (from_parts == 2) input.host[2 * from.place(s, i) + 1] = data[full_index(from, i)].imag();
    }
    wanted.push_back(transformed(data, sizes, sign));
  }
  input.upload();

  cufftHandle plan;
  cufftType types[2][3] = {{CUFFT_C2C, CUFFT_R2C, CUFFT_C2R}, {CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D}};
  OK(cufftPlanMany(&plan, sizes.size(), sizes.data(), layout ? from.embedding.data() : nullptr, from.stride, from.distance,
                   layout ? to.embedding.data() : nullptr, to.stride, to.distance, types[is_double][kind], batch));
  if (kind == C2C) OK(form_for<R>(cufftExecC2C, cufftExecZ2Z)(plan, (C *)input.device, (C *)output.device, sign));
  if (kind == R2C) OK(form_for<R>(cufftExecR2C, cufftExecD2Z)(plan, input.device, (C *)output.device));
  if (kind == C2R) OK(form_for<R>(cufftExecC2R, cufftExecZ2D)(plan, (C *)input.device, output.device));
  OK(cufftDestroy(plan));

  std::vector<Number> got = output.download();
  for (int s = 0; s < batch; s++)
    for (int i = 0; i < product(to.sizes); i++) {
      int at = to_parts * to.place(s, i);
      Number value(got[at].real(), to_parts == 2 ? got[at + 1].real() : 0);
      ENSURE(abs(value - wanted[s][full_index(to, i)]) <= (is_double ? 1e-12 : 1e-5) * count);
      for (int part = 0; part < to_parts; part++) output.host[at + part] = got[at + part];
    }
  // The gaps are as they were, and so is any input but that of a transform to real numbers.
  if (!in_place) ENSURE(output.agrees() && (kind == C2R || input.agrees()));
}

int main() {
  for (int round = 0; round < 300; round++) transform<float, cuComplex>(), transform<double, cuDoubleComplex>();
}
