// C++ with its static objects, virtual calls, and the containers that are templates.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

struct Noisy {
  std::string name;
  explicit Noisy(const char *name) : name(name) { std::printf("+%s\n", name); }
  ~Noisy() { std::printf("-%s\n", name.c_str()); }
} first("first"), second("second, with a name too long to be kept inside");

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};

struct Square : Shape {
  double side;
  explicit Square(double side) : side(side) {}
  double area() const override { return std::pow(side, 2); }
};

int main(int argc, char **) {
  static Noisy third("third");
  std::vector<std::shared_ptr<Shape>> shapes;
  for (int i = 0; i < 50; i++) shapes.push_back(std::make_shared<Square>(i * 7 % 11 + argc));
  std::sort(shapes.begin(), shapes.end(), [](auto &a, auto &b) { return a->area() > b->area(); });
  std::function<double(double, std::shared_ptr<Shape>)> add = [](double sum, auto shape) { return sum / 2 + shape->area(); };
  std::string text = "sum " + std::to_string(std::accumulate(shapes.begin(), shapes.end(), 0.0, add));
  std::puts(text.substr(0, text.find('.') + 3).c_str());
}
