#pragma once

#include <span>

#include "formats/ptx/name_finder.hpp"
#include "formats/ptx/static_shared.hpp"

namespace ptxsig::ptx {

// A kernel, a function or a variable of the module: what may bring shared memory with it.
struct Holder {
  Linkage linkage = Linkage::internal;
  std::uint64_t position = 0;
  std::span<const Variable> variables{};
};

// Which holders each of an image's kernels reaches, through calls, names and pointers to functions.
class SharedHolders {
 public:
  SharedHolders(const Image& image, std::string_view text, const SharedInBodies& in_bodies);

  // Those with variables, beside the kernel's own body. Throws a SyntaxFault past the limit on calls.
  std::vector<Holder> reached_by(std::size_t entry);

  // How many have variables, kernels aside.
  [[nodiscard]] std::size_t count() const noexcept { return count_; }

 private:
  struct Node {
    Holder holder{};
    std::vector<std::size_t> users{};
    std::vector<std::size_t> uses{};  // Only those that lead to variables.
    bool is_function = false;
    std::size_t last_reached_by = SIZE_MAX;
  };

  std::size_t add_node(std::string_view name, Holder holder);
  void add_uses(std::size_t user, std::string_view text, bool is_initialiser);
  void add_tables_of_functions();
  void keep_what_leads_to_variables();

  // ptxas gives whatever touches one pointer to a function the memory of all the functions that have one.
  static constexpr std::size_t any_pointer = 0;

  const Image& image_;
  std::string_view text_;
  std::vector<Node> nodes_ = std::vector<Node>(1);
  NameFinder names_;
  std::size_t first_entry_ = 0;
  std::size_t count_ = 0;
  std::uint64_t calls_ = 0;
};

std::span<const Variable> declared_in(Extent body, const SharedInBodies& in_bodies);

}  // namespace ptxsig::ptx
