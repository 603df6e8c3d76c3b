// C++. As in features.c, the output is compared with that of a plain build, and a comment lists what
// the log must say of a region.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

using std::size_t;
using Row = std::vector<double>;

namespace physics {
namespace {
double gravity = 9.8;
}
double weight(const double &mass) { return mass * gravity; }
}

struct Vec {
  double x = 1, y = 0;
  Vec() = default;
  Vec(double x, double y = 7) : x(x), y(y) {}
  Vec operator-(const Vec &other) const { return Vec(x - other.x, y - other.y); }
  Vec &operator+=(const Vec &other) { x += other.x, y += other.y; return *this; }
  double norm() const { return std::sqrt(x * x + y * y); }
};
Vec operator*(double by, Vec v) { return {by * v.x, by * v.y}; }

template <class T> T square(T x) { return x * x; }

class Matrix {
  size_t rows_, columns_;
  Row cells;

public:
  Matrix(size_t rows, size_t columns) : rows_(rows), columns_(columns), cells(rows * columns, 0.3) {}
  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  double &operator()(size_t i, size_t j) { return cells[i * columns_ + j]; }
  const Row &all() const { return cells; }
  void scale(double by) {
    for (auto &cell : cells) cell *= by + rows_; // => device
  }
};

static void show(const Row &row) {
  unsigned long long sum = 0;
  for (double x : row) sum = sum * 31 + (long)std::ldexp(x, 40);
  std::printf("%llx\n", sum);
}

static void gather(const Row &x, const std::vector<int> &index, Row &y) {
  for (size_t i = 0; i < y.size(); ++i) y[i] = physics::weight(x[index[i]]) + x.back(); // => device, overlaps
}

static void ragged(std::vector<Row> &rows, const std::array<float, 3> &table) {
  for (size_t i = 0; i < rows.size(); i++) // => device
    for (size_t j = 0; j < rows[i].size(); j++) rows[i][j] += static_cast<double>(square(table[j % 3])) + square(i);
}

static void forces(const std::vector<Vec> &at, std::vector<Vec> &force) {
  double largest = 0;
  for (size_t i = 0; i < at.size(); i++) { // => device
    Vec sum, offset(0.5);
    for (const Vec &other : at) sum += 0.1 * (at[i] - other - offset);
    force[i] = sum;
    largest = std::max(largest, std::min(sum.norm(), 1e6));
  }
  std::printf("%a\n", largest);
}

static void fill(Matrix &m) {
  for (size_t i = 0; i < m.rows(); i++) // => device
    for (size_t j = 0; j < m.columns(); j++) m(i, j) += std::abs(0.7 * i - j);
}

// The loop's bound is written through a reference.
static void aliases(std::vector<int> &values) {
  int count = 20;
  int &same = count;
  for (int i = 0; i < count; i++) values[i] = same--;
  if constexpr (sizeof count == 1) count = 0;
  std::printf("%d %d\n", count, values[9]);
}

int main() {
  for (int n : {1, 37}) {
    Row x, y(n);
    std::vector<int> index;
    std::vector<Row> rows;
    std::vector<Vec> at, force(n);
    for (int i = 0; i < n; i++) x.push_back(i / 3.0), index.push_back(i * 5 % n), rows.emplace_back(i % 5, i), at.emplace_back(i, -i / 7.0);
    gather(x, index, y), show(y), gather(x, index, x), show(x);
    ragged(rows, {1.5f, 2, 0.1f}), std::for_each(rows.begin(), rows.end(), show);
    forces(at, force), show({force[n / 2].x, force[n - 1].y});
    Matrix m(n, n + 2);
    fill(m), m.scale(0.7), show(m.all());
    index.resize(40), aliases(index);
  }
}
