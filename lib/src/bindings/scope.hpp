#pragma once

#include <string>
#include <unordered_set>
#include <vector>

// Giving out names that do not clash.
namespace ptxsig::generated {

// For a struct's members: a later one that clashes gets a number.
class LocalScope {
 public:
  // `prefix` + name must be free too, as `set` + name for a setter.
  std::string take(const std::string& wanted, const std::string& prefix = {});

 private:
  std::unordered_set<std::string> taken_;
};

// For the file's own names. All that clash get a hash of their identities, so that none depends on the order of the
// inputs.
class GlobalScope {
 public:
  // `name` must stay where it is until `settle`. It is used with each of the `endings`.
  void want(std::string& name, std::string identity, std::vector<std::string> endings = {""});

  void settle();

 private:
  struct Wish {
    std::string* name;
    std::string identity;
    std::vector<std::string> endings;
  };

  std::vector<Wish> wishes_;
};

}  // namespace ptxsig::generated
