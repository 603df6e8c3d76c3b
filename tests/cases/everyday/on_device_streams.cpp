// A C++ program on the device counts words, prints a table, and ends by throwing.
// run: --on-device
// exit: 134
// stdout: be....  2  33.3%
// stdout: not...  1  16.7%
// stdout: or....  1  16.7%
// stdout: to....  2  33.3%
// stderr: what():  no "question"
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>

int main() {
  std::istringstream text("to be or not to be");
  std::map<std::string, int> counts;
  for (std::string word; text >> word;) counts[word]++;
  for (auto &[word, count] : counts)
    std::cout << std::left << std::setfill('.') << std::setw(6) << word << std::right << std::setfill(' ')
              << std::setw(3) << count << std::fixed << std::setprecision(1) << std::setw(6) << count / 0.06 << "%\n";
  if (!counts.count("question")) throw std::runtime_error("no \"question\"");
}
