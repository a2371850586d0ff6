#include "formats/ptx/shared_holders.hpp"

#include <algorithm>
#include <utility>

#include "formats/ptx/skipper.hpp"
#include "ptxsig/limits.hpp"
#include "support/syntax_fault.hpp"
#include "support/text.hpp"

namespace ptxsig::ptx {
namespace {

bool is_static_shared(const Variable& variable) { return variable.space == Space::shared && variable.size != 0; }

// As in `mov.u64 %rd1, f;`, and unlike in a call.
bool is_moved(std::string_view body, const char* name) {
  constexpr std::size_t longest_start = 64;
  std::string_view before(body.data(), name);
  before.remove_prefix(before.size() - std::min(before.size(), longest_start));
  return contains(before.substr(before.find_last_of(";{}") + 1), "mov.");
}

bool calls_through_pointer(std::string_view body) {
  const char* const last = body.data() + body.size();
  return find_text(body.data(), last, ".callprototype") != last || find_text(body.data(), last, ".calltargets") != last;
}

}  // namespace

std::span<const Variable> declared_in(Extent body, const SharedInBodies& in_bodies) {
  const auto found = in_bodies.find(body.begin);
  return found != in_bodies.end() ? std::span(found->second) : std::span<const Variable>();
}

SharedHolders::SharedHolders(const Image& image, std::string_view text, const SharedInBodies& in_bodies)
    : image_(image), text_(text) {
  const auto has_variables = [&](const DeviceFunction& function) { return in_bodies.contains(function.body.begin); };
  count_ = static_cast<std::size_t>(std::ranges::count_if(image.functions, has_variables) +
                                    std::ranges::count_if(image.variables, is_static_shared));
  if (count_ == 0) return;

  for (const DeviceFunction& function : image.functions) {
    const Holder holder{function.linkage, function.body.begin, declared_in(function.body, in_bodies)};
    nodes_[add_node(function.symbol.in(text), holder)].is_function = true;
  }
  add_tables_of_functions();
  for (const Variable& variable : image.variables) {
    if (is_static_shared(variable)) add_node(variable.symbol, {variable.linkage, variable.position, {&variable, 1}});
  }
  for (std::size_t i = 0; i < image.functions.size(); ++i)
    add_uses(any_pointer + 1 + i, image.functions[i].body.in(text), false);
  first_entry_ = nodes_.size();
  nodes_.resize(first_entry_ + image.entries.size());
  for (std::size_t i = 0; i < image.entries.size(); ++i)
    add_uses(first_entry_ + i, image.entries[i].body.in(text), false);
  keep_what_leads_to_variables();
}

std::size_t SharedHolders::add_node(std::string_view name, Holder holder) {
  names_.add(name, nodes_.size());
  nodes_.push_back({holder});
  return nodes_.size() - 1;
}

void SharedHolders::add_uses(std::size_t user, std::string_view text, bool is_initialiser) {
  const auto link = [&](std::size_t from, std::size_t to) {
    std::vector<std::size_t>& users = nodes_[to].users;
    if (users.empty() || users.back() != from) users.push_back(from);
  };
  for (const auto [used, at] : names_.uses_in(text)) {
    const bool takes_address = nodes_[used].is_function && (is_initialiser || is_moved(text, at));
    if (takes_address) link(any_pointer, used);
    link(user, takes_address ? any_pointer : used);
  }
  if (!image_.functions.empty() && calls_through_pointer(text)) link(user, any_pointer);
}

// Variables that start out with the address of a function, as a class's table of virtual ones does.
void SharedHolders::add_tables_of_functions() {
  const std::span<const Variable> variables = image_.variables;
  for (std::size_t i = 0; i < variables.size() && !image_.functions.empty(); ++i) {
    const std::uint64_t next = i + 1 < variables.size() ? variables[i + 1].position : image_.extent.end;
    std::string_view declarator = Extent{variables[i].position, next}.in(text_);
    declarator = declarator.substr(0, declarator.find(';'));
    if (!names_.uses_in(declarator).empty()) add_uses(add_node(variables[i].symbol, {}), declarator, true);
  }
}

void SharedHolders::keep_what_leads_to_variables() {
  std::vector<std::size_t> pending;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (!nodes_[i].holder.variables.empty()) pending.push_back(i);
  }
  while (!pending.empty()) {
    const std::size_t used = pending.back();
    pending.pop_back();
    for (const std::size_t user : nodes_[used].users) {
      if (nodes_[user].uses.empty() && nodes_[user].holder.variables.empty()) pending.push_back(user);
      nodes_[user].uses.push_back(used);
    }
  }
}

std::vector<Holder> SharedHolders::reached_by(std::size_t entry) {
  std::vector<Holder> holders;
  if (count_ == 0) return holders;
  std::vector<std::size_t> pending{first_entry_ + entry};
  while (!pending.empty()) {
    const Node& node = nodes_[pending.back()];
    pending.pop_back();
    if (!node.holder.variables.empty()) holders.push_back(node.holder);
    calls_ += node.uses.size();
    for (const std::size_t used : node.uses) {
      if (std::exchange(nodes_[used].last_reached_by, entry) != entry) pending.push_back(used);
    }
  }
  if (calls_ <= limits::calls_to_shared_memory) return holders;
  throw SyntaxFault{text_.data() + image_.entries[entry].position,
                    fmt::format("the kernels are past the limit of {} calls that lead to shared memory",
                                limits::calls_to_shared_memory),
                    true};
}

}  // namespace ptxsig::ptx
