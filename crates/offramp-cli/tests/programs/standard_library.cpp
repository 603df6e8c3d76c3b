// C++'s streams, containers and numerics.
#include <algorithm>
#include <chrono>
#include <complex>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <queue>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>

using namespace std;

static struct Early {
  Early() { cout << "before main" << endl; }
  ~Early() { cout << "after main\n"; }
} early;

struct Thousands : numpunct<char> {
  string do_grouping() const override { return "\3"; }
};

static void writing() {
  cout << 42 << ' ' << -7L << ' ' << 3.14159265 << ' ' << 1e-20f << ' ' << 2.5L << ' ' << true << boolalpha << false << '\n';
  printf("in order\n");
  cout << hex << showbase << 255 << oct << 8 << dec << setw(8) << setfill('*') << left << "ab" << internal << setw(6) << -5;
  cout << fixed << setprecision(2) << 2.675 << scientific << uppercase << 12345.678 << hexfloat << 0.1 << defaultfloat;
  cout << showpos << showpoint << 1.0 << noshowpos << noshowpoint << nouppercase << setprecision(6) << quoted("a\"b") << endl;
  ostringstream out;
  out.imbue(locale(out.getloc(), new Thousands));
  time_t time = 86400 * 365;
  out << 1234567890 << put_time(gmtime(&time), " %F");
  ostringstream moved = std::move(out);
  cout << moved.str() << ' ' << to_string(1.5) << stoi("12") + stod("0.5") << '\n';
}

static void reading() {
  istringstream in("12 0x1f -2.5e3 word,rest of it\nskip this;line two\nlonger than four\n1e999 x");
  int a, b;
  double c;
  char small[5];
  string word, rest;
  in >> a >> hex >> b >> dec >> c >> ws;
  getline(in, word, ','), getline(in, rest);
  cout << a << b << c << word << '|' << rest << in.ignore(100, ';').gcount();
  in >> setw(3) >> small >> word;
  cout << small << word << in.ignore(5).gcount();
  cout << in.getline(small, 5).fail() << small << in.gcount();
  in.clear(), in.ignore(numeric_limits<streamsize>::max(), '\n');
  cout << (in >> c).fail() << c;
  in.clear();
  cout << (in >> a).fail() << in.eof();
  in.clear();
  cout << (in >> word).eof() << !getline(in, word) << word << '\n';

  ofstream("numbers.txt") << "1 2\n3 " << string(9000, '4') << "\n";
  ofstream("numbers.txt", ios::app) << "last";
  fstream file("numbers.txt");
  file.seekp(2) << 7;
  file.seekg(0) >> a >> b;
  stringstream all;
  all << file.rdbuf();
  cout << a << b << ' ' << all.str().size() << ' ' << file.tellg() << ifstream("missing").is_open() << '\n';

  if (!freopen("numbers.txt", "r", stdin)) abort();
  cin >> a;
  cout << a << char(getchar()) << char(cin.peek());
  cin >> b;
  cout << b << char(cin.unget().get());
  while (cin >> word) cout << ' ' << word.size();
  cout << '\n';
}

static void containers() {
  mt19937 random(1);
  map<int, int> tree;
  unordered_map<int, int> table;
  size_t digest = 0;
  for (int i = 0; i < 30000; i++) {
    int key = random() % (i % 5000 < 1000 ? 8 : 3000);
    if (random() % 3) tree[key]++, table[key * 7919]++;
    else tree.erase(key), table.erase(key * 7919);
    if (i % 1000 == 500) tree.erase(tree.lower_bound(key), tree.end());
    if (!tree.empty()) digest = digest * 31 + tree.begin()->first + tree.rbegin()->first + tree.size() + table.bucket_count();
  }
  for (auto it = tree.rbegin(); it != tree.rend(); ++it) digest = digest * 31 + it->first * it->second;
  for (auto [key, count] : table) digest = digest * 31 + key + count;
  table.reserve(3000000);
  cout << digest << ' ' << table.bucket_count() << '\n';

  unordered_map<string, int> counts;
  istringstream text("the quick brown fox jumps over the extraordinarily lazy dog and the eighteen little foxes run off");
  for (string word; text >> word;) counts[word]++;
  priority_queue<pair<int, string>> best;
  for (auto &[word, count] : counts) cout << word << ' ', best.emplace(count, word);
  multiset<string> names{"b", "a", "b"};
  list<int> one{3, 1, 2}, other{9, 8};
  one.sort(), other.reverse(), one.splice(++one.begin(), other), one.swap(other), other.remove(2);
  for (int x : other) cout << x;
  queue<function<int(int)>> steps;
  steps.push(bind(minus<int>(), placeholders::_1, 2)), steps.push([names](int x) { return x * names.count("b"); });
  cout << best.top().second << one.size() << steps.back()(steps.front()(10)) << hash<double>()(0.1) << '\n';
}

static void numerics() {
  complex<double> z(3, 4), w;
  istringstream("(1,-2)") >> w;
  cout << z * w << z / w << abs(z) << sqrt(z) << exp(w) << pow(z, 2) << pow(z, w) << polar(2.0f, 0.5f) << '\n';
  mt19937_64 wide(7);
  default_random_engine plain;
  ranlux24 slow;
  normal_distribution<> normal(5, 2);
  vector<int> order{1, 2, 3, 4, 5, 6};
  shuffle(order.begin(), order.end(), wide);
  for (int x : order)
    cout << x << ' ' << normal(wide) << ' ' << uniform_int_distribution<long>(-5, 1L << 40)(wide) << ' '
         << uniform_real_distribution<float>(0, x)(slow) << ' ' << poisson_distribution<>(10 * x)(plain) << ' '
         << exponential_distribution<>(x)(slow) << ' ' << discrete_distribution<>({1, 2, 3})(plain) << '\n';
  random_device entropy;
  auto start = chrono::steady_clock::now();
  cout << (entropy() != entropy() || entropy() != entropy()) << (chrono::steady_clock::now() >= start)
       << (chrono::system_clock::now().time_since_epoch() > 400000h) << chrono::duration<double>(1500ms).count() << '\n';
}

struct Top { virtual ~Top() = default; };
struct Left : virtual Top { int left = 1; };
struct Right : virtual Top { int right = 2; };
struct Hidden { virtual ~Hidden() = default; };
struct Bottom : Left, Right, private Hidden {};

static void types() {
  shared_ptr<Top> bottom = make_shared<Bottom>(), left = make_shared<Left>();
  Top &top = *bottom;
  cout << dynamic_pointer_cast<Right>(bottom)->right << !dynamic_cast<Right *>(left.get()) << !dynamic_cast<Hidden *>(&top)
       << dynamic_cast<Left *>(&dynamic_cast<Right &>(top))->left << typeid(top).name() << typeid(1.0).name();
  try {
    cout << runtime_error("made, " + string("not thrown")).what() << '\n';
  } catch (...) {
  }
}

int main() { writing(), reading(), containers(), numerics(), types(); }
