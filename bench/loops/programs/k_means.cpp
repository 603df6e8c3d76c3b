// Lloyd's algorithm, on the standard containers.

#include <array>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <vector>

using Point = std::array<double, 8>;

static double distance2(const Point &a, const Point &b) {
  double sum = 0;
  for (size_t d = 0; d < a.size(); d++) sum += (a[d] - b[d]) * (a[d] - b[d]);
  return sum;
}

static int assign(const std::vector<Point> &points, const std::vector<Point> &centres, std::vector<int> &labels, double &inertia) {
  int changed = 0;
  inertia = 0;
  for (size_t i = 0; i < points.size(); i++) {
    double least = std::numeric_limits<double>::max();
    int nearest = 0;
    for (size_t c = 0; c < centres.size(); c++) {
      const double d = distance2(points[i], centres[c]);
      if (d < least) least = d, nearest = c;
    }
    if (labels[i] != nearest) changed++;
    labels[i] = nearest;
    inertia += least;
  }
  return changed;
}

static void recentre(const std::vector<Point> &points, const std::vector<int> &labels, std::vector<Point> &centres) {
  std::vector<Point> sums(centres.size());
  std::vector<int> sizes(centres.size());
  for (size_t i = 0; i < points.size(); i++) {
    for (size_t d = 0; d < points[i].size(); d++) sums[labels[i]][d] += points[i][d];
    sizes[labels[i]]++;
  }
  for (size_t c = 0; c < centres.size(); c++)
    for (size_t d = 0; d < centres[c].size(); d++)
      if (sizes[c] > 0) centres[c][d] = sums[c][d] / sizes[c];
}

int main(int count, char **arguments) {
  std::vector<Point> points(count > 1 ? std::atoi(arguments[1]) : 200000);
  for (Point &point : points)
    for (double &x : point) x = drand48();
  std::vector<Point> centres(points.begin(), points.begin() + 32);
  std::vector<int> labels(points.size(), -1);
  for (int step = 0; step < 60; step++) {
    double inertia;
    const int changed = assign(points, centres, labels, inertia);
    if (step % 15 == 0) std::printf("step %d: %d changed, %a\n", step, changed, inertia);
    if (changed == 0) break;
    recentre(points, labels, centres);
  }
}
