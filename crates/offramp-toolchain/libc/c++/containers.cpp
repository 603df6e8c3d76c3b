// The parts of the containers that are no templates. Hashes and bucket counts are the host's, so an
// unordered container keeps its elements in the same order.

#include <list>
#include <map>
#include <unordered_map>

namespace std {

// Red-black trees. The header's parent is the root, and its children are the first and last nodes.

using Node = _Rb_tree_node_base;

static Node *&child(Node *node, bool right) { return right ? node->_M_right : node->_M_left; }
static bool is_red(const Node *node) { return node && node->_M_color == _S_red; }

static Node *outermost(Node *node, bool right) {
  while (child(node, right)) node = child(node, right);
  return node;
}

static Node *neighbour(Node *node, bool right) {
  if (child(node, right)) return outermost(child(node, right), !right);
  Node *parent = node->_M_parent;
  while (node == child(parent, right)) node = parent, parent = parent->_M_parent;
  // From a last node that is the root, that has gone through the header and back.
  return child(node, right) == parent ? node : parent;
}

Node *_Rb_tree_increment(Node *node) noexcept { return neighbour(node, true); }

Node *_Rb_tree_decrement(Node *node) noexcept {
  bool is_header = is_red(node) && node->_M_parent->_M_parent == node;
  return is_header ? node->_M_right : neighbour(node, false);
}

const Node *_Rb_tree_increment(const Node *node) noexcept { return _Rb_tree_increment(const_cast<Node *>(node)); }
const Node *_Rb_tree_decrement(const Node *node) noexcept { return _Rb_tree_decrement(const_cast<Node *>(node)); }

// Hangs `next`, which may be null, where `old` hangs.
static void replace(Node *old, Node *next, Node &header) {
  Node *parent = old->_M_parent;
  (parent == &header ? header._M_parent : child(parent, parent->_M_right == old)) = next;
  if (next) next->_M_parent = parent;
}

static void adopt(Node *parent, bool right, Node *node) {
  if ((child(parent, right) = node)) node->_M_parent = parent;
}

// Moves `node` down to that side.
static void rotate(Node *node, bool right, Node &header) {
  Node *raised = child(node, !right);
  replace(node, raised, header);
  adopt(node, !right, child(raised, right));
  adopt(raised, right, node);
}

void _Rb_tree_insert_and_rebalance(bool left, Node *node, Node *parent, Node &header) noexcept {
  *node = {_S_red, parent, nullptr, nullptr};
  if (parent == &header) {
    header._M_parent = header._M_left = header._M_right = node;
  } else {
    child(parent, !left) = node;
    if (parent == child(&header, !left)) child(&header, !left) = node;
  }
  while (node != header._M_parent && is_red(parent = node->_M_parent)) {
    Node *grandparent = parent->_M_parent;
    bool right = parent == grandparent->_M_right;
    grandparent->_M_color = _S_red;
    if (Node *uncle = child(grandparent, !right); is_red(uncle)) {
      parent->_M_color = uncle->_M_color = _S_black;
      node = grandparent;
      continue;
    }
    if (node == child(parent, !right)) rotate(parent, right, header), parent = node;
    parent->_M_color = _S_black;
    rotate(grandparent, !right, header);
    break;
  }
  header._M_parent->_M_color = _S_black;
}

// The paths through `node`, which may be null, lack one black node.
static void restore_height(Node *node, Node *parent, Node &header) {
  for (; parent != &header && !is_red(node); node = parent, parent = parent->_M_parent) {
    bool right = node != parent->_M_left;
    Node *sibling = child(parent, !right);
    if (is_red(sibling)) {
      swap(sibling->_M_color, parent->_M_color);
      rotate(parent, right, header);
      sibling = child(parent, !right);
    }
    if (!is_red(sibling->_M_left) && !is_red(sibling->_M_right)) {
      sibling->_M_color = _S_red;
      continue;
    }
    if (!is_red(child(sibling, !right))) rotate(sibling, !right, header), sibling = sibling->_M_parent;
    sibling->_M_color = parent->_M_color;
    parent->_M_color = child(sibling, !right)->_M_color = _S_black;
    return rotate(parent, right, header);
  }
  if (node) node->_M_color = _S_black;
}

Node *_Rb_tree_rebalance_for_erase(Node *node, Node &header) noexcept {
  for (bool right : {false, true})
    if (child(&header, right) == node)
      child(&header, right) = child(node, !right) ? outermost(child(node, !right), right) : node->_M_parent;
  // A node with two children gives its place and its colour to the next, whose own place is lost.
  Node *lost = node->_M_left && node->_M_right ? outermost(node->_M_right, false) : node;
  Node *orphan = lost->_M_left ? lost->_M_left : lost->_M_right, *parent = lost->_M_parent;
  bool was_black = !is_red(lost);
  replace(lost, orphan, header);
  if (lost != node) {
    replace(node, lost, header);
    adopt(lost, false, node->_M_left), adopt(lost, true, node->_M_right);
    lost->_M_color = node->_M_color;
    if (parent == node) parent = lost;
  }
  if (was_black) restore_height(orphan, parent, header);
  return node;
}

// The 64-bit MurmurHash2.
size_t _Hash_bytes(const void *data, size_t length, size_t seed) {
  const size_t factor = 0xc6a4a7935bd1e995;
  auto mix = [&](size_t word) { return word *= factor, word ^ word >> 47; };
  auto bytes = static_cast<const unsigned char *>(data);
  size_t hash = seed ^ length * factor;
  for (size_t count; length; bytes += count, length -= count) {
    size_t word = 0;
    for (size_t i = count = min<size_t>(length, 8); i--;) word = word << 8 | bytes[i];
    hash = (hash ^ (count == 8 ? mix(word) * factor : word)) * factor;
  }
  return mix(hash ^ hash >> 47);
}

namespace __detail {

static void join(_List_node_base *first, _List_node_base *second) { first->_M_next = second, second->_M_prev = first; }

void _List_node_base::_M_hook(_List_node_base *next) noexcept { join(next->_M_prev, this), join(this, next); }
void _List_node_base::_M_unhook() noexcept { join(_M_prev, _M_next); }

void _List_node_base::_M_transfer(_List_node_base *first, _List_node_base *end) noexcept {
  if (this == end || first == end) return;
  _List_node_base *last = end->_M_prev;
  join(first->_M_prev, end), join(_M_prev, first), join(last, this);
}

void _List_node_base::_M_reverse() noexcept {
  _List_node_base *node = this;
  do std::swap(node->_M_next, node->_M_prev);
  while ((node = node->_M_prev) != this);
}

void _List_node_base::swap(_List_node_base &a, _List_node_base &b) noexcept {
  _List_node_base spare;
  join(&spare, &spare);
  spare._M_transfer(a._M_next, &a), a._M_transfer(b._M_next, &b), b._M_transfer(spare._M_next, &spare);
}

static bool is_prime(size_t number) {
  for (size_t divisor = 3; divisor * divisor <= number; divisor += 2)
    if (number % divisor == 0) return false;
  return number % 2;
}

// Each bucket count is the last prime within a fixed ratio of the one before, or else the next prime.
static size_t next_bucket_count(size_t count) {
  size_t next = count * 1.081889468;
  while (next > count && !is_prime(next)) next--;
  while (next == count || !is_prime(next)) next++;
  return next;
}

size_t _Prime_rehash_policy::_M_next_bkt(size_t wanted) const {
  if (wanted == 0) return 1;
  // Threads that race here write the same numbers.
  static size_t counts[320] = {2};
  size_t index = 0;
  for (; counts[index] < wanted; index++) {
    if (index + 1 == size(counts)) __throw_bad_alloc();
    if (!counts[index + 1]) counts[index + 1] = next_bucket_count(counts[index]);
  }
  _M_next_resize = counts[index] * double(_M_max_load_factor);
  return counts[index];
}

pair<bool, size_t> _Prime_rehash_policy::_M_need_rehash(size_t buckets, size_t elements, size_t added) const {
  if (elements + added <= _M_next_resize) return {false, 0};
  // A table's first allocation has room for eleven.
  double wanted = max<size_t>(elements + added, _M_next_resize ? 0 : 11) / double(_M_max_load_factor);
  if (wanted >= buckets) return {true, _M_next_bkt(max<size_t>(wanted + 1, buckets * _S_growth_factor))};
  _M_next_resize = buckets * double(_M_max_load_factor);
  return {false, 0};
}

}  // namespace __detail
}  // namespace std
