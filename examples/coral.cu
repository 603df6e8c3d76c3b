// Coral grows by reaction and diffusion (the Gray-Scott model) on a plane of 65,536 by 65,536 cells.
// Only the tiles that it has reached exist. It writes coral-00.png and so on, with those tiles lit:
//
//     offramp run examples/coral.cu -- [FRAMES]

#include <offramp/sparse.h>
#include <offramp/task.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

using namespace offramp::sparse;

constexpr int kTile = 16, kView = 480, kSpores = 12, kStepsPerFrame = 250;
constexpr float kFeed = 0.0545f, kKill = 0.062f, kTrace = 1e-4f;

// Untouched water has all its food and no coral, so it is zero in both fields. Each has two copies.
using Centred = Offset<-32768, -32768>;
template <int Copy> struct Eaten : Place<float, Centred> {};
template <int Copy> struct Coral : Place<float, Centred> {};
template <class Field> using Cells = Dense<Shape<kTile, kTile>, Field>;
struct Tiles : Pointer<Shape<64, 64>, Cells<Eaten<0>>, Cells<Coral<0>>, Cells<Eaten<1>>, Cells<Coral<1>>> {};
struct Regions : Pointer<Shape<64, 64>, Tiles> {};
struct Sea : Root<Regions> {};

__global__ void sow(View<Sea, Coral<0>> coral, offramp::TaskView task) {
  offramp::Random random(task);
  int y = (random.uniform() - 0.5f) * 0.7f * kView, x = (random.uniform() - 0.5f) * 0.7f * kView;
  for (int n = 0; n < 64; ++n) coral(y + n / 8, x + n % 8) = random.uniform();
}

template <class Field> __device__ float diffusion(Field field, int y, int x) {
  float sides = field(y - 1, x) + field(y + 1, x) + field(y, x - 1) + field(y, x + 1);
  float corners = field(y - 1, x - 1) + field(y - 1, x + 1) + field(y + 1, x - 1) + field(y + 1, x + 1);
  return 0.2f * sides + 0.05f * corners - field(y, x);
}

// A step may overshoot, and what fades must end at zero.
__device__ float concentration(float amount) { return amount < 1e-9f ? 0 : fminf(amount, 1); }

template <int From, int To> __global__ void react(ActiveCells<Sea, Coral<From>> coral) {
  View<Sea, Eaten<From>> eaten = coral;
  View<Sea, Eaten<To>> next_eaten = coral;
  View<Sea, Coral<To>> next_coral = coral;
  coral.for_each([&](int y, int x) {
    float e = eaten(y, x), c = coral(y, x), meal = (1 - e) * c * c;
    next_eaten(y, x) = concentration(e + diffusion(eaten, y, x) + meal - kFeed * e);
    next_coral(y, x) = concentration(c + 0.5f * diffusion(coral, y, x) + meal - (kFeed + kKill) * c);
  });
}

// Makes room around wherever there is a trace of coral.
__global__ void spread(ActiveCells<Sea, Coral<0>> coral) {
  coral.for_each([&](int y, int x) {
    if (coral(y, x) < kTrace) return;
    for (int corner = 0; corner < 4; ++corner) coral.activate(y + (corner & 1 ? 4 : -4), x + (corner & 2 ? 4 : -4));
  });
}

// Colour 0 is the void, 1 the edge of a tile, and the rest are shades.
constexpr int kColours = 32;

__global__ void paint(ActiveCells<Sea, Coral<0>> coral, uint8_t *pixels) {
  coral.for_each([&](int y, int x) {
    unsigned row = y + kView / 2, column = x + kView / 2;
    int shade = 2 + min(int(coral(y, x) * 2.5f * kColours), kColours - 3);
    bool is_edge = shade == 2 && (y % kTile == 0 || x % kTile == 0);
    if (row < kView && column < kView) pixels[row * kView + column] = is_edge ? 1 : shade;
  });
}

std::string big_endian(uint32_t word) { return {char(word >> 24), char(word >> 16), char(word >> 8), char(word)}; }

std::string png_chunk(const std::string &type_and_data) {
  uint32_t crc = ~0u;
  for (uint8_t byte : type_and_data) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return big_endian(type_and_data.size() - 4) + type_and_data + big_endian(~crc);
}

// Each row is one uncompressed block of the zlib stream.
std::string png(const std::vector<uint8_t> &pixels) {
  std::string palette = {6, 10, 24, 36, 66, 104}, data = "\x78\x01";
  for (int shade = 2; shade < kColours; ++shade) {
    float t = (shade - 2) / (kColours - 3.0f);
    palette += {char(int(14 + 241 * std::min(1.4f * t, 1.0f))), char(int(34 + 190 * t * t)), char(int(66 + 120 * t * t * t))};
  }
  uint32_t a = 1, b = 0, length = kView + 1;
  for (int y = 0; y < kView; ++y) {
    std::string row = '\0' + std::string(pixels.begin() + y * kView, pixels.begin() + (y + 1) * kView);
    data += std::string{y == kView - 1, char(length), char(length >> 8), char(~length), char(~length >> 8)} + row;
    for (uint8_t byte : row) a = (a + byte) % 65521, b = (b + a) % 65521;
  }
  return "\x89PNG\r\n\x1a\n" + png_chunk("IHDR" + big_endian(kView) + big_endian(kView) + std::string{8, 3, 0, 0, 0}) +
         png_chunk("PLTE" + palette) + png_chunk("IDAT" + data + big_endian(b << 16 | a)) + png_chunk("IEND");
}

bool save(Tree<Sea> &sea, const char *name) {
  std::vector<uint8_t> pixels(kView * kView);
  uint8_t *canvas;
  cudaMalloc(&canvas, pixels.size());
  cudaMemset(canvas, 0, pixels.size());
  sea.for_each(paint, canvas);
  cudaMemcpy(pixels.data(), canvas, pixels.size(), cudaMemcpyDeviceToHost);
  cudaFree(canvas);
  std::string bytes = png(pixels);
  FILE *file = fopen(name, "wb");
  bool is_written = file && fwrite(bytes.data(), bytes.size(), 1, file) == 1;
  return file && fclose(file) == 0 && is_written;
}

int main(int argc, char **argv) try {
  Tree<Sea> sea;
  offramp::Task task;
  task.seed(1, kSpores);
  sow<<<1, kSpores>>>(sea, task);
  task.wait();
  for (int frame = 0, frames = argc > 1 ? atoi(argv[1]) : 12; frame < frames; ++frame) {
    for (int step = 0; step < kStepsPerFrame; step += 2) {
      if (step % 10 == 0) sea.for_each(spread);
      sea.for_each(react<0, 1>);
      sea.for_each(react<1, 0>);
    }
    char name[32];
    snprintf(name, sizeof name, "coral-%02d.png", frame);
    if (!save(sea, name)) return perror(name), 1;
    printf("%s has %lu tiles\n", name, sea.report().of<Tiles>().live);
  }
  fputs(sea.report().table.c_str(), stderr);
} catch (const offramp::Error &error) {
  fprintf(stderr, "%s\n", error.what());
  return 1;
}
